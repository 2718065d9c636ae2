package action

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"saydo/declaration"
	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/policy"
	"saydo/internal/problem"
	"saydo/internal/registry/remote"
	"saydo/internal/target"
	"saydo/receipt"
)

// inputPrefix starts the variables in which action.yml passes its inputs.
const inputPrefix = "SAYDO_INPUT_"

// inputs are the action's inputs, checked and loaded.
type inputs struct {
	target      target.Spec
	declaration *declaration.Document
	live        []string
	previous    *receipt.Receipt
	key         *identity.Key
	policy      *policy.Policy

	sandbox, requireCoverage, failOnDrift, upload bool

	declarationPath  string
	registry, logKey string
	// ignored names the targets that another outranked.
	ignored []string
}

// takeInputs moves the inputs out of the environment, and drops the runner's
// own tokens from it, so that no package manager or server can inherit either.
func takeInputs() map[string]string {
	given := map[string]string{}
	for _, setting := range os.Environ() {
		name, value, _ := strings.Cut(setting, "=")
		if input, ok := strings.CutPrefix(name, inputPrefix); ok {
			given[strings.ReplaceAll(strings.ToLower(input), "_", "-")] = value
		}
		if withheld(name) {
			os.Unsetenv(name)
		}
	}
	return given
}

func withheld(variable string) bool {
	return strings.HasPrefix(variable, inputPrefix) || strings.HasPrefix(variable, "ACTIONS_")
}

func readInputs(given map[string]string) (*inputs, error) {
	in := &inputs{
		sandbox:         true,
		requireCoverage: strings.TrimSpace(given["policy"]) == "", // A policy says which outcomes will do.
		upload:          true,
		declarationPath: strings.TrimSpace(given["declaration"]),
		registry:        strings.TrimSpace(given["registry"]),
		logKey:          strings.TrimSpace(given["log-key"]),
	}
	for _, read := range []func(map[string]string) error{
		// The key comes before any input that an error could quote.
		in.readSwitches, in.readKey, in.readTarget, in.readEnv, in.readFiles,
	} {
		if err := read(given); err != nil {
			return nil, err
		}
	}
	in.live = strings.FieldsFunc(given["live"], func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	return in, nil
}

func (in *inputs) readSwitches(given map[string]string) error {
	for name, on := range map[string]*bool{
		"sandbox":          &in.sandbox,
		"require-coverage": &in.requireCoverage,
		"fail-on-drift":    &in.failOnDrift,
		"upload-receipt":   &in.upload,
	} {
		switch value := strings.ToLower(strings.TrimSpace(given[name])); value {
		case "":
		case "true", "false":
			*on = value == "true"
		default:
			return problem.Inputf("the input %s is neither true nor false", name).
				WithHint("write `%s: true` or `%[1]s: false`", name)
		}
	}
	return nil
}

func (in *inputs) readKey(given map[string]string) (err error) {
	text := strings.TrimSpace(given["signing-key"])
	if text == "" {
		return nil
	}
	if !in.sandbox {
		return problem.Inputf("a server with no sandbox could read signing-key out of this process").
			WithHint("remove `sandbox: false`, or signing-key")
	}
	in.key, err = identity.Parse([]byte(text))
	if err != nil {
		return problem.Inputf("the input signing-key: %w", err).
			WithHint("give the contents of a file from `saydo keygen`, with no passphrase, through a secret")
	}
	for name, value := range given {
		if name != "signing-key" && in.key.AppearsIn(value) {
			return problem.Inputf("the input %s holds the signing key", name).
				WithHint("give the key as signing-key alone")
		}
	}
	return nil
}

// targetInputs are the inputs that name the server. Each outranks those after it.
var targetInputs = []string{"npm", "pypi", "bundle", "image", "command"}

func (in *inputs) readTarget(given map[string]string) (err error) {
	blank := func(name string) bool { return strings.TrimSpace(given[name]) == "" }
	named := slices.DeleteFunc(slices.Clone(targetInputs), blank)
	if len(named) == 0 {
		return problem.Inputf("no server was named").
			WithHint("give one of the inputs %s", strings.Join(targetInputs, ", "))
	}
	in.ignored = named[1:]
	switch value := strings.TrimSpace(given[named[0]]); named[0] {
	case "npm":
		in.target.NPM, err = builtArchive(value)
	case "pypi":
		in.target.PyPI, err = builtArchive(value)
	case "bundle":
		in.target.Bundle, err = builtArchive(value)
	case "image":
		in.target.Image, err = builtArchive(value)
	default:
		in.target.Command, err = target.SplitCommand(value)
	}
	if err != nil {
		return err
	}
	if args := strings.TrimSpace(given["args"]); args != "" {
		in.target.Args, err = target.SplitCommand(args)
		if err != nil {
			return problem.Inputf("the input args: %w", err)
		}
	}
	return nil
}

var archivePattern = regexp.MustCompile(`^[^:@]*\*.*\.(tgz|tar|gz|whl|mcpb|dxt)$`)

// builtArchive returns the one file that a pattern such as dist/*.whl matches, since an
// archive's name holds a version that a workflow does not know. Any other text stays as it is.
func builtArchive(text string) (string, error) {
	if !archivePattern.MatchString(text) {
		return text, nil
	}
	files, _ := filepath.Glob(text) // A malformed pattern matches nothing.
	if len(files) != 1 {
		return "", problem.Inputf("%s matches %d files", text, len(files)).
			WithHint("build the archive in an earlier step, and give a pattern that matches it alone")
	}
	return filepath.Abs(files[0])
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	settingName  = regexp.MustCompile(`^[\w.-]+$`)
)

func (in *inputs) readEnv(given map[string]string) (err error) {
	in.target.Env, err = in.readValues("env", given["env"], variableName)
	if err != nil {
		return err
	}
	in.target.Settings, err = in.readValues("settings", given["settings"], settingName)
	if len(in.target.Settings) > 0 && in.target.Bundle == "" {
		return problem.Inputf("the input settings is for a bundle's manifest").
			WithHint("give another server its settings with env or args")
	}
	return err
}

// readValues reads an input whose lines are NAME or NAME=VALUE. Its errors give
// a line's number and not its text, which may be part of a secret.
func (in *inputs) readValues(input, text string, validName *regexp.Regexp) (values []string, err error) {
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, _, hasValue := strings.Cut(line, "=")
		inherited, isSet := os.LookupEnv(name)
		place := fmt.Sprintf("line %d of the input %s", i+1, input)
		switch {
		case !validName.MatchString(name):
			return nil, problem.Inputf("%s is neither NAME nor NAME=VALUE", place).
				WithHint("set a value of several lines under the step's own env, and give only its NAME here")
		case hasValue:
		case withheld(name), isSet && in.key != nil && in.key.AppearsIn(inherited):
			return nil, problem.Inputf("%s names the signing key or a variable of the runner's", place).
				WithHint("remove it: a server under test gets neither")
		case !isSet:
			return nil, problem.Inputf("%s names a variable that is not set", place).
				WithHint("set it under the step's own env, or write NAME=VALUE")
		}
		values = append(values, line)
	}
	return values, nil
}

func (in *inputs) readFiles(given map[string]string) (err error) {
	if in.declarationPath != "" {
		in.declaration, err = declaration.Load(in.declarationPath)
		if err != nil {
			return err
		}
	}
	if path := strings.TrimSpace(given["policy"]); path != "" {
		in.policy, err = policy.Load(path)
		if err != nil {
			return err
		}
	}
	if path := strings.TrimSpace(given["previous-receipt"]); path != "" {
		if path, err = findReceipt(path); err == nil {
			in.previous, err = receipt.Load(path)
		}
	}
	return err
}

// served returns the registry that the workflow names, or nil. It contacts nobody.
func (in *inputs) served(folders home.Folders) (_ *remote.Log, err error) {
	var key identity.DID
	switch {
	case in.registry == "" && in.logKey != "":
		return nil, problem.Inputf("the input log-key is for a registry's log").WithHint("give registry too")
	case in.registry == "":
		return nil, nil
	case in.logKey != "":
		if key, err = identity.ParseDID(in.logKey); err != nil {
			return nil, problem.Inputf("the input log-key: %w", err).
				WithHint("the registry's operator can print it with `saydo registry audit`")
		}
	}
	return remote.New(folders, in.registry, key)
}

// findReceipt looks inside a folder, since a downloaded artifact's file names hold a version.
func findReceipt(path string) (string, error) {
	var found []string
	err := filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (name == path || strings.HasSuffix(name, receipt.ReceiptSuffix)) {
			found = append(found, name)
		}
		return err
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", problem.Inputf("previous-receipt: %s does not exist", path).
			WithHint("check out or download it first; for a first run, leave the input out")
	case err != nil:
		return "", problem.Inputf("previous-receipt: %w", err)
	case len(found) != 1:
		return "", problem.Inputf("previous-receipt: %s holds %d receipts", path, len(found)).
			WithHint("name one file that ends in %s", receipt.ReceiptSuffix)
	}
	return found[0], nil
}
