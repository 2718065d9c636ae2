package discover

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"saydo/internal/problem"
)

// A Registry is an address, with the credential that goes to it alone.
type Registry struct {
	address *url.URL
	// authorization is behind a function so that no way of printing shows it.
	authorization func() string
}

var errBadAddress = problem.Inputf("the registry's address is not an http or https URL").
	WithHint("correct it where it is set")

// At returns the registry at an address, which may hold a login.
func At(address string) (Registry, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return Registry{}, errBadAddress
	}
	r := Registry{address: u}
	if user := u.User; user != nil {
		password, _ := user.Password()
		r.authorization, u.User = basic(user.Username(), password), nil
	}
	return r, nil
}

func basic(user, password string) func() string {
	return func() string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password)) }
}

// ask runs a package manager in an empty project, so that only the user's own configuration counts.
func ask(ctx context.Context, program string, args ...string) (string, error) {
	dir, err := os.MkdirTemp("", "saydo-discover-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "package.json"), []byte("{}"), 0o600); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

// NPMRegistry returns the registry that npm installs from.
func NPMRegistry(ctx context.Context) (Registry, error) {
	address, err := npmSetting(ctx, "registry")
	if err != nil {
		return Registry{}, err
	}
	npmrcPath, err := npmSetting(ctx, "userconfig")
	if err != nil {
		return Registry{}, err
	}
	r, err := At(address)
	if err == nil && r.authorization == nil {
		// npm will not print a credential. Most users have no file, and none is needed.
		npmrc, _ := os.ReadFile(npmrcPath)
		r.authorization = npmLogin(string(npmrc), r.address)
	}
	return r, err
}

func npmSetting(ctx context.Context, key string) (string, error) {
	value, err := ask(ctx, "npm", "config", "get", key, "--workspaces=false", "--update-notifier=false", "--logs-max=0")
	if err != nil {
		return "", problem.Harnessf("npm did not say which registry it uses: %w", err).
			WithHint("check that `npm config get %s` works, or leave npm out of --from", key)
	}
	return value, nil
}

// npmLogin finds the credential that an .npmrc scopes to an address, or to the nearest folder above it.
func npmLogin(npmrc string, address *url.URL) func() string {
	settings := map[string]string{}
	for line := range strings.Lines(strings.TrimPrefix(npmrc, "\ufeff")) {
		key, value, _ := strings.Cut(line, "=")
		value = strings.Trim(strings.TrimSpace(value), `"'`)
		if name, ok := strings.CutPrefix(value, "${"); ok {
			value = os.Getenv(strings.TrimRight(name, "?}"))
		}
		settings[strings.Replace(strings.TrimSpace(key), "/:", ":", 1)] = value
	}
	narrowest := "//" + address.Host + strings.TrimSuffix(address.Path, "/")
	for scope := narrowest; scope != "/"; scope = scope[:strings.LastIndexByte(scope, '/')] {
		get := func(name string) string { return settings[scope+":"+name] }
		password, _ := base64.StdEncoding.DecodeString(get("_password"))
		switch {
		case get("_authToken") != "":
			return func() string { return "Bearer " + get("_authToken") }
		case get("_auth") != "":
			return func() string { return "Basic " + get("_auth") }
		case get("username") != "" && len(password) > 0:
			return basic(get("username"), string(password))
		}
	}
	return nil
}

// pipIndex prints the index that pip would use. `pip config` knows nothing of the built-in default.
const pipIndex = `from pip._internal.commands import create_command
print(create_command("install").parse_args([])[0].index_url)`

// PyPIIndex returns the index that uv is set to install from, or else pip.
func PyPIIndex(ctx context.Context) (Registry, error) {
	if address := cmp.Or(os.Getenv("UV_DEFAULT_INDEX"), os.Getenv("UV_INDEX_URL"), uvIndex()); address != "" {
		if name, rest, named := strings.Cut(address, "="); named && !strings.Contains(name, "/") {
			address = rest
		}
		return At(address)
	}
	for _, python := range []string{"python3", "python"} {
		if address, err := ask(ctx, python, "-c", pipIndex); err == nil {
			return At(address)
		}
	}
	return Registry{}, problem.Harnessf("neither uv's configuration nor pip says which index to use").
		WithHint("install pip, set UV_DEFAULT_INDEX, or leave pypi out of --from")
}

// uvIndex returns the default index in the user's uv.toml, or "".
func uvIndex() string {
	home, _ := os.UserHomeDir()
	dir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	if runtime.GOOS == "windows" {
		dir = os.Getenv("APPDATA")
	}
	var config struct {
		IndexURL string `toml:"index-url"`
		Index    []struct {
			URL     string
			Default bool
		}
		Pip struct {
			IndexURL string `toml:"index-url"`
		}
	}
	data, err := os.ReadFile(cmp.Or(os.Getenv("UV_CONFIG_FILE"), filepath.Join(dir, "uv", "uv.toml")))
	if err != nil || toml.Unmarshal(data, &config) != nil {
		return ""
	}
	for _, index := range config.Index {
		if index.Default {
			return index.URL
		}
	}
	return cmp.Or(config.Pip.IndexURL, config.IndexURL)
}
