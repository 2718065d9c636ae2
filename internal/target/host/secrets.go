package target

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/limits"
)

// Names are compared in lower case.
var (
	// loginNames are secret wherever they are, even among installed packages.
	loginNames = strings.Fields(`.npmrc .yarnrc .yarnrc.yml .pypirc .netrc _netrc pip.conf pip.ini .git-credentials
		.package-lock.json direct_url.json .modules.yaml`)
	secretNames = strings.Fields(`.ssh .gnupg .aws .azure .kube .docker .password-store .terraform .pulumi .secrets
		.gitconfig .pgpass .my.cnf .htpasswd .s3cfg .boto .condarc .terraformrc .vault-token .dockercfg .dev.vars
		.flaskenv .sentryclirc .bunfig.toml bunfig.toml uv.toml kubeconfig .token .auth
		.mcp.json .claude.json claude_desktop_config.json mcp_config.json opencode.json opencode.jsonc`)
	secretPaths = strings.Fields(`.cursor/mcp.json .vscode/mcp.json .vscode/settings.json .gemini/settings.json
		.zed/settings.json .codex/config.toml .codex/auth.json .claude/settings.local.json .config/gh .config/gcloud
		.config/saydo .m2/settings.xml .gradle/gradle.properties .bundle/config .hg/hgrc .svn/auth`)
	secretEndings = strings.Fields(`.env .pem .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .gpg .age .ovpn .secret .token
		.tfvars .tfvars.json .tfstate .tfstate.backup`)
	// secretShapes leaves source files such as credentials.py alone.
	secretShapes = regexp.MustCompile(`^(id_(rsa|dsa|ecdsa|ed25519)[^.]*(\.(bak|old|txt))?|\.[a-z_]*_history|` +
		`(\.?(credentials?|secrets?)|token|(client_secret|gha-creds-|service[-_]?account|private[-_]?key).*|.*[-_.](credentials|secrets?))` +
		`\.(json|ya?ml|toml|ini|txt|xml|cfg|conf|csv|properties))$`)
)

func isLogin(name string) bool {
	return strings.HasPrefix(name, ".env") || slices.Contains(loginNames, name)
}

// isSecret reports whether the last element of path is named like a secret.
func isSecret(path string, dir bool) bool {
	path = strings.ToLower(filepath.ToSlash(path))
	name := path[strings.LastIndexByte(path, '/')+1:]
	switch {
	case isLogin(name), slices.Contains(secretNames, name),
		slices.ContainsFunc(secretPaths, func(p string) bool { return strings.HasSuffix(path, p) }):
		return true
	case dir:
		return false
	case strings.HasSuffix(path, "/secrets/"+name), strings.HasSuffix(path, "/credentials/"+name):
		// Such a folder holds either secrets or the code that handles them.
		return !isSource(name) && !slices.Contains([]string{".go", ".rs", ".pyc", ".map", ".md"}, filepath.Ext(name))
	case name == "config", name == "config.worktree", name == "fetch_head":
		// These hold the addresses of remotes, which may hold tokens.
		return strings.Contains(path, ".git/")
	}
	return name == "credentials" || name == "secrets" || secretShapes.MatchString(name) ||
		slices.ContainsFunc(secretEndings, func(end string) bool { return strings.HasSuffix(name, end) })
}

// secret reports whether path is a secret or lies in a folder of them.
func (h host) secret(path string) bool {
	for p := range upward(path) {
		if isSecret(p, isDir(p)) && !isVenv(p) || slices.Contains(h.state, p) {
			return true
		}
	}
	return false
}

var errTooLarge = errors.New("too many files to search for secrets")

// A secretSearch lists what to hide under one folder.
type secretSearch struct {
	host
	root string
	left int
	hide []string
	// installed holds trees of published packages, which are searched last.
	installed []string
}

// secretsUnder returns the paths, relative to root, that a server must not see.
// It reads names only, and follows no link.
func (h host) secretsUnder(root string) ([]string, error) {
	s := &secretSearch{host: h, root: root, left: limits.ViewEntries}
	if isInstalled(root) {
		s.installed = []string{root}
	} else if !s.walk(root, false) {
		return nil, errTooLarge
	}
	// Published packages hold no secret of the user's but by accident, so their
	// size is no reason to refuse a folder.
	for _, dir := range s.installed {
		s.left = limits.ViewEntries
		s.walk(dir, true)
	}
	slices.Sort(s.hide)
	return slices.Compact(s.hide), nil
}

func isInstalled(dir string) bool {
	name := filepath.Base(dir)
	return name == "node_modules" || name == "site-packages" || isVenv(dir)
}

// walk reports whether it finished within the limit. Installed packages need
// their certificates and test keys, so only logins are hidden among them.
func (s *secretSearch) walk(dir string, installed bool) bool {
	entries, err := os.ReadDir(dir)
	if err != nil && dir != s.root {
		s.add(dir)
		return true
	}
	if !installed && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == venvConfig }) && dir != s.root {
		s.installed = append(s.installed, filepath.Join(dir, "lib"))
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "lib" })
	}
	if s.left -= len(entries); s.left < 0 {
		return false
	}
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		secret := installed && isLogin(strings.ToLower(e.Name())) || !installed && isSecret(path, e.IsDir())
		switch {
		case e.Type()&fs.ModeSymlink != 0:
			// In the sandbox a link can reach only what the server may see anyway.
			// What a secret's name points at is the secret.
			if secret && (isFile(path) || isDir(path) && !isVenv(path)) {
				s.add(realPath(path))
			}
		case secret && !isVenv(path), slices.Contains(s.state, path), !e.IsDir() && !e.Type().IsRegular():
			s.add(path)
		case !e.IsDir(), e.Name() == "objects" && filepath.Base(dir) == ".git":
		case !installed && e.Name() == "node_modules":
			s.installed = append(s.installed, path)
		case !s.walk(path, installed):
			return false
		}
	}
	return true
}

func (s *secretSearch) add(path string) {
	if path != s.root && within(s.root, path) {
		s.hide = append(s.hide, below(s.root, path))
	}
}
