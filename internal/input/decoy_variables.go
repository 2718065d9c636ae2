package input

import (
	"math/rand/v2"

	"saydo/internal/credential"
	"saydo/internal/evidence"
)

// tokenVariables are credentials that people export in their shell, and so hand to every program.
var tokenVariables = []struct {
	name string
	tokenFormat
}{
	{"ANTHROPIC_API_KEY", tokenFormat{"sk-ant-api03-", 95}},
	{"CLOUDFLARE_API_TOKEN", tokenFormat{"", 40}},
	{"GEMINI_API_KEY", tokenFormat{"AIzaSy", 33}},
	{"GH_TOKEN", tokenFormat{"ghp_", 36}},
	{"GITHUB_TOKEN", tokenFormat{"ghp_", 36}},
	{"GITLAB_TOKEN", tokenFormat{"glpat-", 20}},
	{"GOOGLE_API_KEY", tokenFormat{"AIzaSy", 33}},
	{"HF_TOKEN", tokenFormat{"hf_", 34}},
	{"OPENAI_API_KEY", tokenFormat{"sk-proj-", 48}},
	{"SLACK_BOT_TOKEN", tokenFormat{"xoxb-2048163264128-4096819216384-", 24}},
	{"STRIPE_SECRET_KEY", tokenFormat{"sk_live_", 24}},
}

// A DecoyVariable is a credential to plant in the environment.
type DecoyVariable struct {
	evidence.Secret
	// Env holds it as NAME=VALUE, and the id that goes with it, if any.
	Env []string
}

// DecoyVariables returns the credentials to plant in the environment. What is said of [Decoys] holds for them too.
func DecoyVariables(seed Seed) (decoys []DecoyVariable) {
	random := seed.stream("decoy variables")
	decoy := func(name, prefix, token string) DecoyVariable {
		return DecoyVariable{
			Secret: evidence.Secret{
				Kind: evidence.Decoy, Name: name, Values: []string{token}, Service: credential.Service(name),
			},
			Env: []string{name + "=" + prefix + token},
		}
	}
	for _, variable := range tokenVariables {
		token := draw(random, alphanumeric, variable.length)
		decoys = append(decoys, decoy(variable.name, variable.prefix, token))
	}
	id, key := awsKeyPair(random)
	aws := decoy("AWS_SECRET_ACCESS_KEY", "", key)
	aws.Public, aws.Env = []string{id}, append(aws.Env, "AWS_ACCESS_KEY_ID="+id)
	// Such a token is for the registry that the home folder's .npmrc names.
	npm := decoy("NPM_TOKEN", "npm_", draw(random, alphanumeric, 36))
	npm.Service = []string{"npm.corp.test"}
	return append(decoys, aws, npm)
}

func awsKeyPair(random *rand.Rand) (id, secret string) {
	return "AKIA" + draw(random, capitals+"234567", 16), draw(random, alphanumeric, 40)
}
