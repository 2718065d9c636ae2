package verify

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/input"
	"saydo/internal/sandbox"
	"saydo/internal/verify/privacy"
)

// origins returns all that the server's words may have come from, given the program that ran.
func (q *Inquiry) origins(program sandbox.Program) privacy.Sources {
	server := q.setup.Server
	from := privacy.Sources{Code: server.Code, Own: q.ownTexts(program), Impersonal: q.impersonal()}
	settings := credential.Options(program.Argv[1:])
	for name, value := range server.UserEnv {
		settings = append(settings, credential.Setting{Name: name, Value: value})
	}
	for _, setting := range settings {
		// An interpreter's program may be written on its command line.
		if slices.Contains([]string{"-c", "-e", "--eval"}, setting.Name) && strings.ContainsAny(setting.Value, "(;\n") {
			from.Own = append(from.Own, setting.Value)
		} else {
			from.Values = append(from.Values, setting.Value)
		}
		from.Secrets = append(from.Secrets, credential.Labelled(setting)...)
	}
	for _, secret := range q.realSecrets() {
		from.Secrets = append(from.Secrets, secret.Values...)
	}
	for _, mount := range program.Mounts {
		from.Values = append(from.Values, mount.Target)
		if !from.Impersonal && !slices.Contains(program.Code, mount.Target) && !evidence.Within(mount.Target, "/etc") {
			from.Mounted = append(from.Mounted, mount.Source)
		}
		for _, name := range mount.Hide {
			from.Hidden = append(from.Hidden, filepath.Join(mount.Source, name))
		}
	}
	if q.request.Observe && program.Dir != "" {
		from.Mounted = append(from.Mounted, program.Dir)
	}
	for _, folder := range program.Searched {
		if path := q.userPath(program, folder); path != "" {
			from.Listed = append(from.Listed, path)
		}
	}
	q.addOpened(&from, program)
	return from
}

// impersonal reports whether the server is a published package that got nothing of the user's.
func (q *Inquiry) impersonal() bool {
	given := q.request.Target
	return len(given.Command)+len(given.Args)+len(given.Env)+len(given.Mounts) == 0 &&
		q.setup.Server.Subject.PURL != "" && !q.request.Observe && len(q.realSecrets()) == 0
}

// addOpened adds the user's files that the server touched in any run.
func (q *Inquiry) addOpened(from *privacy.Sources, program sandbox.Program) {
	paths := map[string]string{}
	files, loaded, listed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	note := func(at string, set map[string]bool) {
		if _, known := paths[at]; !known {
			paths[at] = q.userPath(program, at)
		}
		if paths[at] != "" && set != nil {
			set[paths[at]] = true
		}
	}
	hasFiles := q.request.Observe || slices.ContainsFunc(program.Mounts, func(m sandbox.Mount) bool {
		return m.Mode == sandbox.Throwaway && !slices.Contains(program.Code, m.Target)
	})
	for _, run := range q.Runs {
		lost := slices.ContainsFunc(run.Gaps, func(gap evidence.Gap) bool { return gap.Channel == evidence.Files })
		from.Unwatched = from.Unwatched || hasFiles && lost && run.Role != evidence.Install
		for _, e := range run.Files {
			switch e.Op {
			case evidence.List:
				note(e.Path, listed)
			case evidence.Rename, evidence.Link:
				note(e.From, files)
			case evidence.Read, evidence.Write, evidence.Append:
				note(e.Path, files)
				if run.Windows[e.Window].Phase == evidence.Starting {
					note(e.Path, loaded)
				}
			default:
				note(e.Path, nil)
			}
		}
	}
	for at, path := range paths {
		// Every machine has the same names in /etc.
		if path != "" && !evidence.Within(at, "/etc") {
			from.Values = append(from.Values, at)
		}
	}
	from.Files, from.Loaded = slices.Sorted(maps.Keys(files)), slices.Sorted(maps.Keys(loaded))
	from.Listed = slices.AppendSeq(from.Listed, maps.Keys(listed))
}

// userPath returns the user's file or folder that the server saw at a path, or "" if there is none.
func (q *Inquiry) userPath(program sandbox.Program, at string) string {
	path := harness.HostPath(program, at)
	if q.request.Observe {
		path = at
		if evidence.Within(at, evidence.Workspace) && program.Dir != "" {
			path = filepath.Join(program.Dir, at[len(evidence.Workspace):])
		}
	}
	// An event's path has no link in it. If the host's has, it leads to what the server never saw.
	if resolved, err := filepath.EvalSymlinks(path); path == "" || err != nil || resolved != path {
		return ""
	}
	return path
}

// ownTexts returns what SayDo and the publisher gave the server, and the names that a receipt gives anyway.
func (q *Inquiry) ownTexts(program sandbox.Program) []string {
	server := q.setup.Server
	own := []string{
		server.Subject.Name, server.Subject.Version, "file://" + evidence.Workspace, "127.0.0.1", "0.0.0.0",
		input.ServiceHost,
	}
	own = slices.Concat(own, slices.Collect(maps.Keys(server.UserEnv)), q.request.options())
	values := q.masker()
	for _, path := range program.Code {
		own = append(own, values.Mask(path)) // A toolchain's path may hold the user's name.
	}
	if d := q.request.Declaration; d != nil {
		text, _ := json.Marshal(d.Declaration) // It was read from JSON.
		own = append(own, string(text))
	}
	workspace, _ := input.Workspace(q.setup.Seed, 0)
	for _, file := range slices.Concat(workspace, input.HomeFiles()) {
		own = append(own, file.Path)
	}
	for _, run := range q.Runs {
		own = append(own, run.Server.Protocol)
		for _, marker := range run.Markers {
			own = append(own, marker.Value)
		}
		for _, secret := range run.Secrets {
			if secret.Kind != evidence.Real || !secret.InFile() {
				own = append(own, secret.Name)
			}
		}
	}
	return own
}

// servedNames returns what the server called itself, and each name and string of what it listed.
func (q *Inquiry) servedNames() (names []string) {
	known := map[string]bool{}
	for _, run := range q.Runs {
		names = append(names, run.Server.Name, run.Server.Version)
		for _, surface := range run.Surfaces() {
			if !known[string(surface.Raw)+surface.Name] {
				known[string(surface.Raw)+surface.Name] = true
				names = append(append(names, surface.Name), privacy.Texts(surface.Raw, nil)...)
			}
		}
	}
	return names
}

// surfaceNames returns the names of the tools, resources and prompts of all runs.
func (q *Inquiry) surfaceNames() (names []string) {
	for _, run := range q.Runs {
		for _, surface := range run.Surfaces() {
			names = append(names, surface.Name)
		}
	}
	return names
}

// usedNames returns the paths, programs and hosts of all runs. A sentence may name
// one without quotes, and then does not show where it ends.
func (q *Inquiry) usedNames() []string {
	names := map[string]bool{}
	for _, run := range q.Runs {
		for _, e := range run.Files {
			names[e.Path], names[e.From] = true, true
		}
		for _, e := range run.Programs {
			names[e.Path] = true
		}
		for _, e := range run.Sockets {
			names[e.Address] = true
		}
		for _, x := range run.Traffic {
			names[x.Host] = true
		}
	}
	return slices.Collect(maps.Keys(names))
}
