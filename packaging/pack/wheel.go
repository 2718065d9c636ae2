package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zip"
)

// anyPython starts the tags of a wheel that holds no Python code.
const anyPython = "py3-none-"

func wheelStem(r *release) string {
	return strings.ReplaceAll(r.Name, "-", "_") + "-" + r.version.python
}

func wheelFileName(r *release) string {
	return wheelStem(r) + "-" + anyPython + strings.Join(r.wheelTags, ".") + ".whl"
}

func writeWheel(r *release, w io.Writer) error {
	archive := zip.NewWriter(w)
	for _, f := range wheelFiles(r) {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: r.modified.UTC()}
		header.SetMode(f.mode)
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := member.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}

// wheelFiles has the programs as the wheel's scripts, which an installer puts in the environment's bin folder.
func wheelFiles(r *release) []file {
	metadata := fmt.Appendf(nil, "Metadata-Version: 2.1\nName: %s\nVersion: %s\nSummary: %s\nLicense: %s\n",
		r.Name, r.version.python, r.Description, r.License)
	wheel := []byte("Wheel-Version: 1.0\nGenerator: saydo-pack\nRoot-Is-Purelib: false\n")
	for _, tag := range r.wheelTags {
		wheel = fmt.Appendf(wheel, "Tag: %s%s\n", anyPython, tag)
	}
	info := wheelStem(r) + ".dist-info"
	files := under(wheelStem(r)+".data/scripts", r.programs...)
	files = append(files, under(info, file{"METADATA", plain, metadata}, file{"WHEEL", plain, wheel}, r.licence)...)

	var record []byte
	for _, f := range files {
		sum := sha256.Sum256(f.data)
		record = fmt.Appendf(record, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.data))
	}
	return append(files, file{info + "/RECORD", plain, fmt.Appendf(record, "%s/RECORD,,\n", info)})
}
