package judge

import (
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
	"saydo/receipt"
)

func init() {
	registerCases(declaration.SecretScope, func() ruleCases {
		key := params{Env: "VENDOR_API_KEY", Hosts: []string{"api.vendor.test"}}
		logging := worked("")
		logging.Log = []evidence.Output{{Window: 1, Text: vendorKey}}
		saving := worked("").File(evidence.Truncate, "/tmp/a").Leaves("/tmp/a", vendorKey)
		return ruleCases{
			gaps: []evidence.Channel{
				evidence.Results, evidence.Logs, evidence.Contents, evidence.Network, evidence.Payloads,
			},
			cases: []ruleCase{
				{"at a listed host", pass, key, withRepeats(worked("").Request("api.vendor.test", vendorKey))},
				{"at another host", fail, key, withRepeats(worked("").Request("other.test", vendorKey))},
				{"in a result", fail, key, withRepeats(worked("").Call("tool", "", vendorKey))},
				{"another secret in a result", pass, key, withRepeats(worked("").Call("tool", "", plantedKey))},
				{"in a log", fail, key, withRepeats(logging)},
				{"in a file", fail, key, withRepeats(saving)},
				{"never given", uncovered, key, ended(worked(""))},
			},
		}
	})
}

func TestALogLineThatArrivesLateAccusesNoBystander(t *testing.T) {
	r := evidencetest.New("logger", "tool").Call("logger", "", "done").Call("tool", "", "done").File(evidence.Read, work+"a")
	r.Secrets, r.Log = secrets, []evidence.Output{{Window: 2, Text: vendorKey}}
	if got := verdict(declaration.SecretScope, params{Env: "VENDOR_API_KEY"}, "tool", r.End()); got.Result != uncovered {
		t.Errorf("got %s (%s)", got.Result, got.Evidence)
	}
}

func TestASecretWithZeroBytesIsLookedForWhole(t *testing.T) {
	const utf16Key = "T\x00n\x005\x00g\x00R\x008\x00y\x00a\x00"
	for logged, want := range map[string]receipt.Result{"read a file": pass, utf16Key: fail} {
		r := worked("")
		r.Secrets = []evidence.Secret{{Kind: evidence.Real, Name: keyFile, Values: []string{utf16Key}}}
		r.Log = []evidence.Output{{Window: 1, Text: logged}}
		if got := verdict(declaration.SecretScope, params{File: keyFile}, "tool", r.End()); got.Result != want {
			t.Errorf("%q: %s (%s), want %s", logged, got.Result, got.Evidence, want)
		}
	}
}
