package target

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/evidence"
)

var (
	// Masking these would garble a report, and none can be a secret.
	commonValues = strings.Fields(`true false yes no on off none null auto all stdio http https sse mcp serve server start
		run debug info warn warning error trace verbose silent quiet production development test local default
		json text utf-8 utc read write readonly read-only headless`)
	plainFlag = regexp.MustCompile(`^(-[A-Za-z]|--?[a-z]+(-[a-z]+)*|--)$`)
	plainWord = regexp.MustCompile(`^[a-z]{1,12}([-_.][a-z]{1,12}){0,2}$`)
	// mayBeSecret matches the options whose value is hidden though it may be no credential.
	mayBeSecret = regexp.MustCompile(`(?i)session|dsn|^-p$|(^|[-_])pin$`)
)

// Trivial reports whether a value is so common that it cannot be a secret.
func Trivial(value string) bool {
	return len(value) < 3 || slices.Contains(commonValues, strings.ToLower(value)) ||
		strings.Trim(value, "./") == "" || value == evidence.TempDir ||
		withinAny([]string{evidence.Workspace, evidence.Home, evidence.PackageDir}, value)
}

// keepValue marks a value from the user as private, along with the parts of it
// that a server is likely to use alone.
func (r *resolver) keepValue(name, value, label string) {
	parts := append(credential.Labelled(credential.Setting{Name: name, Value: value}), value, strings.TrimSpace(value))
	for _, part := range parts {
		if _, known := r.server.Private[part]; !known && !Trivial(part) {
			r.server.Private[part] = label
		}
	}
}

// keepArgsPrivate marks the values of --arg, and those of the command's own
// arguments that could be secret. Its subcommands and file names could not.
func (r *resolver) keepArgsPrivate(own, added []string) {
	previous := ""
	for i, arg := range slices.Concat(own, added) {
		flag, value := previous, arg
		if name, rest, ok := strings.Cut(arg, "="); ok && (plainFlag.MatchString(name) || variableName.MatchString(name)) && strings.Trim(rest, "=") != "" {
			flag, value = name, rest
		}
		previous = ""
		switch {
		case plainFlag.MatchString(arg):
			previous = arg
		case i < len(own) && !credential.Named(flag) && !mayBeSecret.MatchString(flag) &&
			(plainWord.MatchString(value) || r.namesOwnFile(value)):
		case isSystem(value) && isFile(value):
		default:
			r.keepValue(flag, value, "<argument>")
		}
	}
}

func (r *resolver) namesOwnFile(word string) bool {
	return filepath.IsLocal(word) && (isFile(r.abs(word)) || isDir(r.abs(word)))
}

// keepPath marks a host path as private, unless it is also one of the sandbox's.
func (r *resolver) keepPath(path, label string) {
	if !Trivial(path) && !isSystem(path) && !within(path, evidence.Home) && !within(path, evidence.PackageDir) && path != "/etc" {
		r.server.Private[path] = label
	}
}

func (r *resolver) keepPathsPrivate() {
	// What lies in the cache or at its own path in the home folder is private only
	// in its beginning; the rest is the name of a package or a toolchain.
	own := []string{r.Home.Data, r.Home.Cache, realPath(r.Home.Cache), r.packagesDir()}
	for _, m := range r.layout.mounts {
		_, known := r.server.Private[m.Source]
		if !known && !withinAny(own, m.Source) && (m.Source != m.Target || !withinAny(r.host.homes, m.Source)) {
			r.keepPath(m.Source, "<host>/"+filepath.Base(m.Source))
		}
	}
	for _, dir := range own {
		r.keepPath(dir, "<saydo>")
	}
	for _, home := range r.host.homes {
		r.keepPath(home, "<home>")
	}
}
