package protect

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/sandbox"
	"saydo/internal/target/host"
)

// A program is the saydo that protected entries start.
type program struct {
	// path is what new entries start: self, a link to it, or the copy.
	path string
	// self is the running program, and copy is where it is kept if it may not last.
	self, copy string
}

// passingFolder matches the folders that tools empty or replace: where `go run` builds, a project's packages, the
// cache of npx, and what nvm, fnm, asdf, mise and pyenv keep for one release of Node or Python, or for one shell.
var passingFolder = regexp.MustCompile(`/(go-build\d*|[0-9a-f]{64}-d|node_modules|versions/node|node-versions|` +
	`fnm_multishells|installs/(node|nodejs|python)|\.?pyenv/versions)/`)

// mayNotLast reports whether a program is in such a folder, or in a Python environment, as those of uvx are.
func mayNotLast(path string) bool {
	prefix := filepath.Dir(filepath.Dir(path))
	return passingFolder.MatchString(filepath.ToSlash(path)) ||
		host.IsFile(filepath.Join(prefix, "pyvenv.cfg")) || host.IsDir(filepath.Join(prefix, "conda-meta"))
}

func findProgram(folders home.Folders) (*program, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, problem.Harnessf("cannot find the file of this program: %w", err)
	}
	p := &program{path: self, self: self, copy: filepath.Join(folders.Data, "bin", "saydo")}
	// A package manager's link outlasts the folder of one release, to which it leads.
	for _, name := range []string{os.Args[0], "saydo"} {
		link, err := exec.LookPath(name)
		if err == nil && filepath.IsAbs(link) && host.RealPath(link) == self && !mayNotLast(link) {
			p.path = link
			return p, nil
		}
	}
	if mayNotLast(self) {
		p.path = p.copy
	}
	return p, nil
}

// ProgramFiles returns the real path of this program, and that of the copy which protected entries may start instead.
func ProgramFiles(folders home.Folders) ([]string, error) {
	folders.Data = host.RealPath(folders.Data)
	p, err := findProgram(folders)
	if err != nil {
		return nil, err
	}
	if p.path == p.copy || host.IsFile(p.copy) {
		return host.AppendNew(nil, p.self, p.copy), nil
	}
	return []string{p.self}, nil
}

func (p *program) notes() []string {
	switch {
	case p.path == p.copy:
		return []string{"This saydo is in a folder that may be deleted, so the entries start a copy: " + p.path +
			". After an upgrade, `saydo protect` renews it."}
	case host.Within(p.path, host.RealPath(os.TempDir())):
		return []string{"Your clients will run " + p.path + ", which is in a temporary folder. " +
			"Install saydo somewhere that lasts and protect again, or the servers fail once it is gone."}
	}
	return nil
}

// RenewCopy brings the copy of saydo that entries start up to date, or makes it again if it is gone.
func (p *Plan) RenewCopy() error {
	if p.program == nil {
		return nil
	}
	startsCopy := func(s *Server) bool { return s.Command == p.program.copy }
	if !slices.ContainsFunc(p.Servers, startsCopy) {
		return nil
	}
	changed, err := p.program.keepCopy()
	if changed && p.options.Progress != nil {
		p.options.Progress("renewed the copy of saydo that the entries start: " + p.program.copy)
	}
	return err
}

// install makes the copy if new entries need it, and renews one that earlier entries may start.
func (p *program) install() (err error) {
	if p.path == p.copy || host.IsFile(p.copy) {
		_, err = p.keepCopy()
	}
	return err
}

// keepCopy copies this program, and the init that it uses.
func (p *program) keepCopy() (changed bool, err error) {
	self, err := os.Open(p.self)
	if err == nil {
		defer self.Close()
		changed, err = keepProgram(p.copy, self)
	}
	if lean := sandbox.LeanInit(); err == nil && lean != nil {
		_, err = keepProgram(filepath.Join(filepath.Dir(p.copy), "saydo-sandbox"), lean)
	}
	if err != nil {
		return false, problem.Harnessf("cannot keep a copy of this program: %w", err).
			WithHint("install it for good, as docs/install.md says, and run that")
	}
	return changed, nil
}

func keepProgram(path string, content io.Reader) (changed bool, err error) {
	data, err := io.ReadAll(content)
	if err != nil {
		return false, err
	}
	if kept, err := os.ReadFile(path); err == nil && bytes.Equal(kept, data) {
		return false, nil
	}
	return true, writeOwn(path, data, 0o700)
}

// homeVariables returns what `saydo run` needs in order to find the user's keys and packages. A client
// may not have the variables that this process has, and the entry's own may point elsewhere.
func homeVariables(folders home.Folders, entrys []string) map[string]string {
	if os.Getenv("SAYDO_HOME") != "" {
		return map[string]string{"SAYDO_HOME": folders.Data}
	}
	variables := map[string]string{}
	for name, dir := range map[string]string{"XDG_CONFIG_HOME": folders.Data, "XDG_CACHE_HOME": folders.Cache} {
		if os.Getenv(name) != "" || slices.Contains(entrys, name) || slices.Contains(entrys, "HOME") {
			variables[name] = filepath.Dir(dir)
		}
	}
	return variables
}
