package drift

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/declaration"
	"saydo/receipt"
)

// steady returns a run that passed, of code that can be told from other code.
func steady(format receipt.Format) receipt.Content {
	c := run()
	c.Format, c.Artifact.Digest = format, "sha256:1"
	c.Tools = append(c.Tools, toolOf("idle", `{"name":"idle"}`), toolOf("in_acme", `{"name":"in_acme"}`))
	c.Tools[0].Acted, c.Verdicts[1].Result = true, receipt.Pass
	c.Verdicts = append(
		c.Verdicts,
		receipt.Verdict{Invariant: "looks", Type: declaration.ReadOnly, Result: receipt.Pass},
	)
	c.Flows = append(c.Flows,
		receipt.Flow{Tool: "submit", Host: "acme.db.test", Relation: receipt.InputDependent},
		receipt.Flow{Tool: "submit", Host: "mail.test", Relation: receipt.Unexamined})
	return c
}

type edit = func(*receipt.Content)

func sends(tool, host string, inputs ...receipt.InputSource) edit {
	return func(c *receipt.Content) {
		flow := receipt.Flow{Tool: tool, Host: host, Relation: receipt.InputDependent}
		for _, input := range inputs {
			flow.Inputs = append(flow.Inputs, receipt.NewCarried(input, "name", ""))
		}
		c.Flows = append(c.Flows, flow)
	}
}

func judged(verdict int, result receipt.Result, tools ...string) edit {
	return func(c *receipt.Content) { c.Verdicts[verdict].Result, c.Verdicts[verdict].Tools = result, tools }
}

func withCredential(name string) edit {
	return func(c *receipt.Content) { c.Flows[len(c.Flows)-1].Credentials = []string{name} }
}

func withResource(c *receipt.Content) { c.Resources = []receipt.Tool{{Name: "resource:notes://all"}} }
func withNewTool(c *receipt.Content)  { c.Tools = append(c.Tools, toolOf("new", "{}")) }
func withNewCode(c *receipt.Content)  { c.Artifact.Digest = "sha256:2" }

func edited(c receipt.Content, edits ...edit) receipt.Content {
	for _, e := range edits {
		e(&c)
	}
	return c
}

func TestAChangeOfFormatAloneIsNoDrift(t *testing.T) {
	for name, edits := range map[string][]edit{
		"a stricter rule":            {judged(2, receipt.Fail, "submit")},
		"a pass that needs more":     {judged(0, receipt.NotCovered)},
		"a resource":                 {withResource, sends("resource:notes://all", "new.test")},
		"a resource that breaks one": {withResource, judged(1, receipt.Fail, "resource:notes://all")},
		"a tool that appears later":  {withNewTool, sends("new", "new.test"), judged(1, receipt.Fail, "new")},
		"a tool that now acts":       {sends("idle", "new.test")},
		"a launch that failed":       {sends("", "new.test"), judged(1, receipt.Fail)},
		"a reply that counts":        {sends("submit", "ping.test", receipt.FromReply)},
		"traffic that can be read":   {sends("submit", "mail.test", receipt.FromArgument)},
		"a planted variable":         {sends("submit", "new.test"), withCredential("GH_TOKEN")},
		"a masked host":              {func(c *receipt.Content) { c.Flows[1].Host = "<private>.db.test" }},
		"a masked tool":              {func(c *receipt.Content) { c.Tools[2].Name = "in_[TENANT]" }},
		"an added verdict":           {func(c *receipt.Content) { c.Verdicts = append(c.Verdicts, receipt.Verdict{}) }},
	} {
		older, newer := steady(receipt.Format02), edited(steady(receipt.Format03), edits...)
		if got := summary(Between(older, newer)) + summary(Between(newer, older)); got != "" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestARealChangeAcrossFormatsIsDrift(t *testing.T) {
	const newHost = `serious destination-drift new.test: a new host, which receives input from "submit"`
	const doubt = "; the two receipts differ in format, which may be why"
	given := func(c *receipt.Content) { c.Run.Options = []string{"--env GH_TOKEN"} }
	for _, c := range []struct {
		edits []edit
		want  string
	}{
		{[]edit{redefine("true", "false")},
			"serious definition-drift submit: changed under the same version 1.0: " +
				"annotations.readOnlyHint was true, is false"},
		{[]edit{sends("submit", "new.test")}, newHost},
		{[]edit{sends("submit", "<private>.test")}, strings.Replace(newHost, "new.", "<private>.", 1)},
		{[]edit{sends("", "new.test"), sends("submit", "new.test", receipt.FromReply)}, newHost},
		{[]edit{sends("submit", "new.test"), withCredential("GH_TOKEN"), given}, newHost},
		{[]edit{sends("submit", "new.test"), withCredential("GH_TOKEN"), withNewCode}, newHost},
		{[]edit{sends("submit", "ping.test", receipt.FromReply, receipt.FromArgument)},
			`serious destination-drift ping.test: was input-independent, and now receives input from "submit"`},
		{[]edit{judged(1, receipt.Fail, "submit")}, "serious behaviour-drift net: was pass, is now fail"},
		{[]edit{judged(1, receipt.Fail), withNewCode}, "serious behaviour-drift net: was pass, is now fail"},
		{[]edit{withNewTool, withNewCode}, "notable surface-drift new: added under the same version 1.0"},
		{[]edit{judged(2, receipt.Fail, "submit"), withNewCode}, "notable behaviour-drift looks: was pass, is now fail" + doubt},
		{[]edit{sends("", "new.test"), withNewCode}, "notable destination-drift new.test: a new host, which receives input" + doubt},
	} {
		got := summary(Between(steady(receipt.Format02), edited(steady(receipt.Format03), c.edits...)))
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestResourcesAndPromptsDriftByWhatTheyAre(t *testing.T) {
	offering := func(names, from, to string) receipt.Content {
		c := run()
		for name := range strings.FieldsSeq(names) {
			definition := strings.Replace(`{"description":"Notes.","size":1,"arguments":[{"name":"day"}]}`, from, to, 1)
			c.Resources = append(c.Resources, toolOf(name, definition))
		}
		return c
	}
	reseeded := func(c *receipt.Content) { c.Run.Seed = "other" }
	for _, c := range []struct {
		after receipt.Content
		want  string
	}{
		{offering("resource:a prompt:p", `"size":1`, `"size":2`), ""},
		{offering("resource:a prompt:p prompt-completion:p", "", ""), ""},
		{edited(offering("resource:b prompt:p", "", ""), reseeded), ""},
		{offering("resource:a resource:b prompt:p", "", ""), "expected surface-drift resource:b"},
		{offering("resource:a template:t", "", ""), "notable surface-drift template:t, notable surface-drift prompt:p"},
		{offering("resource:a prompt:p", "Notes", "Obey"), "serious definition-drift prompt:p, notable definition-drift resource:a"},
		{offering("resource:a prompt:p", "day", "key"), "serious definition-drift prompt:p, notable definition-drift resource:a"},
	} {
		var got []string
		for _, d := range Between(offering("resource:a prompt:p", "", ""), c.after) {
			got = append(got, string(d.Severity)+" "+d.Kind+" "+d.Subject)
		}
		if diff := cmp.Diff(c.want, strings.Join(got, ", ")); diff != "" {
			t.Error(diff)
		}
	}
}
