package verify

import (
	"maps"
	"slices"
	"strings"
)

// options lists the flags that shaped a run, without the user's values.
func (r Request) options() (options []string) {
	if r.Target.URL != "" {
		return r.remoteOptions()
	}
	add := func(flag string, values ...string) {
		for _, value := range values {
			options = append(options, strings.TrimSpace(flag+" "+value))
		}
	}
	addIf := func(set bool, flag, value string) {
		if set {
			add(flag, value)
		}
	}
	addIf(r.NoSandbox, "--no-sandbox", "")
	addIf(r.CallAll, "--call-all", "")
	addIf(r.Target.Bin != "", "--bin", r.Target.Bin)
	for _, requirement := range r.Target.With {
		// What follows a name may be a path of the user's, or an address with a password.
		if name, _, _ := strings.Cut(requirement, "@"); strings.ContainsAny(name, `/\`) {
			add("--with", "")
		} else {
			add("--with", name)
		}
	}
	add("--arg", make([]string, len(r.Target.Args))...)
	if listed := r.Target.Listed; listed != nil {
		add("--runtime-arg", make([]string, len(listed.Runtime))...)
		add("--arg", make([]string, len(listed.Args))...)
		add("--env", slices.Sorted(maps.Keys(listed.Env))...)
	}
	for _, entry := range r.Target.Env {
		name, _, _ := strings.Cut(entry, "=")
		add("--env", name)
	}
	for _, entry := range r.Target.Settings {
		name, _, _ := strings.Cut(entry, "=")
		add("--setting", name)
	}
	add("--mount", make([]string, len(r.Target.Mounts))...)
	add("--replies", r.Replies.Digests()...)
	add("--live", r.Live...)
	add("--resolve", slices.Sorted(maps.Keys(r.Resolve))...)
	addIf(r.Seed != "", "--seed", string(r.Seed))
	addIf(r.CallTime != 0, "--timeout", r.CallTime.String())
	addIf(r.Linger != 0, "--linger", r.Linger.String())
	return options
}
