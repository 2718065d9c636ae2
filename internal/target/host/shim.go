package host

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"saydo/internal/problem"
)

// versionManagers put shims on PATH, and answer `which NAME` with the real program.
var versionManagers = []string{"pyenv", "nodenv", "goenv", "rbenv", "asdf", "mise", "volta"}

// ResolveShim returns the program that a version manager's shim would start in dir,
// or path itself if it is no shim. The answer is cached for as long as the settings
// behind it stay the same, since asking takes longer than all else that a cached
// target needs.
func (m *Machine) ResolveShim(ctx context.Context, path, dir string) (string, error) {
	manager := managerOf(path)
	if manager == "" {
		return path, nil
	}
	memo := filepath.Join(m.Folders.Cache, "shims", ShortHash(m.shimSettings(path, dir)...))
	if known, err := os.ReadFile(memo); err == nil && IsFile(string(known)) {
		return string(known), nil
	}
	name := filepath.Base(path)
	out, err := Run(ctx, dir, nil, manager, "which", name)
	found := strings.TrimSpace(string(out))
	if err != nil || !filepath.IsAbs(found) || !IsFile(found) {
		return "", problem.Inputf("%s has no version of %s selected", filepath.Base(manager), name).
			WithHint("check that `%s which %s` works", filepath.Base(manager), name)
	}
	if os.MkdirAll(filepath.Dir(memo), 0o700) == nil {
		_ = maybe.WriteFile(memo, []byte(found), 0o600) // Only speed depends on it.
	}
	return found, nil
}

// managerOf returns the version manager that path is a shim of, or "".
func managerOf(path string) string {
	dir := filepath.Dir(path)
	root := filepath.Dir(dir)
	switch name := filepath.Base(RealPath(path)); {
	case !onUserPath(dir):
		// The manager runs on the host, so a server must not be able to supply one.
		return managerInHome(path)
	case name == "volta-shim":
		return findManager("volta", root)
	case name == "mise" && filepath.Base(path) != name:
		return RealPath(path)
	case filepath.Base(dir) != "shims":
		return ""
	}
	folderAndScript := filepath.Base(root) + string(ReadStart(path, 1024))
	for _, name := range versionManagers {
		if strings.Contains(folderAndScript, name) {
			return findManager(name, root)
		}
	}
	return ""
}

// onUserPath reports whether dir is on PATH, and is not one that a project's packages fill.
func onUserPath(dir string) bool {
	isProjects := strings.Contains(dir, "node_modules") || IsVenv(filepath.Dir(dir))
	return !isProjects && slices.Contains(filepath.SplitList(os.Getenv("PATH")), dir)
}

// managerInHome returns the manager of a shim that is not on PATH, if the shim is
// in the place where that manager keeps the user's own.
func managerInHome(shim string) string {
	home, _ := os.UserHomeDir()
	for _, name := range versionManagers {
		for _, dir := range []string{"." + name + "/shims", "." + name + "/bin", ".local/share/" + name + "/shims"} {
			if filepath.Dir(shim) == filepath.Join(home, dir) {
				return findManager(name, filepath.Dir(filepath.Dir(shim)))
			}
		}
	}
	return ""
}

func findManager(name, root string) string {
	if path, err := exec.LookPath(filepath.Join(root, "bin", name)); err == nil {
		return path
	}
	path, _ := exec.LookPath(name)
	return path
}

// versionFiles choose a version for the folder that holds them, and for those below it.
var versionFiles = strings.Fields(`.python-version .node-version .nvmrc .go-version .ruby-version .tool-versions
	mise.toml .mise.toml mise.local.toml .config/mise/config.toml package.json`)

// shimSettings returns all that decides which version a shim starts.
func (m *Machine) shimSettings(shim, dir string) []string {
	settings := []string{shim, os.Getenv("PATH")}
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if strings.HasSuffix(name, "_VERSION") || strings.HasPrefix(name, "MISE_") {
			settings = append(settings, setting)
		}
	}
	root := filepath.Dir(filepath.Dir(shim))
	files := []string{filepath.Join(root, "version"), filepath.Join(root, "tools/user/platform.json")}
	for _, d := range append(slices.Collect(Upward(dir)), m.Homes...) {
		for _, name := range versionFiles {
			files = append(files, filepath.Join(d, name))
		}
	}
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			settings = append(settings, file, info.ModTime().String())
		}
	}
	return settings
}
