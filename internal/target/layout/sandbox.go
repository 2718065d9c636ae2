package target

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/sandbox/contain"
)

// view shows a host file, or a folder less its secrets, at a sandbox path.
func (r *resolver) view(source, target string) error {
	m := contain.Mount{Source: source, Target: target, Mode: contain.Throwaway}
	if isDir(source) && !r.OnHost {
		var err error
		if m.Hide, err = r.host.secretsUnder(source); err != nil {
			return fmt.Errorf("%s holds %w (over %d)", source, err, limits.ViewEntries)
		}
	}
	r.layout.mount(m)
	return nil
}

// viewCurrentFolder puts the current folder in a command's workspace, unless it
// holds more of the user's than one project.
func (r *resolver) viewCurrentFolder() {
	r.layout.dir = r.spec.Dir
	if r.OnHost || r.host.personal(r.spec.Dir) {
		return
	}
	if err := r.view(r.spec.Dir, evidence.Workspace); err != nil {
		r.note(err.Error() + ", so the server gets only the files that the command names")
	}
}

// mountNamed shows what --mount names.
func (r *resolver) mountNamed() error {
	for _, mount := range r.spec.Mounts {
		word, target := mount, ""
		if i := strings.LastIndexByte(mount, ':'); i >= len(filepath.VolumeName(mount)) && !isFile(r.abs(mount)) && !isDir(r.abs(mount)) {
			word, target = mount[:i], mount[i+1:]
		}
		named := r.abs(word)
		source := realPath(named)
		if word == "" || !isDir(source) && !isFile(source) {
			return problem.Inputf("--mount %s: no such file or folder", word).WithHint("write --mount PATH or --mount PATH:TARGET")
		}
		switch {
		case r.OnHost:
			continue
		case target != "":
			target = path.Clean(target)
		case !filepath.IsAbs(word) && !strings.HasPrefix(word, "~") && within(r.spec.Dir, named):
			target = path.Join(evidence.Workspace, below(r.spec.Dir, named))
		default:
			target = filepath.ToSlash(named)
		}
		if !path.IsAbs(target) || target == "/" || withinAny([]string{"/proc", "/dev", evidence.PackageDir}, target) {
			return problem.Inputf("--mount %s: the server cannot see it at %q", word, target).
				WithHint("give a sandbox path of its own, as in --mount %s:/data", word)
		}
		r.keepPath(named, "<mount>")
		r.keepPath(source, "<mount>")
		if isDir(source) && r.host.secret(source) && !withinAny(r.host.state, source) {
			// To name a folder of secrets is to ask for them.
			r.layout.mount(contain.Mount{Source: source, Target: target, Mode: contain.Throwaway})
		} else if err := r.view(source, target); err != nil {
			return problem.Inputf("--mount: %w", err).WithHint("mount a smaller folder")
		}
	}
	return nil
}

// arguments translates the host paths among a server's arguments. With
// showFiles, the files that they name are shown; a folder never is.
func (r *resolver) arguments(args []string, showFiles bool) []string {
	out := slices.Clone(args)
	for i, arg := range args {
		prefix, value := "", arg
		if flag, rest, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(flag, "-") {
			prefix, value = flag+"=", rest
		}
		if value != "" && !strings.HasPrefix(value, "-") && !strings.Contains(value, "://") {
			out[i] = prefix + r.argument(value, showFiles)
		}
		// The folder may also be part of a longer argument, such as a URL or a shell's line.
		if at, seen := r.layout.inside(r.spec.Dir); seen && out[i] == arg && filepath.Dir(filepath.Dir(r.spec.Dir)) != filepath.Dir(r.spec.Dir) {
			out[i] = strings.ReplaceAll(arg, r.spec.Dir+"/", at+"/")
		}
	}
	return out
}

// sharedPaths mean the same in the sandbox as on the host.
var sharedPaths = []string{"/dev", "/proc", evidence.Workspace, evidence.Home, evidence.PackageDir}

func (r *resolver) argument(word string, showFiles bool) string {
	named := r.abs(word)
	source := realPath(named)
	absolute := filepath.IsAbs(word) || strings.HasPrefix(word, "~/") || word == "~"
	_, err := os.Stat(source)
	exists := err == nil
	switch {
	case r.OnHost && (absolute || exists && r.layout.dir == "" && strings.ContainsAny(word, `./\`)):
		return named
	case r.OnHost:
		return word
	case !absolute && !strings.Contains(word, "/") && !isFile(source) && word != "..":
		// A subcommand stays one, even beside a folder of the same name.
		return word
	}
	at, seen := r.layout.inside(source)
	secret := exists && r.host.secret(source)
	switch {
	case seen && isSystem(named) && isSystem(at):
		return word
	case seen:
		if secret && !slices.ContainsFunc(r.layout.mounts, func(m contain.Mount) bool { return m.Source == source }) {
			r.noteHidden(word)
		}
		if !absolute && at == path.Join(evidence.Workspace, word) {
			return word
		}
		return r.given(named, at)
	case absolute && r.meansSandboxPath(named), !absolute && !exists:
		return word
	case isDir(source) && absolute && showFiles && isEmpty(source) && !r.host.secret(source):
		// Nothing of the user's is in it, so the server can have one just like it.
		return r.given(named, r.makeRoom(named, "<path>"))
	case isDir(source):
		r.keepPath(named, "<path>")
		r.note(fmt.Sprintf("the server gets the workspace in place of %s; add --mount %s to show it that folder", word, word))
		return r.given(named, evidence.Workspace)
	}
	r.keepPath(named, "<path>")
	at = path.Join(evidence.Workspace, filepath.Base(named))
	inFolder := within(r.spec.Dir, source)
	switch {
	case !exists && !inFolder && !r.host.secret(named):
		return r.given(named, r.makeRoom(named, "<path>"))
	case !exists:
		return r.given(named, at)
	case !showFiles || secret || r.host.secret(named) || !isFile(source) || r.spec.Untrusted && (!inFolder || r.host.personal(r.spec.Dir)),
		// A link in the folder must not fetch a file from outside it.
		!inFolder && within(r.spec.Dir, named):
		r.noteHidden(word)
		if !absolute && within(r.spec.Dir, named) {
			return word
		}
		return r.given(named, at)
	case inFolder:
		at = path.Join(evidence.Workspace, below(r.spec.Dir, source))
	default:
		at = path.Join("/mnt", fmt.Sprint(len(r.layout.mounts)), filepath.Base(named))
	}
	r.layout.mount(contain.Mount{Source: source, Target: at, Mode: contain.Throwaway})
	return r.given(named, at)
}

// meansSandboxPath reports whether an absolute path that no mount translates is
// better left for the sandbox to interpret.
func (r *resolver) meansSandboxPath(named string) bool {
	if slices.ContainsFunc(r.layout.mounts, func(m contain.Mount) bool { return within(m.Target, named) }) {
		return true
	}
	if withinAny(r.host.homes, named) {
		return false
	}
	if withinAny(sharedPaths, named) {
		return true
	}
	// It says nothing of this machine if all that exists of it is on every machine.
	for dir := range upward(named) {
		if _, err := os.Stat(dir); err == nil {
			return dir == "/" || dir == evidence.TempDir
		}
	}
	return true
}

func (r *resolver) noteHidden(word string) {
	r.note(fmt.Sprintf("the server cannot see %s; add --mount %s to show it", word, word))
}
