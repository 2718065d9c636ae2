package host

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/evidence/obeyed"
	"saydo/internal/limits"
	"saydo/internal/sandbox/contain"
)

// These tables name the files and folders that are hidden from a server. Names are compared in lower case.
var (
	// loginNames are secret wherever they are, even among installed packages.
	loginNames = strings.Fields(`.npmrc .yarnrc .yarnrc.yml .pypirc .netrc _netrc pip.conf pip.ini .git-credentials
		.package-lock.json direct_url.json .modules.yaml`)
	secretNames = slices.Concat(contain.ClientFiles, strings.Fields(`.ssh .gnupg .aws .azure .kube .docker
		.password-store .terraform .pulumi .secrets .gitconfig .pgpass .my.cnf .htpasswd .s3cfg .boto .condarc
		.terraformrc .vault-token .dockercfg .dev.vars .flaskenv .sentryclirc .bunfig.toml bunfig.toml uv.toml
		kubeconfig .token .auth mcp.json`))
	secretPaths = slices.Concat(wholeNames(obeyed.ClientConfigs), strings.Fields(`.vscode/settings.json
		.codex/auth.json .claude/settings.local.json .config/gh .config/gcloud .config/saydo .m2/settings.xml
		.gradle/gradle.properties .bundle/config .hg/hgrc .svn/auth .continue/config.yaml .continue/config.json
		goose/config.yaml`))
	secretEndings = strings.Fields(`.env .pem .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .gpg .age .ovpn
		.secret .token .tfvars .tfvars.json .tfstate .tfstate.backup`)
	// secretFileName leaves source files such as credentials.py alone.
	secretFileName = regexp.MustCompile(`^(` + sshKey + `|` + shellHistory + `|` + secretStem + dataEnding + `)$`)
)

const (
	sshKey       = `id_(rsa|dsa|ecdsa|ed25519)[^.]*(\.(bak|old|txt))?`
	shellHistory = `\.[a-z_]*_history`
	secretStem   = `(\.?(credentials?|secrets?)|token|` +
		`(client_secret|gha-creds-|service[-_]?account|private[-_]?key).*|.*[-_.](credentials|secrets?))`
	dataEnding = `\.(json|ya?ml|toml|ini|txt|xml|cfg|conf|csv|properties)`
)

func isLogin(name string) bool {
	return strings.HasPrefix(name, ".env") || slices.Contains(loginNames, name)
}

func hasAnySuffix(text string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// wholeNames returns endings that match the given paths in lower case, and no longer name that ends like one.
func wholeNames(paths []string) (endings []string) {
	for _, path := range paths {
		endings = append(endings, "/"+strings.ToLower(path))
	}
	return endings
}

// hasSecretName reports whether the last element of path is named like a secret.
func hasSecretName(path string, isDir bool) bool {
	path = strings.ToLower(filepath.ToSlash(path))
	name := path[strings.LastIndexByte(path, '/')+1:]
	switch {
	case isLogin(name), slices.Contains(secretNames, name), hasAnySuffix("/"+path, secretPaths):
		return true
	case isDir:
		return false
	case strings.HasSuffix(path, "/secrets/"+name), strings.HasSuffix(path, "/credentials/"+name):
		// Such a folder holds either secrets or the code that handles them.
		return !IsSource(name) && !slices.Contains([]string{".go", ".rs", ".pyc", ".map", ".md"}, filepath.Ext(name))
	case name == "config", name == "config.worktree", name == "fetch_head":
		// These hold the addresses of remotes, which may hold tokens.
		return strings.Contains(path, ".git/")
	case name == "credentials", name == "secrets":
		return true
	}
	return secretFileName.MatchString(name) || hasAnySuffix(name, secretEndings)
}

// IsSecret reports whether path is named like a secret or lies in a folder that is.
// SayDo's own folders are secret. A virtualenv is not, though it be called .env.
func (m *Machine) IsSecret(path string) bool {
	for p := range Upward(path) {
		if p == m.unpacked {
			return false
		}
		if hasSecretName(p, IsDir(p)) && !IsVenv(p) || slices.Contains(m.state, p) {
			return true
		}
	}
	return false
}

var errTooLarge = errors.New("too many files to search for secrets")

// SecretsUnder returns the paths, relative to root, that a server must not see.
// It reads names only, and follows no link.
func (m *Machine) SecretsUnder(root string) ([]string, error) {
	s := &secretSearch{state: m.state, root: root, entriesLeft: limits.ViewEntries}
	if HoldsPackages(root) {
		s.packageDirs = []string{root}
	} else if !s.walk(root, false) {
		return nil, errTooLarge
	}
	// Published packages hold no secret of the user's but by accident, so their
	// size is no reason to refuse a folder.
	for _, dir := range s.packageDirs {
		s.entriesLeft = limits.ViewEntries
		s.walk(dir, true)
	}
	slices.Sort(s.hide)
	return slices.Compact(s.hide), nil
}

// A secretSearch lists what to hide under one folder.
type secretSearch struct {
	state       []string
	root        string
	entriesLeft int
	hide        []string
	// packageDirs holds the folders of installed packages, which are searched last.
	packageDirs []string
}

// walk reports whether it finished within the limit. Installed packages need
// their certificates and test keys, so only logins are hidden among them.
func (s *secretSearch) walk(dir string, inPackages bool) bool {
	entries, err := os.ReadDir(dir)
	if err != nil && dir != s.root {
		s.add(dir)
		return true
	}
	isVenv := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == VenvConfig })
	if isVenv && !inPackages && dir != s.root {
		s.packageDirs = append(s.packageDirs, filepath.Join(dir, "lib"))
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "lib" })
	}
	s.entriesLeft -= len(entries)
	if s.entriesLeft < 0 {
		return false
	}
	for _, e := range entries {
		if !s.visit(dir, e, inPackages) {
			return false
		}
	}
	return true
}

// visit is walk for one entry of dir.
func (s *secretSearch) visit(dir string, e fs.DirEntry, inPackages bool) bool {
	path := filepath.Join(dir, e.Name())
	var secret bool
	if inPackages {
		secret = isLogin(strings.ToLower(e.Name()))
	} else {
		secret = hasSecretName(path, e.IsDir())
	}
	isSpecialFile := !e.IsDir() && !e.Type().IsRegular()
	switch {
	case e.Type()&fs.ModeSymlink != 0:
		// In the sandbox a link can reach only what the server may see anyway. But if
		// the link is named like a secret, the file that it points at is that secret.
		if secret && (IsFile(path) || IsDir(path) && !IsVenv(path)) {
			s.add(RealPath(path))
		}
	case secret && !IsVenv(path), slices.Contains(s.state, path), isSpecialFile:
		s.add(path)
	case !e.IsDir(), e.Name() == "objects" && filepath.Base(dir) == ".git":
		// Nothing below it has a name to go by.
	case !inPackages && e.Name() == "node_modules":
		s.packageDirs = append(s.packageDirs, path)
	default:
		return s.walk(path, inPackages)
	}
	return true
}

func (s *secretSearch) add(path string) {
	if path != s.root && Within(path, s.root) {
		s.hide = append(s.hide, Relative(path, s.root))
	}
}
