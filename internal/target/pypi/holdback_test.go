package pypi

import (
	"context"
	"slices"
	"testing"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/contain"
	"saydo/internal/target/cache"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/receipt"
)

func TestOnlyWhatKeepsAPackageFromStartingIsHeldBack(t *testing.T) {
	const metadata = "Requires-Dist: Proto_Kit[cli]>=1.1.3\nRequires-Dist: pages>=0.13\nRequires-Dist: models (>=2.0)\n" +
		"Requires-Dist: web<3,>=1\nRequires-Dist: loose\nRequires-Dist: absent>=1; extra == 'x'\n"
	e := &cache.Entry{Own: []string{"serve"}, Bins: map[string]string{"serve": "bin/serve", "python": "bin/python"}, Python: "/usr/bin/python3"}
	for name, version := range map[string]string{"proto-kit": "2.0.1", "pages": "1.2", "models": "2.9", "web": "2.0", "loose": "4.1"} {
		e.Artifact.Dependencies = append(e.Artifact.Dependencies, receipt.Dependency{Name: name, Version: version})
	}
	for log, want := range map[string][]string{
		"":                          nil,
		"ValueError: set API_KEY\n": nil,
		"Traceback:\nImportError: cannot import name 'E' from 'proto_kit.errors'\n": {"proto-kit<2"},
		"ModuleNotFoundError: No module named 'loose.old'\n":                        {"loose<4"},
		"  | AttributeError: 'Server' object has no attribute 'list_tools'\n":       {"proto-kit<2", "pages<1"},
	} {
		job := &kind.Job{Machine: &host.Machine{}}
		job.RunScripts = func(context.Context, contain.Program) (*evidence.Run, error) {
			return &evidence.Run{Log: []evidence.Output{{Text: log}}}, nil
		}
		if got, err := holdBack(t.Context(), job, e, t.TempDir(), metadata); err != nil || !slices.Equal(got, want) {
			t.Errorf("after %q: %q, %v; want %q", log, got, err, want)
		}
	}
}
