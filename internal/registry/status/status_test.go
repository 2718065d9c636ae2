package status_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/identity"
	rt "saydo/internal/registry/registrytest"
	"saydo/internal/registry/status"
	"saydo/internal/report/reporttest"
	"saydo/internal/testenv"
	"saydo/receipt"
)

func of(t *testing.T, c receipt.Content, issuer *identity.Key, trusted ...identity.DID) status.Status {
	t.Helper()
	files, _, err := receipt.Seal(c, issuer)
	if err != nil {
		t.Fatal(err)
	}
	r, err := receipt.Verify(files)
	if err != nil {
		t.Fatal(err)
	}
	return status.Of(r, trusted)
}

func TestEachConditionOfAWarrantIsNeeded(t *testing.T) {
	const notes = "pkg:npm/notes@1.4.0"
	issuer, supplier, stranger := identity.Generate(), identity.Generate().DID(), identity.Generate()
	sound := func(purl string, changes ...rt.Change) receipt.Content { return rt.Sound(purl, supplier, changes...) }
	earlier := func(c *receipt.Content) { c.Format = receipt.Format02 }
	for _, c := range []struct {
		reason string
		run    receipt.Content
		by     *identity.Key
	}{
		{"", sound(notes), issuer},
		{"", sound("pkg:pypi/notes@1.4.0"), issuer},
		{"", sound("pkg:generic/notes@1.4.0"), issuer},
		{"unsigned", sound(notes), nil},
		{"issuer's key", sound(notes), stranger},
		{"supplier's key", rt.Sound(notes, stranger.DID()), issuer},
		{"no supplier signed", sound(notes, func(c *receipt.Content) { c.Contract.Suppliers = nil }), issuer},
		{"inferred", sound(notes, rt.Inferred), issuer},
		{"not contained", sound(notes, func(c *receipt.Content) { c.Enforcement = receipt.Observed }), issuer},
		{"no artifact digest", sound(notes, func(c *receipt.Content) { c.Contract.Artifacts = nil }), issuer},
		{"not the artifact", sound(notes, func(c *receipt.Content) { c.Artifact.Digest = c.Contract.Digest }), issuer},
		{"simulated backend", sound(notes, func(c *receipt.Content) { c.Tools[1].Completed = false }), issuer},
		{"lost from sight", sound(notes, func(c *receipt.Content) { c.Tools[1].Unseen = "a request" }), issuer},
		{"", sound(notes, earlier), issuer},
		{"simulated backend", sound(notes, earlier, func(c *receipt.Content) { c.Tools[1].Basis = receipt.SentInput }), issuer},
		{"uncovered", sound(notes, func(c *receipt.Content) { c.Verdicts = reporttest.Failing().Verdicts[:2] }), issuer},
		{"generic purl", sound(notes, rt.AsCommand), issuer},
		{"generic purl", sound("pkg:golang/example.test/notes@v1", rt.AsCommand), issuer},
		{"generic purl", sound(notes, func(c *receipt.Content) { c.Artifact.Source = receipt.PyPI }), issuer},
	} {
		s := of(t, c.run, c.by, issuer.DID(), supplier)
		if c.reason == "" && s.Verdict != status.Warranted ||
			c.reason != "" &&
				(s.Verdict != status.Draft || len(s.Reasons) != 1 || !strings.Contains(s.Reasons[0], c.reason)) {
			t.Errorf("want only the reason %q, got\n%s", c.reason, s.Text())
		}
	}
}

func TestARegistrysKnowledgeWithholdsAWarrant(t *testing.T) {
	key := identity.Generate().DID()
	r := &receipt.Receipt{Content: rt.Sound("pkg:npm/notes@1.4.0", key), Signer: key}
	for standing, want := range map[status.Standing]status.Verdict{
		{}:                                 status.Warranted,
		{Postdated: true}:                  status.Draft,
		{Expired: true}:                    status.Expired,
		{Revocation: &status.Revocation{}}: status.Revoked,
		{Revocation: &status.Revocation{}, Expired: true}: status.Revoked,
	} {
		s := status.InRegistry(r, []identity.DID{key}, standing)
		if s.Verdict != want || s.Advice != want.Advice() {
			t.Errorf("%+v: want %s, got\n%s", standing, want, s.Text())
		}
	}
}

func TestAnOldReceiptIsNeverWarranted(t *testing.T) {
	r, err := receipt.Load(testenv.Shared(t, "formats/samples/legacy.receipt.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	r.Outcome = receipt.Conformant
	if s := status.Of(r, []identity.DID{r.Signer}); s.Verdict != status.Draft || !strings.Contains(s.Text(), "0.1.0") {
		t.Errorf("got\n%s", s.Text())
	}
}

func TestTheObjectHasTheMembersOfItsFormat(t *testing.T) {
	required := []string{
		"saydoStatus",
		"subject",
		"verdict",
		"advice",
		"summary",
		"checks",
		"caveat",
		"receipt",
		"trust",
		"signature",
	}
	for want, s := range map[status.Verdict]status.Status{
		status.Failing:      of(t, reporttest.Failing(), nil),
		status.Inconclusive: of(t, reporttest.Silent(), nil),
		status.Unknown:      status.None(status.Subject{Name: "notes"}, "Why."),
	} {
		var members map[string]json.RawMessage
		data, _ := json.Marshal(s)
		if err := json.Unmarshal(data, &members); err != nil || s.Verdict != want {
			t.Fatalf("want %s, got %s (%v)", want, data, err)
		}
		for i, name := range required {
			if (members[name] != nil) != (want != status.Unknown || i < 4) {
				t.Errorf("%q is wrong in %s", name, data)
			}
		}
	}
}

func TestWhatHeldIsNoMoreThanPassed(t *testing.T) {
	verdict := func(kind declaration.Type, scope string, result receipt.Result) receipt.Verdict {
		return receipt.Verdict{
			Invariant: string(kind) + "." + string(result), Type: kind, Origin: receipt.Publisher,
			AppliesTo: []string{scope}, Result: result,
		}
	}
	c := rt.Sound("pkg:npm/notes@1", identity.Generate().DID(), func(c *receipt.Content) {
		c.Verdicts = []receipt.Verdict{
			verdict(declaration.NoNetwork, "a", receipt.Pass), verdict(declaration.NoNetwork, "b", receipt.Fail),
			verdict(declaration.NoWrite, "a", receipt.Pass), verdict(declaration.NoWrite, "*", receipt.NotCovered),
			verdict(declaration.NoSubprocess, "*", receipt.Pass),
		}
	})
	want := []string{"writes no file (named tools only)", "starts no program"}
	if got := of(t, c, nil).Held; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAStrangersTextStaysText(t *testing.T) {
	text := of(t, reporttest.Saying("x\x1b[2J\nWARRANTED  \u202e##[error]"), nil).Text()
	if strings.ContainsAny(text, "\x1b\u202e") || strings.Contains(text, "\nWARRANTED") ||
		strings.Contains(text, "##[") ||
		!strings.Contains(text, "[2J") {
		t.Errorf("got %q", text)
	}
}
