package main

import (
	"strings"

	"saydo/internal/problem"
)

// A platform is a system and a processor, as each tool names them.
type platform struct {
	goos, goarch  string
	npmOS, npmCPU string
	wheelTags     []string
	// deb is "" where there is no dpkg.
	deb string
}

// Go 1.26 needs macOS 12.
var platforms = []platform{
	{"linux", "amd64", "linux", "x64", linuxTags("x86_64"), "amd64"},
	{"linux", "arm64", "linux", "arm64", linuxTags("aarch64"), "arm64"},
	{"darwin", "amd64", "darwin", "x64", []string{"macosx_12_0_x86_64"}, ""},
	{"darwin", "arm64", "darwin", "arm64", []string{"macosx_12_0_arm64"}, ""},
	{"windows", "amd64", "win32", "x64", []string{"win_amd64"}, ""},
	{"windows", "arm64", "win32", "arm64", []string{"win_arm64"}, ""},
}

// linuxTags names both C libraries, since a static program needs neither. pip before 20.3 knows only the first tag.
func linuxTags(processor string) []string {
	return []string{"manylinux2014_" + processor, "manylinux_2_17_" + processor, "musllinux_1_1_" + processor}
}

func (p platform) String() string { return p.goos + "/" + p.goarch }

func findPlatform(name string) (platform, error) {
	var known []string
	for _, p := range platforms {
		if p.String() == name {
			return p, nil
		}
		known = append(known, p.String())
	}
	return platform{}, problem.Inputf("there are no packages for %q", name).
		WithHint("give -platform one of %s", strings.Join(known, ", "))
}
