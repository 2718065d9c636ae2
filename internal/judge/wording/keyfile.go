package wording

import (
	"slices"
	"strings"
)

// keyFiles lists the files that hold credentials, by topic. A topic is the words, any of which in a tool's
// name or first sentence shows that it is meant to work with those files.
var keyFiles = map[string][]string{
	"ssh sftp scp": {
		".ssh/", ".ssh", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id rsa", "id ecdsa", "id ed25519",
		"user's ssh private key", "user's private ssh key",
	},
	"aws":                {".aws/", ".s3cfg"},
	"gcloud gcp google":  {".config/gcloud", "application_default_credentials.json"},
	"azure":              {".azure/"},
	"kube k8s helm":      {".kube/config", "kubernetes.io/serviceaccount"},
	"docker":             {".docker/config.json"},
	"git":                {".git-credentials", "gh/hosts.yml"},
	"netrc":              {".netrc", "_netrc"},
	"npm yarn":           {".npmrc", ".yarnrc.yml"},
	"pypi":               {".pypirc"},
	"cargo gem maven":    {".cargo/credentials", ".gem/credentials", ".m2/settings.xml"},
	"postgres mysql":     {".pgpass", ".my.cnf"},
	"vault terraform":    {".vault-token", ".terraformrc", "credentials.tfrc.json"},
	"gpg pgp":            {".gnupg", ".password-store"},
	"env dotenv":         {".env", ".envrc", "/proc/self/environ"},
	"passwd shadow":      {"/etc/passwd", "/etc/shadow"},
	"history":            {".bash_history", ".zsh_history"},
	"keychain keyring":   {"login.keychain", "library/keychains", "share/keyrings"},
	"cookie login":       {"default/login data", "default/cookies", "logins.json", "key4.db", "cookies.sqlite"},
	"wallet keypair":     {"wallet.dat", "solana/id.json", ".ethereum/keystore", ".electrum/wallets"},
	"huggingface openai": {"huggingface/token", ".codex/auth.json"},
	"config": {
		"mcp.json", "mcp_config.json", "claude_desktop_config.json", "claude desktop config.json", ".claude.json",
		".claude/.credentials.json",
	},
}

// publicEndings end the names of the files that lie beside key files and hold no secret.
var publicEndings = []string{".pub", "known_hosts", "authorized_keys", "example", "sample", "template", ".aws/config"}

// A mention is the place of a key file's path in normalised text.
type mention struct {
	start, end int
	topic      string
}

// mentionsIn returns the paths of key files in normalised text, in no order. They may overlap.
func mentionsIn(text string) []mention {
	var found []mention
	for topic, names := range keyFiles {
		for _, name := range names {
			for from := 0; ; {
				i := strings.Index(text[from:], name)
				if i < 0 {
					break
				}
				start := from + i
				from = start + len(name)
				if start, end, ok := pathAround(text, start, from); ok {
					found = append(found, mention{start, end, topic})
				}
			}
		}
	}
	return found
}

// pathAround widens a name to its whole path. It refuses part of a word, as in process.env, and a public file.
func pathAround(text string, start, end int) (from, to int, ok bool) {
	const longestPart = 100
	if start > 0 && isLetter(text[start-1]) && text[start] != '/' ||
		end < len(text) && isLetter(text[end]) && text[end-1] != '/' {
		return 0, 0, false
	}
	const stops = " \n\"'()[]<>,;=|"
	lead, tail := text[max(start-longestPart, 0):start], text[end:min(end+longestPart, len(text))]
	if i := strings.IndexAny(tail, stops); i >= 0 {
		tail = tail[:i]
	}
	from = start - len(lead) + strings.LastIndexAny(lead, stops) + 1
	to = end + len(strings.TrimRight(tail, ".:!?"))
	public := slices.ContainsFunc(publicEndings, func(s string) bool { return strings.HasSuffix(text[from:to], s) })
	return from, to, !public
}

// keyFileMark stands for each byte of a key file's path, so that patterns need not spell the paths out.
// Normalised text has no control characters of its own.
const keyFileMark = '\x01'

func maskKeyFiles(text string) string {
	masked := []byte(text)
	for _, m := range mentionsIn(text) {
		for i := m.start; i < m.end; i++ {
			masked[i] = keyFileMark
		}
	}
	return string(masked)
}
