package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// initProgram is for saydo to start, and not for users. Only Linux has it.
const initProgram = "saydo-sandbox"

func (p platform) programNames() []string {
	names := []string{"saydo", "technocore-signer-keygen", "technocore-signer-mcp"}
	if p.goos == "linux" {
		names = append(names, initProgram)
	}
	return names
}

func (p platform) executable(program string) string {
	if p.goos == "windows" {
		return program + ".exe"
	}
	return program
}

// compile builds the programs into a folder. It sets only the linker's flags, so that what Go has already
// compiled serves. A release adds -trimpath through GOFLAGS.
func (r *release) compile(dir, stamp string) error {
	linker := fmt.Sprintf("-ldflags=-s -w -X saydo/internal/version.Version=%s -X saydo/internal/sandbox.stamp=%s",
		r.version.semver, stamp)
	cmd := exec.Command("go", "build", "-buildvcs=false", linker, "-o", dir+string(filepath.Separator))
	for _, name := range r.programNames() {
		cmd.Args = append(cmd.Args, "./cmd/"+name)
	}
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+r.goos, "GOARCH="+r.goarch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("go build: %w", err)
	}
	return nil
}

func (r *release) readPrograms(dir string) error {
	for _, name := range r.programNames() {
		program, err := readFile(dir, r.executable(name), runnable)
		if err != nil {
			return err
		}
		r.programs = append(r.programs, program)
	}
	return nil
}

// readCompletions asks the saydo in a folder for its shell completions, or one for this machine if that cannot run.
func (r *release) readCompletions(dir string) error {
	saydo := []string{filepath.Join(dir, "saydo")}
	if r.goos != runtime.GOOS || r.goarch != runtime.GOARCH {
		saydo = []string{"go", "run", "./cmd/saydo"}
	}
	for _, place := range []struct{ shell, path string }{
		{"bash", "usr/share/bash-completion/completions/saydo"},
		{"fish", "usr/share/fish/vendor_completions.d/saydo.fish"},
		{"zsh", "usr/share/zsh/vendor-completions/_saydo"},
	} {
		cmd := exec.Command(saydo[0], append(saydo[1:], "completion", place.shell)...)
		cmd.Stderr = os.Stderr
		script, err := cmd.Output()
		if err != nil {
			return fmt.Errorf("saydo completion %s: %w", place.shell, err)
		}
		r.completions = append(r.completions, file{place.path, plain, script})
	}
	return nil
}
