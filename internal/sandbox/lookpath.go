package sandbox

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"

	"saydo/internal/problem"
)

// lookPath finds a program as a shell in dir, with that environment, would.
func lookPath(name, dir string, env []string) (string, error) {
	folders := []string{""}
	if filepath.Base(name) == name {
		search := "/usr/local/bin:/usr/bin:/bin"
		for _, variable := range env {
			if key, value, _ := strings.Cut(variable, "="); key == "PATH" || key == "Path" {
				search = value
			}
		}
		folders = filepath.SplitList(search)
	}
	var denied bool
	for _, folder := range folders {
		candidate := filepath.Join(folder, name)
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(dir, candidate)
		}
		found, err := exec.LookPath(candidate)
		if err == nil {
			return found, nil
		}
		denied = denied || errors.Is(err, fs.ErrPermission)
	}
	if denied {
		return "", problem.Inputf("the program %q is not executable", name).
			WithHint("run `chmod +x` on it, or name its interpreter first")
	}
	return "", problem.Inputf("the program %q was not found", name).
		WithHint("check its spelling and PATH; " +
			"if it lies outside the system's folders and the current one, add --mount for it")
}
