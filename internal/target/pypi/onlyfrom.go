package pypi

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/limits"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
)

// OnlyFrom makes a registry that a stranger names the only one. The user's further indexes would otherwise outrank
// it, or supply what it lacks. Its index is at /simple, as PyPI's is.
func (s *Settings) OnlyFrom(job *kind.Job, address string) error {
	if !strings.HasSuffix(address, "simple") {
		address += "/simple"
	}
	s.isolation = []string{
		"UV_NO_CONFIG=1", "UV_INDEX=", "UV_INDEX_URL=", "UV_EXTRA_INDEX_URL=", "UV_FIND_LINKS=",
		"PIP_CONFIG_FILE=" + os.DevNull, "PIP_EXTRA_INDEX_URL=", "PIP_FIND_LINKS=",
	}
	// A stored login is found by its host alone, and would travel unencrypted.
	unencrypted := !strings.HasPrefix(strings.ToLower(address), "https:")
	if unencrypted {
		s.isolation = append(s.isolation, "UV_KEYRING_PROVIDER=disabled", "PIP_KEYRING_PROVIDER=disabled")
	}
	if unencrypted || hasLoginForAnyHost(job.Machine) {
		s.isolation = append(s.isolation, "NETRC="+os.DevNull)
	}
	return s.Follow(job, "", "--default-index", address+"/")
}

// OwnIndexes returns the addresses of the indexes in the user's variables.
func OwnIndexes() (addresses []string) {
	const names = "UV_DEFAULT_INDEX UV_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL PIP_INDEX_URL PIP_EXTRA_INDEX_URL"
	for name := range strings.FieldsSeq(names) {
		addresses = append(addresses, strings.Fields(os.Getenv(name))...)
	}
	return addresses
}

// hasLoginForAnyHost reports whether the user's .netrc has a default entry, which both installers send to any index.
func hasLoginForAnyHost(m *host.Machine) bool {
	for _, home := range m.Homes {
		for _, name := range []string{".netrc", "_netrc"} {
			file := host.RealPath(cmp.Or(os.Getenv("NETRC"), filepath.Join(home, name)))
			if slices.Contains(strings.Fields(string(host.ReadStart(file, limits.DocBytes))), "default") {
				return true
			}
		}
	}
	return false
}
