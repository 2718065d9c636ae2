// Command pack builds SayDo's programs for one platform, and writes them as an npm tarball, a wheel and a .deb.
// It runs in the top folder of the repository, and prints the path of each package.
//
// No package has a script or a launcher. The installer links or copies the programs themselves, so a client's
// pipes and signals reach them directly, and saydo-sandbox stays beside saydo.
package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"saydo/internal/problem"
	"saydo/internal/version"
)

// A format is one kind of package.
type format struct {
	name     string
	fileName func(*release) string
	write    func(*release, io.Writer) error
}

var formats = []format{
	{"npm", npmFileName, writeNPM},
	{"wheel", wheelFileName, writeWheel},
	{"deb", debFileName, writeDeb},
}

// barePrograms stands in place of a format when npm installs from git, since npm then does the packing.
const barePrograms = "programs"

type options struct{ out, only, platform, version, stamp string }

func main() {
	var o options
	flag.StringVar(&o.out, "out", "", "write into `DIR`")
	flag.StringVar(&o.only, "only", "", "write only npm, wheel or deb, or the bare programs")
	flag.StringVar(&o.platform, "platform", runtime.GOOS+"/"+runtime.GOARCH, "build for `OS/ARCH`")
	flag.StringVar(&o.version, "version", version.Version, "the release's `VERSION`")
	flag.StringVar(&o.stamp, "stamp", rand.Text(), "`TEXT` that no other build has, by which saydo knows its init")
	flag.Parse()
	if o.out == "" || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		if hint := problem.HintOf(err); hint != "" {
			fmt.Fprintln(os.Stderr, "hint:", hint)
		}
		os.Exit(1)
	}
}

func run(o options) error {
	r, err := newRelease(".", o.platform, o.version)
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(r.formats(), func(f format) bool { return o.only != "" && f.name != o.only })
	if len(chosen) == 0 && o.only != barePrograms {
		return problem.Inputf("%s has no package %q", o.platform, o.only).WithHint("choose npm, wheel or, for Linux, deb")
	}
	if err := os.MkdirAll(o.out, 0o755); err != nil {
		return err
	}
	if o.only == barePrograms {
		if err := checkNPMKeepsIt(); err != nil {
			return err
		}
		return r.compile(o.out, o.stamp)
	}
	scratch, err := os.MkdirTemp("", "saydo-pack-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := r.compile(scratch, o.stamp); err != nil {
		return err
	}
	if err := r.readPrograms(scratch); err != nil {
		return err
	}
	if slices.ContainsFunc(chosen, func(f format) bool { return f.name == "deb" }) {
		if err := r.readCompletions(scratch); err != nil {
			return err
		}
	}
	for _, f := range chosen {
		path, err := f.save(r, o.out)
		if err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}

// formats returns those that the release's platform can install.
func (r *release) formats() []format {
	return slices.DeleteFunc(slices.Clone(formats), func(f format) bool { return f.name == "deb" && r.deb == "" })
}

// save writes a package into a folder, whole or not at all, and returns its path.
func (f format) save(r *release, dir string) (string, error) {
	var content bytes.Buffer
	if err := f.write(r, &content); err != nil {
		return "", err
	}
	path := filepath.Join(dir, f.fileName(r))
	if err := os.WriteFile(path, content.Bytes(), 0o644); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}
