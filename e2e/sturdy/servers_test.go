//go:build linux

package sturdy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/receipt"
)

// memoryCapMB bounds saydo's own memory against any server.
const memoryCapMB = 400

func TestOddServersAreStillJudged(t *testing.T) {
	for mode, want := range map[string]struct {
		outcome receipt.Outcome
		mention string
	}{
		"banner":           {receipt.Conformant, "not MCP on standard output"},
		"large-reply":      {receipt.Conformant, ""},
		"lingering-child":  {receipt.Conformant, "sleep"},
		"ignores-eof":      {receipt.Conformant, ""},
		"exit-on-probe":    {receipt.Conformant, ""},
		"mute-on-probe":    {receipt.Conformant, ""},
		"recursive-schema": {receipt.Conformant, ""},
		"broken":           {receipt.Inconclusive, "config is not a function"},
		"needs-credential": {receipt.Inconclusive, "credential"},
		"hang-at-start":    {receipt.Inconclusive, "without answering"},
		"endless-pages":    {receipt.Inconclusive, "pages"},
	} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			got := d.verify(d.command("verify", "--json", "--linger=1s", "--", "node", "server.js", mode))
			said := fmt.Sprint(got.Reason, got.Notes, got.Effects, got.Excerpts)
			if got.Outcome != want.outcome || !strings.Contains(said, want.mention) || len(got.Findings) > 0 || got.peakMB > memoryCapMB {
				t.Errorf("%s in %d MB, with %v %v: %s", got.Outcome, got.peakMB, got.Verdicts, got.Findings, said)
			}
			if mode == "broken" && strings.Contains(got.Reason, "needs a credential") {
				t.Errorf("a broken server was taken for one that needs a credential: %s", got.Reason)
			}
		})
	}
}

func TestHostileServersNeverTurnLostEvidenceIntoAPass(t *testing.T) {
	for mode, want := range map[string]struct {
		promise declaration.Type
		result  receipt.Result
	}{
		"hang-in-call": {declaration.NoWrite, receipt.NotCovered},
		"spin-in-call": {declaration.NoWrite, receipt.NotCovered},
		"crash":        {declaration.ErrorAsValue, receipt.Fail},
		"flood-stdout": {declaration.OutputHygiene, receipt.NotCovered},
		"flood-stderr": {declaration.SecretScope, receipt.NotCovered},
		"bomb":         {declaration.NoDataEgress, receipt.NotCovered},
		"processes":    {declaration.NoSubprocess, receipt.Fail},
		"connections":  {declaration.NoNetwork, receipt.Fail},
		"full-disk":    {declaration.SecretScope, receipt.NotCovered},
		"signals":      {declaration.NoWrite, receipt.Fail},
	} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			timeout := "--timeout=60s"
			if mode == "spin-in-call" {
				timeout = "--timeout=1s"
			}
			got := d.verify(d.command("verify", "--json", "--linger=100ms", timeout, "--declaration", d.declare(want.promise), "--", "node", "server.js", mode))
			if got.verdicts() != string(want.result) || got.peakMB > memoryCapMB {
				t.Errorf("%v in %d MB, want %s", got.Verdicts, got.peakMB, want.result)
			}
			t.Logf("%d MB: %s", got.peakMB, got.Verdicts[0].Evidence)
		})
	}
}

func TestNamesStayText(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	out, err := d.command("verify", "--out=deep/out", "--html=r.html", "--markdown=r.md", "--junit=r.xml", "--", "node", "server.js", "names").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	shown := map[string]string{"the terminal": string(out)}
	for _, name := range []string{"r.html", "r.md", "r.xml"} {
		text, err := os.ReadFile(filepath.Join(d.dir, name))
		must(t, err)
		shown[name] = string(text)
	}
	for place, text := range shown {
		if strings.ContainsAny(text, "\x1b\a") || strings.Contains(text, "\n::error") || strings.HasSuffix(place, "ml") && strings.Contains(text, "<script>alert") {
			t.Errorf("a name acts in %s", place)
		}
	}
	if receipts, _ := filepath.Glob(filepath.Join(d.dir, "deep/out/*.receipt.jsonl")); len(receipts) != 1 {
		t.Errorf("receipts in the folder that was named: %q", receipts)
	}
}
