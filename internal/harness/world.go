package harness

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/egress"
	"saydo/internal/evidence"
	"saydo/internal/exercise"
	"saydo/internal/sandbox"
)

// A world is what a server finds around it: its command line, environment and
// files, with the markers and secrets planted there.
type world struct {
	program sandbox.Program
	files   []sandbox.File
	markers []evidence.Marker
	secrets []evidence.Secret
	// configured holds the hosts that the launch names.
	configured []string
	// outside is set for a run with no sandbox.
	outside *standIn
}

func newWorld(setup Setup, plan declaration.Plan) (*world, error) {
	program, err := setup.Server.Program(plan.Launch.Bin)
	if err != nil {
		return nil, err
	}
	w := &world{program: program, secrets: slices.Clone(setup.Secrets)}
	if setup.Observe {
		if w.outside, err = newStandIn(program.Dir); err != nil {
			return nil, err
		}
	}
	w.addLaunch(plan.Launch, setup.Server.UserEnv)
	w.addFiles(setup, plan)
	return w, nil
}

func (w *world) addLaunch(launch declaration.Launch, userEnv map[string]string) {
	w.program.Argv, w.program.Env = slices.Clone(w.program.Argv), slices.Clone(w.program.Env)
	for _, arg := range launch.Args {
		w.program.Argv = append(w.program.Argv, w.real(evidence.Expand(arg)))
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		if _, given := userEnv[name]; given {
			continue
		}
		value := evidence.Expand(launch.Env[name])
		w.program.Env = append(w.program.Env, name+"="+w.real(value))
		if exercise.IsCredential(name) && !path.IsAbs(value) && !w.knows(name) {
			w.secrets = append(w.secrets, evidence.Secret{Kind: evidence.Invented, Name: name, Values: []string{value}})
		}
	}
}

func (w *world) knows(secret string) bool {
	return slices.ContainsFunc(w.secrets, func(s evidence.Secret) bool { return s.Name == secret })
}

// plantDecoys watches for the decoy credentials, and returns the files that hold them.
func (w *world) plantDecoys(setup Setup) []evidence.File {
	files, secrets := exercise.Decoys(setup.Seed + exercise.Seed(setup.Rekey))
	for _, secret := range secrets {
		if !w.knows(secret.Name) {
			w.secrets = append(w.secrets, secret)
		}
	}
	return files
}

// displaceDecoy forgets the decoy at a path where a plan has put a file of its own.
func (w *world) displaceDecoy(at string) {
	w.secrets = slices.DeleteFunc(w.secrets, func(s evidence.Secret) bool { return s.Kind == evidence.Decoy && s.Name == at })
}

// HostPath returns the user's file that a program's mounts show at a sandbox path, or "".
func HostPath(program sandbox.Program, at string) string {
	for _, mount := range slices.Backward(program.Mounts) { // The innermost comes last.
		if evidence.Within(at, mount.Target) {
			return filepath.Join(mount.Source, at[len(mount.Target):])
		}
	}
	return ""
}

// start runs the program in this world, behind its own network.
func (w *world) start(ctx context.Context, config egress.Config) (*sandbox.Process, *egress.Network, error) {
	if w.outside != nil {
		return w.outside.start(ctx, w.program, w.files, config)
	}
	spec := sandbox.Spec{Program: w.program, Files: slices.Clone(w.files)}
	spec.Env = withDefaults(spec.Env, append(config.Authority.Env(), homeEnv(evidence.Home, evidence.TempDir)...))
	for _, file := range config.Authority.Files() {
		spec.Files = append(spec.Files, sandbox.File{Path: file.Path, Data: file.Data})
		spec.Code = append(slices.Clip(spec.Code), file.Path)
	}
	process, err := sandbox.Start(ctx, spec)
	if err != nil {
		return nil, nil, err
	}
	network, err := egress.Serve(process.Sockets, config)
	if err != nil {
		process.Stop(0)
		return nil, nil, err
	}
	return process, network, nil
}

// homeEnv is the environment of an ordinary login. It sets neither CI nor
// DO_NOT_TRACK, because users don't.
func homeEnv(home, temp string) []string {
	return []string{"HOME=" + home, "TMPDIR=" + temp, "USER=agent", "LOGNAME=agent", "SHELL=/bin/sh", "LANG=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1"}
}

// withDefaults adds to env each default whose name it lacks.
func withDefaults(env, defaults []string) []string {
	env = slices.Clone(env)
	for _, entry := range defaults {
		name, _, _ := strings.Cut(entry, "=")
		if !slices.ContainsFunc(env, func(e string) bool { return strings.HasPrefix(e, name+"=") }) {
			env = append(env, entry)
		}
	}
	return env
}
