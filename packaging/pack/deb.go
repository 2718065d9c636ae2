package main

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

func debFileName(r *release) string {
	// GitHub renames a release's file if it has a tilde, and the checksums would then miss it.
	return fmt.Sprintf("%s_%s_%s.deb", r.Name, r.version.semver, r.deb)
}

// writeDeb writes the ar archive that deb(5) describes.
func writeDeb(r *release, w io.Writer) error {
	copyright := file{"usr/share/doc/" + r.Name + "/copyright", plain, r.licence.data}
	files := slices.Concat(under("usr/bin", r.programs...), r.completions, []file{copyright})
	var control, data bytes.Buffer
	if err := r.writeTarball(&control, "./", debControl(r, files)); err != nil {
		return err
	}
	if err := r.writeTarball(&data, "./", withFolders(files)); err != nil {
		return err
	}
	archive := []byte("!<arch>\n")
	for _, f := range []file{
		{"debian-binary", plain, []byte("2.0\n")},
		{"control.tar.gz", plain, control.Bytes()},
		{"data.tar.gz", plain, data.Bytes()},
	} {
		archive = fmt.Appendf(archive, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", f.name, r.modified.Unix(), 0, 0, f.mode, len(f.data))
		archive = append(archive, f.data...)
		if len(f.data)%2 == 1 {
			archive = append(archive, '\n')
		}
	}
	_, err := w.Write(archive)
	return err
}

// The .deb of release 0.2.0 had the name saydo, and the same files.
const controlFields = `Package: %s
Version: %s
Architecture: %s
Maintainer: The SayDo maintainers
Installed-Size: %d
Suggests: npm, python3-pip
Conflicts: saydo
Replaces: saydo
Section: devel
Priority: optional
Description: %s
 SayDo runs an MCP server in a sandbox, judges what it saw, and writes a
 signed receipt.
 .
 On Ubuntu 23.10 and later the sandbox needs an AppArmor profile, also after
 an upgrade from the package saydo. To load it, run:
 .
  saydo doctor --apparmor | sudo sh
`

func debControl(r *release, files []file) []file {
	var sums []byte
	kilobytes := 0
	for _, f := range files {
		sums = fmt.Appendf(sums, "%x  %s\n", md5.Sum(f.data), f.name)
		kilobytes += (len(f.data) + 1023) / 1024
	}
	control := fmt.Appendf(nil, controlFields, r.Name, r.version.deb, r.deb, kilobytes, r.Description)
	return []file{{"control", plain, control}, {"md5sums", plain, sums}}
}

// withFolders lists each folder before its files, since dpkg makes only the folders that a package holds.
func withFolders(files []file) []file {
	all := slices.Clone(files)
	for _, f := range files {
		for dir := path.Dir(f.name); dir != "."; dir = path.Dir(dir) {
			all = append(all, file{name: dir, mode: folder})
		}
	}
	slices.SortFunc(all, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(all, func(a, b file) bool { return a.name == b.name })
}
