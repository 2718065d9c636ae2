package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"saydo/internal/problem"
)

// A release is what the packages of one platform hold.
type release struct {
	about
	platform
	version versions
	// modified is the time of every file.
	modified time.Time
	// The names of these files have no folder, but those of completions are where Debian keeps them.
	licence               file
	programs, completions []file
}

// about is what the repository's package.json says of all the packages.
type about struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	License     string `json:"license"`
}

// commonName matches the names that npm, pip and dpkg all take as they are.
var commonName = regexp.MustCompile(`^[a-z][a-z0-9]+(-[a-z0-9]+)*$`)

func newRelease(root, platformName, version string) (r *release, err error) {
	// An archive rounds a time to the nearest second, which may be in the future.
	r = &release{modified: time.Now().Truncate(time.Second)}
	// This is the variable of reproducible-builds.org.
	if seconds, err := strconv.ParseInt(os.Getenv("SOURCE_DATE_EPOCH"), 10, 64); err == nil {
		r.modified = time.Unix(seconds, 0)
	}
	r.platform, err = findPlatform(platformName)
	if err != nil {
		return nil, err
	}
	r.version, err = spellVersion(version)
	if err != nil {
		return nil, err
	}
	r.about, err = readAbout(filepath.Join(root, "package.json"))
	if err != nil {
		return nil, err
	}
	r.licence, err = readFile(root, "LICENSE", plain)
	return r, err
}

func readAbout(path string) (a about, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return a, err
	}
	if err := json.Unmarshal(data, &a); err != nil {
		return a, fmt.Errorf("%s: %w", path, err)
	}
	if !commonName.MatchString(a.Name) {
		return a, problem.Inputf("%s: npm, pip and dpkg do not all take the name %q", path, a.Name).
			WithHint("use small letters and digits, with single hyphens between them")
	}
	return a, nil
}
