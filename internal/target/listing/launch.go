package listing

import (
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A Launch is how a listing says to install and start a package.
type Launch struct {
	// Registry is the address of the registry that has the package, or "" for the user's own.
	Registry string `json:"registry,omitempty"`
	// Runtime holds the arguments of npx or uvx, and Args those of the server.
	Runtime []string          `json:"runtime,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	// Needs names the variables that a user would have to give, for which values are invented.
	Needs []string `json:"needs,omitempty"`
	// Blanks does the same for values that go into Args and Env, where each is written {NAME}.
	Blanks []string `json:"blanks,omitempty"`
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	// plainAddress leaves out a login, a query, and all that an installer would expand or take for a list.
	plainAddress = regexp.MustCompile(`^(?i:https?)://[\w.:\[\]-]+(/[\w.~%+@:/-]*)?$`)

	publicHosts = []string{"registry.npmjs.org", "registry.yarnpkg.com", "pypi.org", "pypi.python.org"}
)

// Check returns what is wrong with a launch, as the end of a sentence. It quotes nothing.
func (l Launch) Check() error {
	if l.Registry != "" && !isAddress(l.Registry) {
		return errors.New("has a registry that is not a plain http or https address")
	}
	for _, name := range slices.AppendSeq(slices.Clone(l.Needs), maps.Keys(l.Env)) {
		if !variableName.MatchString(name) {
			return errors.New("has a variable whose name is not valid")
		}
	}
	for _, text := range slices.AppendSeq(slices.Concat(l.Runtime, l.Args), maps.Values(l.Env)) {
		if strings.ContainsRune(text, 0) {
			return errors.New("has a null character in a value")
		}
	}
	return nil
}

func isAddress(text string) bool {
	_, err := url.Parse(text)
	return err == nil && plainAddress.MatchString(text)
}

// OtherRegistry returns an address in one spelling, or "" for a public registry, which the user's mirror stands for.
func OtherRegistry(address string) string {
	address = strings.TrimRight(strings.TrimSpace(address), "/")
	u, err := url.Parse(address)
	if err == nil && isAddress(address) && slices.Contains(publicHosts, strings.ToLower(u.Host)) {
		return ""
	}
	return address
}
