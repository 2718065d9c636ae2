// Package version names the release that a binary was built from.
package version

// Version is replaced by the release build.
var Version = "0.3.0-dev"
