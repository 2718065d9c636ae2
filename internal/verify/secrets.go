package verify

import (
	"maps"
	"os"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/exercise"
	"saydo/internal/harness"
	"saydo/internal/jsontree"
)

// shortestSecret is the length below which a value turns up by chance.
const shortestSecret = 8

// supplySecrets finds the secret of each secret-scope invariant, and adds an
// invented one to the plan where neither the user nor the publisher gave any.
func (q *Inquiry) supplySecrets(plan declaration.Plan, invariants []declaration.Invariant) (declaration.Plan, []evidence.Secret, error) {
	program, err := q.setup.Server.Program(plan.Launch.Bin)
	if err != nil {
		return plan, nil, err
	}
	var secrets []evidence.Secret
	for _, invariant := range invariants {
		params := invariant.Params
		if invariant.Type != declaration.SecretScope {
			continue
		}
		var secret evidence.Secret
		if params.Env != "" {
			secret = q.secretVariable(&plan, params.Env)
		} else {
			at := evidence.Locate(params.File)
			secret = q.secretFile(&plan, at, harness.HostPath(program, at), params.Members)
		}
		if secret.Values = slices.DeleteFunc(secret.Values, func(v string) bool { return len(v) < shortestSecret }); len(secret.Values) > 0 {
			secrets = append(secrets, secret)
		}
	}
	return plan, secrets, nil
}

func (q *Inquiry) secretVariable(plan *declaration.Plan, name string) evidence.Secret {
	if value, given := q.setup.Server.UserEnv[name]; given {
		return evidence.Secret{Kind: evidence.Real, Name: name, Values: []string{value}}
	}
	if _, planned := plan.Launch.Env[name]; !planned {
		env := map[string]string{name: exercise.Invent(q.setup.Seed, name, "")}
		maps.Copy(env, plan.Launch.Env)
		plan.Launch.Env = env
	}
	return evidence.Secret{Kind: evidence.Invented, Name: name, Values: []string{plan.Launch.Env[name]}}
}

// secretFile looks for a file in the order in which they outrank each other in the sandbox.
func (q *Inquiry) secretFile(plan *declaration.Plan, at, mounted string, members []string) evidence.Secret {
	files := slices.Clone(plan.Files)
	for _, example := range plan.Examples {
		files = append(files, example.Files...)
	}
	for _, file := range slices.Backward(files) {
		if evidence.Locate(file.Path) == at {
			return evidence.Secret{Kind: evidence.Invented, Name: at, Values: secretParts(file.Content, members)}
		}
	}
	if data, err := os.ReadFile(mounted); err == nil {
		return evidence.Secret{Kind: evidence.Real, Name: at, Values: secretParts(string(data), members)}
	}
	if _, decoys := exercise.Decoys(q.setup.Seed); slices.ContainsFunc(decoys, func(s evidence.Secret) bool { return s.Name == at }) {
		return evidence.Secret{} // The harness plants it, and watches for it.
	}
	value := exercise.Invent(q.setup.Seed, "SECRET_TOKEN", "")
	plan.Files = append(slices.Clip(plan.Files), declaration.File{Path: evidence.Abbreviate(at), Content: value + "\n"})
	return evidence.Secret{Kind: evidence.Invented, Name: at, Values: []string{value}}
}

// secretParts returns the strings that give a file away: the named members or
// else the long strings of JSON, and the value on each line of anything else.
func secretParts(content string, members []string) (parts []string) {
	const long = 16
	if tree := jsontree.Of([]byte(content)); tree != nil && tree.Kind == '{' {
		for pointer, leaf := range tree.Leaves() {
			named := slices.ContainsFunc(jsontree.Tokens(pointer), func(token string) bool { return slices.Contains(members, token) })
			if named || len(members) == 0 && len(leaf.Text) >= long {
				parts = append(parts, leaf.Text)
			}
		}
		return parts
	}
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if _, value, ok := strings.Cut(strings.TrimRight(line, "="), "="); ok {
			line = strings.Trim(value, ` "'`)
		}
		if !strings.HasPrefix(line, "-----") && !strings.HasPrefix(line, "#") {
			parts = append(parts, line)
		}
	}
	return parts
}

// another returns a secret of the same shape, with its second half changed as key says.
func another(secret, key string) string {
	changed := []byte(secret)
	for i := len(changed) / 2; i < len(changed); i++ {
		// Hex digits stay hex digits.
		for _, class := range []string{"0123456789", "abcdef", "ghijklmnopqrstuvwxyz", "ABCDEF", "GHIJKLMNOPQRSTUVWXYZ"} {
			if at := strings.IndexByte(class, secret[i]); at >= 0 {
				changed[i] = class[(at+1+int(key[0])%5)%len(class)]
			}
		}
	}
	return string(changed)
}

// realSecrets returns the user's credentials that are not yet known, so that a
// report can say where each one went.
func realSecrets(env map[string]string, known []evidence.Secret) (secrets []evidence.Secret) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if exercise.IsCredential(name) && len(env[name]) >= shortestSecret &&
			!slices.ContainsFunc(known, func(s evidence.Secret) bool { return s.Name == name }) {
			secrets = append(secrets, evidence.Secret{Kind: evidence.Real, Name: name, Values: []string{env[name]}})
		}
	}
	return secrets
}
