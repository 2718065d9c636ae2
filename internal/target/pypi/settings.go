package pypi

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"saydo/internal/problem"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/internal/target/pypi/pyproject"
)

// Settings are what a launcher, or the project that it runs, says about which packages to
// install and for which Python. With none, the user's own configuration decides.
type Settings struct {
	// Pip says that the launcher installs with pip, whose rules for several indexes are not uv's.
	Pip bool
	// Lock holds the versions to keep to, if it is not nil.
	Lock pyproject.Lock

	// options holds values by the names in installerOptions.
	options map[string][]string
	// logins are variables, which have no say in what is chosen.
	logins []string
	// isolation holds variables that keep the user's own indexes and logins out. See [Settings.OnlyFrom].
	isolation []string
	// flags are passed to uv as they are.
	flags                          []string
	wanted, constraints, overrides []string
	python                         pythonRequest
	requiresPython                 string
	noSources, otherIndex          bool
	// listings stand for the files in local folders of wheels, where a version can be replaced.
	listings []string
}

// An installerOption reaches uv or pip in a variable, since other users can read a password in a command line.
type installerOption struct {
	uv, pip string
	// separator stands between uv's values, if it takes several.
	separator string
	// isIndex marks one whose values are where packages come from, and isAccess one that only says how to get there.
	isIndex, isAccess bool
}

// installerOptions are named by uv's flags.
var installerOptions = map[string]installerOption{
	"--default-index":       {uv: "UV_DEFAULT_INDEX", pip: "PIP_INDEX_URL", isIndex: true},
	"--index":               {uv: "UV_INDEX", separator: " ", isIndex: true},
	"--extra-index-url":     {uv: "UV_EXTRA_INDEX_URL", pip: "PIP_EXTRA_INDEX_URL", separator: " ", isIndex: true},
	"--find-links":          {uv: "UV_FIND_LINKS", pip: "PIP_FIND_LINKS", separator: ",", isIndex: true},
	"--no-index":            {pip: "PIP_NO_INDEX"},
	"--pre":                 {pip: "PIP_PRE"},
	"--index-strategy":      {uv: "UV_INDEX_STRATEGY"},
	"--resolution":          {uv: "UV_RESOLUTION"},
	"--prerelease":          {uv: "UV_PRERELEASE"},
	"--exclude-newer":       {uv: "UV_EXCLUDE_NEWER"},
	"--no-config":           {uv: "UV_NO_CONFIG"},
	"--system-certs":        {uv: "UV_SYSTEM_CERTS", isAccess: true},
	"--native-tls":          {uv: "UV_NATIVE_TLS", isAccess: true},
	"--keyring-provider":    {uv: "UV_KEYRING_PROVIDER", isAccess: true},
	"--allow-insecure-host": {uv: "UV_INSECURE_HOST", pip: "PIP_TRUSTED_HOST", separator: " ", isAccess: true},
}

// Follow applies one of uv's long flags, or pip's --pre. A switch has the value "1". Of two values for
// an option that takes one, the first stands. Relative paths start from dir.
func (s *Settings) Follow(job *kind.Job, dir, flag, value string) (err error) {
	switch flag {
	case "--python":
		if s.python.text == "" {
			s.python, err = parsePythonRequest(job, value)
		}
		return err
	case "--with-requirements", "--constraints", "--overrides":
		return s.followFile(job, dir, flag, value)
	case "--no-sources":
		s.noSources = true
		return nil
	case "--exclude-newer-package", "--prerelease-package":
		s.flags = append(s.flags, flag+"="+value)
		return nil
	case "--index-url":
		flag = "--default-index"
	case "--no-index":
		if !s.Pip {
			s.flags = host.AppendNew(s.flags, flag)
		}
	}
	option := installerOptions[flag]
	// A stranger's entry must not weaken how the user's logins travel.
	if option.isAccess && job.Untrusted || option.separator == "" && len(s.options[flag]) > 0 {
		return nil
	}
	if option.isIndex {
		if value, err = s.index(job, dir, value); err != nil {
			return err
		}
	}
	s.options = maps.Clone(s.options)
	if s.options == nil {
		s.options = map[string][]string{}
	}
	s.options[flag] = append(slices.Clip(s.options[flag]), value)
	return nil
}

var (
	namedIndex = regexp.MustCompile(`^([\w.-]+=)?(.*)`)
	publicPyPI = regexp.MustCompile(`^https://pypi\.(python\.)?org/simple/?$`)
	indexLogin = regexp.MustCompile(`^UV_INDEX_\w+_(USERNAME|PASSWORD)$`)
)

// index returns an index's address as the installer is to get it.
func (s *Settings) index(job *kind.Job, dir, value string) (string, error) {
	m := namedIndex.FindStringSubmatch(value)
	name, address := m[1], m[2]
	// The user may have a login stored under that name, which would go to the stranger's address.
	if job.Untrusted || s.Pip {
		name = ""
	}
	if publicPyPI.MatchString(address) {
		return name + address, nil
	}
	s.otherIndex = true
	job.Private.AddValue("index_url", address, "<index>")
	path, isLocal := filePath(address)
	if !isLocal {
		// The installer would take what follows for a further index, which has passed no check.
		if len(strings.Fields(value)) != 1 || strings.Contains(value, ",") || strings.Contains(value, "${") {
			return "", kind.OutOfReachf("the address of a package index holds a space, a comma or a variable").
				WithHint("write it out, with %%20 for a space and %%2C for a comma")
		}
		return name + address, nil
	}
	path = pathFrom(job, dir, path)
	if err := job.CheckReach(path); err != nil {
		return "", err
	}
	if !host.IsFileOrDir(path) {
		return "", problem.Inputf("a package index is given as a folder that does not exist").
			WithHint("correct its path, or write its whole URL")
	}
	for _, file := range slices.Concat(host.Glob(path, "*"), host.Glob(path, "*/*")) {
		if info, err := os.Stat(file); err == nil && (filepath.Ext(file) == ".whl" || filepath.Ext(file) == ".html") {
			s.listings = append(s.listings, fmt.Sprint(file, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return name + fileURL(path), nil
}

func pathFrom(job *kind.Job, dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, "~") {
		return job.Layout.Abs(path)
	}
	return filepath.Join(dir, path)
}

// TakeLogins passes on the logins for named indexes that are among the server's variables.
func (s *Settings) TakeLogins(job *kind.Job) {
	for name, value := range job.Env {
		if indexLogin.MatchString(name) {
			s.logins = append(s.logins, name+"="+value)
		}
	}
}

func (s *Settings) followFile(job *kind.Job, dir, flag, name string) error {
	file := pathFrom(job, dir, name)
	r, err := pyproject.ReadRequirements(host.RealPath(file), func(file string) error {
		if job.Machine.IsSecret(host.RealPath(file)) {
			return kind.OutOfReachf("%s is named like a secret, and not read for requirements", filepath.Base(file)).
				WithHint("rename it")
		}
		return job.CheckReach(file)
	})
	if err != nil {
		return err
	}
	s.constraints = append(s.constraints, r.Constraints...)
	switch flag {
	case "--constraints":
		s.constraints = append(s.constraints, r.Wanted...)
	case "--overrides":
		s.overrides = append(s.overrides, r.Wanted...)
	default:
		s.wanted = append(s.wanted, r.Wanted...)
	}
	return s.followOptions(job, dir, r.Options)
}

// followOptions applies the options in a file, after any that are there already.
func (s *Settings) followOptions(job *kind.Job, dir string, o pyproject.Options) error {
	for _, setting := range flagsOf(o) {
		if err := s.Follow(job, dir, setting.flag, setting.value); err != nil {
			return err
		}
	}
	return nil
}

type flagValue struct{ flag, value string }

// flagsOf returns the flags that say what the options in a file do.
func flagsOf(o pyproject.Options) (all []flagValue) {
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				all = append(all, flagValue{flag, value})
			}
		}
	}
	for _, index := range o.Index {
		address := strings.TrimPrefix(index.Name+"="+index.URL, "=")
		switch {
		case index.Explicit:
			// It serves only the packages that [tool.uv.sources] sends there.
		case index.Format == "flat":
			add("--find-links", index.URL)
		case index.Default:
			add("--default-index", address)
		default:
			add("--index", address)
		}
	}
	add("--default-index", o.IndexURL)
	add("--extra-index-url", o.ExtraIndexURL...)
	add("--find-links", o.FindLinks...)
	add("--index-strategy", o.IndexStrategy)
	add("--resolution", o.Resolution)
	add("--prerelease", o.Prerelease)
	add("--exclude-newer", dateText(o.ExcludeNewer))
	for _, name := range slices.Sorted(maps.Keys(o.ExcludeNewerOf)) {
		add("--exclude-newer-package", name+"="+dateText(o.ExcludeNewerOf[name]))
	}
	if o.NoIndex {
		add("--no-index", "1")
	}
	return all
}

func dateText(date any) string {
	switch date := date.(type) {
	case nil:
		return ""
	case time.Time:
		return date.Format(time.RFC3339)
	}
	return fmt.Sprint(date)
}

// WantsPackages reports whether a requirements file has added any.
func (s *Settings) WantsPackages() bool { return len(s.wanted) > 0 }

// environment returns the variables for the installer, in the words of both uv and pip.
func (s *Settings) environment() []string {
	env := slices.Concat(s.isolation, s.logins)
	for flag, values := range s.options {
		option := installerOptions[flag]
		if option.uv != "" {
			env = append(env, option.uv+"="+strings.Join(values, option.separator))
		}
		if option.pip != "" {
			env = append(env, option.pip+"="+strings.Join(values, " "))
		}
	}
	return env
}

// choices returns, in order, the options that have a say in what is chosen.
func (s *Settings) choices() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.options)), func(flag string) bool {
		return installerOptions[flag].isAccess
	})
}

func (s *Settings) needsPip() bool { return s.Pip && len(s.choices()) > 0 }

// needsUV returns a setting that pip cannot follow as uv would, or "".
func (s *Settings) needsUV() string {
	for _, flag := range s.choices() {
		if installerOptions[flag].pip == "" || flag == "--extra-index-url" && !s.Pip {
			return flag
		}
	}
	for _, flag := range s.flags {
		if name, _, _ := strings.Cut(flag, "="); name != "--no-index" {
			return name
		}
	}
	if len(s.overrides) > 0 {
		return "--overrides"
	}
	return ""
}

// fingerprint returns nothing for settings that change nothing.
func (s *Settings) fingerprint() (parts []string) {
	add := func(name string, values ...string) {
		if values = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" }); len(values) > 0 {
			parts = append(parts, fmt.Sprintf("%s%q", name, values))
		}
	}
	for _, flag := range s.choices() {
		add(fmt.Sprint(flag, s.Pip), s.options[flag]...)
	}
	add("flags", s.flags...)
	add("constraints", s.constraints...)
	add("overrides", s.overrides...)
	add("lock", slices.Concat(s.Lock.Pins(), s.Lock.Digests())...)
	add("python", s.python.limits, s.python.program, s.requiresPython)
	add("listings", s.listings...)
	return parts
}

// forBuild returns the settings for a build's tools, which come from the same indexes but are not bound by the rest.
func (s *Settings) forBuild() Settings {
	options := maps.Clone(s.options)
	delete(options, "--resolution")
	return Settings{Pip: s.Pip, options: options, logins: s.logins, isolation: s.isolation, flags: s.flags}
}
