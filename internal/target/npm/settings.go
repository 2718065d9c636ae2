package npm

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/problem"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
)

// Settings are the npm settings that a launcher gets from its command, the entry's variables
// and the project. They lie over the user's own configuration, and hold no variable.
type Settings map[string]string

// listSeparator divides the values of a list, as it does in one of npm's variables.
const listSeparator = "\n\n"

var (
	registryKey = regexp.MustCompile(`^(@[\w.-]+:)?registry$`)
	// loginKey matches a login, which npm sends only to the address in its key.
	loginKey = regexp.MustCompile(`^//[\w.:@%/~+-]+:(_authToken|_auth|_password|username)$`)

	// choosingKeys change which code is installed, and are followed. So are registries and their logins.
	choosingKeys = strings.Fields(`tag before min-release-age omit include optional legacy-peer-deps force os cpu libc
		replace-registry-host ignore-scripts`)
	// trustKeys say how a registry is reached. They could send the user's own logins to someone else.
	trustKeys = strings.Fields(`proxy https-proxy noproxy strict-ssl ca cafile`)
	// unfollowedKeys change what runs in ways that SayDo does not copy.
	unfollowedKeys = strings.Fields(`userconfig globalconfig call package workspace workspaces`)

	variableUse = regexp.MustCompile(`\$\{([^${}?]+)(\?)?\}`)
)

// Set takes the values of an option that may have been given several times.
func (s Settings) Set(key string, values []string) {
	if key != "omit" && key != "include" {
		values = values[len(values)-1:]
	}
	s[key] = strings.Join(values, listSeparator)
}

// Settings returns those that the launcher would have in the job's folder. Flags holds its options, by name.
func (l Launcher) Settings(job *kind.Job, flags Settings) (Settings, error) {
	if err := l.checkOwnFiles(job.Layout.Dir()); err != nil {
		return nil, err
	}
	given := Settings{}
	if l != YarnDlx {
		given = projectSettings(job, ProjectDir(job.Layout.Dir()))
		maps.Copy(given, settingsIn(job.Env, "npm_config_"))
	}
	maps.Copy(given, l.ownVariables(job.Env))
	maps.Copy(given, flags)
	return given.followed(job, job.Untrusted)
}

// OnlyFrom returns the settings that take a package from a registry that a stranger names, or none if address is "".
// They name its scope too, since the user's own registry for a scope outranks the general one.
func OnlyFrom(job *kind.Job, name, address string) (Settings, error) {
	if address == "" {
		return nil, nil
	}
	given := Settings{"registry": address + "/"}
	if scope, _, scoped := strings.Cut(name, "/"); scoped {
		given[scope+":registry"] = given["registry"]
	}
	return given.followed(job, true)
}

// OwnRegistries returns the addresses of the registries in the user's .npmrc and variables.
func OwnRegistries(job *kind.Job) (addresses []string) {
	for _, settings := range []Settings{readNPMRC(userFile(job)), processSettings()} {
		for key, value := range settings {
			if registryKey.MatchString(key) {
				addresses = append(addresses, value)
			}
		}
	}
	return addresses
}

func projectSettings(job *kind.Job, dir string) Settings {
	if slices.Contains(job.Machine.Homes, dir) {
		return Settings{} // That file is the user's own.
	}
	return readNPMRC(filepath.Join(dir, ".npmrc"))
}

// ownRegistryFiles holds the files, other than .npmrc, in which a project can give a launcher a registry.
var ownRegistryFiles = map[Launcher]string{YarnDlx: ".yarnrc.yml", Bunx: "bunfig.toml", PNPMDlx: "pnpm-workspace.yaml"}

var namesRegistry = regexp.MustCompile(`(?m)^[^#\n]*\b(npmRegistryServer|registry|registries|scopes)\b"?\s*[:=\]]`)

func (l Launcher) checkOwnFiles(dir string) error {
	name := ownRegistryFiles[l]
	for above := range host.Upward(dir) {
		if file := filepath.Join(above, name); name != "" && namesRegistry.MatchString(kind.ReadDoc(above, name).Text) {
			return kind.OutOfReachf("%s may give %s another registry, and SayDo does not read that file", file, l).
				WithHint("verify `npx --registry=URL PACKAGE` with the registry that it names")
		}
	}
	return nil
}

// ownVariables returns the settings in variables that only this launcher reads.
func (l Launcher) ownVariables(env map[string]string) Settings {
	var registry string
	switch l {
	case PNPMDlx:
		return settingsIn(env, "pnpm_config_")
	case YarnDlx:
		registry = settingsIn(env, "yarn_")["npm-registry-server"]
	case Bunx:
		registry = env["BUN_CONFIG_REGISTRY"]
	}
	if registry == "" {
		return nil
	}
	return Settings{"registry": registry}
}

// settingsIn returns the settings in the variables that have a prefix, in any letter case.
func settingsIn(env map[string]string, prefix string) Settings {
	settings := Settings{}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if key := settingName(name, prefix); key != "" && env[name] != "" {
			settings[key] = env[name]
		}
	}
	return settings
}

func settingName(variable, prefix string) string {
	if len(variable) <= len(prefix) || !strings.EqualFold(variable[:len(prefix)], prefix) {
		return ""
	}
	key := variable[len(prefix):]
	if strings.HasPrefix(key, "//") {
		return key
	}
	return strings.ToLower(key[:1] + strings.ReplaceAll(key[1:], "_", "-"))
}

// followed returns the settings that bear on which code runs, with their variables expanded.
// Those that the user did not write get none of the user's variables, which they could send anywhere.
func (s Settings) followed(job *kind.Job, untrusted bool) (Settings, error) {
	followed := Settings{}
	for _, written := range slices.Sorted(maps.Keys(s)) {
		key, value := expand(written, job, untrusted), expand(s[written], job, untrusted)
		// npm would expand what is left from the user's variables.
		isComplete := !strings.Contains(value, "${")
		chooses := registryKey.MatchString(key) || slices.Contains(choosingKeys, key) || key == "prefix"
		switch {
		case value == "":
		case slices.Contains(unfollowedKeys, key) && value != "false",
			key == "node-options" && kind.LoadsCode("NODE_OPTIONS", value),
			untrusted && (key == "proxy" || key == "https-proxy"):
			return nil, kind.OutOfReachf("the npm setting %s may change the code, and SayDo cannot follow it", key).
				WithHint("take it out of the entry or the project's .npmrc, or name the package with --npm")
		case chooses && !isComplete:
			return nil, kind.OutOfReachf("the npm setting %s needs a variable that the server is not given", key).
				WithHint("write its value out, or add the variable to the entry")
		case registryKey.MatchString(key):
			if err := checkRegistry(job, key, value, untrusted); err != nil {
				return nil, err
			}
			followed[key] = value
		case chooses, isComplete && (loginKey.MatchString(key) || !untrusted && slices.Contains(trustKeys, key)):
			followed[key] = value
		}
	}
	if file := followed["cafile"]; file != "" {
		followed["cafile"] = job.Layout.Abs(file)
	}
	return followed, nil
}

func expand(text string, job *kind.Job, untrusted bool) string {
	return variableUse.ReplaceAllStringFunc(text, func(use string) string {
		m := variableUse.FindStringSubmatch(use)
		value, known := job.Env[m[1]]
		if !known && !untrusted {
			value, known = os.LookupEnv(m[1])
		}
		if known || m[2] == "?" {
			return value
		}
		return use
	})
}

// checkRegistry refuses what npm would pass over with a warning, and marks the address private.
func checkRegistry(job *kind.Job, key, address string, untrusted bool) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return problem.Inputf("the npm setting %s is not the address of a registry", key).
			WithHint("write it in full, beginning with https://")
	}
	if untrusted && u.Scheme == "http" && wouldExposeLogin(readNPMRC(userFile(job)), u.Host) {
		return kind.OutOfReachf("the npm setting %s would send your login for that registry unencrypted", key).
			WithHint("begin its address with https://")
	}
	job.Private.AddValue(key, address, "<registry>")
	return nil
}

// wouldExposeLogin reports whether the user has a login for a host that they do not reach by http themselves.
func wouldExposeLogin(own Settings, hostPort string) (hasLogin bool) {
	hostPort = strings.ToLower(strings.TrimSuffix(hostPort, ":80"))
	for key, value := range own {
		if strings.HasPrefix(place(value)+"/", "http://"+hostPort+"/") {
			return false
		}
		hasLogin = hasLogin || strings.HasPrefix(key, "//"+hostPort+"/") || strings.HasPrefix(key, "//"+hostPort+":_")
	}
	return hasLogin
}

// identity returns text that differs between settings which may install different code. It holds no login.
func (s Settings) identity() (parts []string) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if registryKey.MatchString(key) {
			parts = append(parts, key, place(s[key]))
		} else if slices.Contains(choosingKeys, key) {
			parts = append(parts, key, s[key])
		}
	}
	return parts
}

// hideRivals returns the variables that keep SayDo's own environment from outranking the settings.
func (s Settings) hideRivals() (env []string) {
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if s[settingName(name, "npm_config_")] != "" {
			env = append(env, name+"=")
		}
	}
	return env
}
