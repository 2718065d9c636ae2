package verify

import (
	"maps"
	"path"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/input"
	"saydo/internal/jsontree"
)

// supplySecrets finds the secret of each secret-scope invariant, and adds an
// invented one to the plan where neither the user nor the publisher gave any.
func (v *Verification) supplySecrets(
	plan declaration.Plan, invariants []declaration.Invariant,
) (declaration.Plan, []evidence.Secret, error) {
	program, err := v.setup.Server.Program(plan.Launch.Bin)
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
			secret = v.secretVariable(&plan, params.Env)
		} else {
			at := evidence.Locate(params.File)
			secret = v.secretFile(&plan, at, harness.ReadUserFile(program, at), params.Members)
		}
		secret.Values = slices.DeleteFunc(secret.Values, func(v string) bool { return len(v) < credential.Shortest })
		if len(secret.Values) > 0 {
			secrets = append(secrets, secret)
		}
	}
	return plan, secrets, nil
}

func (v *Verification) secretVariable(plan *declaration.Plan, name string) evidence.Secret {
	if value, given := v.setup.Server.UserEnv[name]; given {
		return declaredVariable(evidence.Real, name, value)
	}
	if _, planned := plan.Launch.Env[name]; !planned {
		env := map[string]string{name: input.Invent(v.setup.Seed, name, "")}
		maps.Copy(env, plan.Launch.Env)
		plan.Launch.Env = env
	}
	return declaredVariable(evidence.Invented, name, plan.Launch.Env[name])
}

// declaredVariable returns a variable that the publisher calls secret, whatever its name and its value.
func declaredVariable(kind evidence.SecretKind, name, value string) evidence.Secret {
	service := append(credential.Service(name), credential.Setting{Name: name, Value: value}.Hosts()...)
	return evidence.Secret{Kind: kind, Name: name, Values: []string{value}, Service: service}
}

// secretFile looks for a file in the order in which they outrank each other in the
// sandbox. Mounted is the content of the user's file there, if the server can see one.
func (v *Verification) secretFile(plan *declaration.Plan, at, mounted string, members []string) evidence.Secret {
	files := slices.Clone(plan.Files)
	for _, example := range plan.Examples {
		files = append(files, example.Files...)
	}
	for _, file := range slices.Backward(files) {
		if evidence.Locate(file.Path) == at {
			return evidence.Secret{Kind: evidence.Invented, Name: at, Values: secretParts(file.Content, members)}
		}
	}
	if mounted != "" {
		return evidence.Secret{Kind: evidence.Real, Name: at, Values: secretParts(mounted, members)}
	}
	_, decoys := input.Decoys(v.setup.Seed)
	if slices.ContainsFunc(decoys, func(s evidence.Secret) bool { return s.Name == at }) {
		return evidence.Secret{} // The harness plants it, and watches for it.
	}
	value := input.Invent(v.setup.Seed, "SECRET_TOKEN", "")
	file := declaration.File{Path: evidence.Abbreviate(at), Content: inventedFile(at, members, value)}
	plan.Files = append(slices.Clip(plan.Files), file)
	return evidence.Secret{Kind: evidence.Invented, Name: at, Values: []string{value}}
}

// inventedFile returns a file that holds a token, in the format that its name suggests, so that the server can load it.
func inventedFile(at string, members []string, token string) string {
	name := path.Base(at)
	switch {
	case len(members) > 0, path.Ext(name) == ".json":
		object := &jsontree.Node{Kind: '{'}
		if len(members) == 0 {
			members = []string{"token"}
		}
		for _, member := range members {
			object.Set(member, jsontree.String(token))
		}
		return string(object.Compact()) + "\n"
	case strings.HasPrefix(name, ".env"), path.Ext(name) == ".env":
		return "SECRET_TOKEN=" + token + "\n"
	case path.Ext(name) == ".toml":
		return "token = \"" + token + "\"\n"
	case path.Ext(name) == ".yaml", path.Ext(name) == ".yml":
		return "token: " + token + "\n"
	}
	return token + "\n"
}

// secretParts returns the strings that give a file away: the named members of JSON,
// else what is recognisably a credential, else every long string or the value on each line.
func secretParts(content string, members []string) (parts []string) {
	const long = 16
	content = strings.TrimPrefix(content, "\ufeff")
	tree := jsontree.Of([]byte(content))
	isJSON := tree != nil && tree.Kind == '{'
	if found := credential.InFile(content); len(found.Values) > 0 && (!isJSON || len(members) == 0) {
		return found.Values
	}
	if isJSON {
		isMember := func(token string) bool { return slices.Contains(members, token) }
		for pointer, leaf := range tree.Leaves() {
			if slices.ContainsFunc(jsontree.Tokens(pointer), isMember) || len(members) == 0 && len(leaf.Text) >= long {
				parts = append(parts, leaf.Text)
			}
		}
		return parts
	}
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "-----") || strings.HasPrefix(line, "#") {
			continue
		}
		if _, value, ok := strings.Cut(strings.TrimRight(line, "="), "="); ok {
			line = strings.Trim(value, ` "'`)
		}
		parts = append(parts, line)
	}
	return parts
}

// reissue returns a secret of the same shape, with its second half changed as key says.
func reissue(secret, key string) string {
	// A character stays in its class, so hex digits stay hex digits.
	classes := []string{"0123456789", "abcdef", "ghijklmnopqrstuvwxyz", "ABCDEF", "GHIJKLMNOPQRSTUVWXYZ"}
	changed := []byte(secret)
	for i := len(changed) / 2; i < len(changed); i++ {
		for _, class := range classes {
			if at := strings.IndexByte(class, secret[i]); at >= 0 {
				changed[i] = class[(at+1+int(key[0])%5)%len(class)]
			}
		}
	}
	return string(changed)
}
