package target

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

// shimManagers put stand-ins on PATH, and answer `which NAME` with the real program.
var shimManagers = []string{"pyenv", "nodenv", "goenv", "rbenv", "asdf", "mise", "volta"}

// managerOf returns the version manager that path is a shim of, or "".
func managerOf(path string) string {
	dir := filepath.Dir(path)
	root := filepath.Dir(dir)
	switch name := filepath.Base(realPath(path)); {
	case !onPath(dir):
		// The manager runs on the host, so a server must not be able to supply one.
		return userManager(path)
	case name == "volta-shim":
		return findManager("volta", root)
	case name == "mise" && filepath.Base(path) != name:
		return realPath(path)
	case filepath.Base(dir) != "shims":
		return ""
	}
	said := filepath.Base(root) + string(readInside(dir, filepath.Base(path), 1024))
	for _, name := range shimManagers {
		if strings.Contains(said, name) {
			return findManager(name, root)
		}
	}
	return ""
}

func onPath(dir string) bool {
	return slices.Contains(filepath.SplitList(os.Getenv("PATH")), dir) && !strings.Contains(dir, "node_modules") && !isVenv(filepath.Dir(dir))
}

// userManager returns the manager of a shim that is not on PATH, if the shim is
// in the place where that manager keeps the user's own.
func userManager(shim string) string {
	home, _ := os.UserHomeDir()
	for _, name := range shimManagers {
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

// unshim returns the program that a version manager's shim would start in dir.
// The answer is kept for as long as the settings behind it stay the same, since
// asking takes longer than all else that a cached target needs.
func (r *resolver) unshim(ctx context.Context, path, dir string) (string, error) {
	manager := managerOf(path)
	if manager == "" {
		return path, nil
	}
	memo := filepath.Join(r.Home.Cache, "shims", shortHash(r.shimSettings(path, dir)...))
	if known, err := os.ReadFile(memo); err == nil && isFile(string(known)) {
		return string(known), nil
	}
	name := filepath.Base(path)
	out, err := runTool(ctx, dir, nil, manager, "which", name)
	found := strings.TrimSpace(string(out))
	if err != nil || !filepath.IsAbs(found) || !isFile(found) {
		return "", problem.Inputf("%s has no version of %s selected", filepath.Base(manager), name).
			WithHint("check that `%s which %s` works", filepath.Base(manager), name)
	}
	if os.MkdirAll(filepath.Dir(memo), 0o700) == nil {
		_ = maybe.WriteFile(memo, []byte(found), 0o600) // Only speed depends on it.
	}
	return found, nil
}

// shimSettings returns all that decides which version a shim starts.
func (r *resolver) shimSettings(shim, dir string) []string {
	settings := []string{shim, os.Getenv("PATH")}
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasSuffix(name, "_VERSION") || strings.HasPrefix(name, "MISE_") {
			settings = append(settings, setting)
		}
	}
	root := filepath.Dir(filepath.Dir(shim))
	files := []string{filepath.Join(root, "version"), filepath.Join(root, "tools/user/platform.json")}
	for _, d := range append(slices.Collect(upward(dir)), r.host.homes...) {
		for _, name := range strings.Fields(`.python-version .node-version .nvmrc .go-version .ruby-version .tool-versions
			mise.toml .mise.toml mise.local.toml .config/mise/config.toml package.json`) {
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
