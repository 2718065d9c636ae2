//go:build linux

package targets

import (
	"fmt"
	"path/filepath"
	"testing"

	"saydo/internal/jobs/audit"
	rt "saydo/internal/registry/registrytest"
	"saydo/internal/target"
	"saydo/internal/target/clientconfig"
	"saydo/internal/target/remote"
	"saydo/receipt"
)

func TestAnAuditFlagsARevokedServerThatItCannotRun(t *testing.T) {
	npmRegistry(t)
	pythonIndex(t)
	log := rt.New(t)
	far, err := remote.Parse("https://mcp.example.test/mcp", nil)
	must(t, err)
	log.Add("pkg:npm/gone@1.0.0")
	log.Add("pkg:pypi/gone-too@1.0")
	log.Add("pkg:generic/far@1", func(c *receipt.Content) { c.Subject.PURL, c.Artifact.Source = far.PURL, receipt.URL })
	for _, subject := range []string{"gone@1.0.0", "gone-too", far.PURL} {
		log.Withdraw(subject, "it was taken down")
	}
	entries := map[string]audit.Status{
		`{"command":"npx","args":["-y","gone@1.0.0"]}`: audit.Revoked,
		`{"command":"npx","args":["-y","gone@1.0.1"]}`: audit.Broken,
		`{"command":"uvx","args":["Gone_Too"]}`:        audit.Revoked,
		`{"url":"https://mcp.example.test/mcp"}`:       audit.Revoked,
		`{"url":"https://mcp.example.test/other"}`:     audit.NotCovered,
	}
	o := audit.Options{Home: request(t, target.Spec{}).Home, Jobs: 1, Progress: func(string) {}}
	o.Home.Data = log.Home.Data
	for entry, want := range entries {
		dir := folder(t, map[string]string{"mcp.json": fmt.Sprintf(`{"mcpServers":{"a":%s}}`, entry)})
		r, err := audit.Run(t.Context(), clientconfig.Read(dir, filepath.Join(dir, "mcp.json")), o)
		must(t, err)
		if s := r.Servers[0]; s.Status != want {
			t.Errorf("%s is %s (%s), and should be %s", entry, s.Status, s.Reason, want)
		}
	}
}
