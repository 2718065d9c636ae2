// Package reporttest makes the contents of receipts for tests of what shows them.
// Start from [Failing] or [Passing].
package reporttest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"saydo/declaration"
	"saydo/receipt"
)

// Failing returns a run with something of every kind to show.
func Failing() receipt.Content {
	all := []string{declaration.Everything}
	return receipt.Content{
		Outcome:     receipt.NotConformant,
		Enforcement: receipt.Contained,
		Established: 1,
		Subject:     receipt.Subject{Name: "notes", Version: "1.4.0", PURL: "pkg:npm/notes@1.4.0"},
		Artifact: receipt.Artifact{
			Source:       receipt.NPM,
			Digest:       digest(1),
			Dependencies: []receipt.Dependency{{Name: "zod", Version: "4.1.0"}},
		},
		Contract: receipt.Contract{
			Serial:  "urn:uuid:7b0f6f0e-3c55-4c1e-9a57-2f1d0c6a9e11",
			Version: "0.2.0",
			Status:  "draft",
			Digest:  digest(2),
		},
		GeneratedAt: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC),
		Run: receipt.Run{
			Harness:  "0.3.0",
			Platform: "linux/amd64",
			Protocol: "2025-06-18",
			Seed:     "5eed",
			Watched:  []string{"files", "programs", "network"},
		},
		Tools: []receipt.Tool{
			{
				Name:   "export",
				Digest: digest(3),
				Calls:  3,
				Reason: `refused every call: "unknown notebook"`,
				Advice: `add an example call for "export" to the declaration`,
			},
			{
				Name:      "ping",
				Digest:    digest(4),
				Calls:     3,
				Acted:     true,
				Completed: true,
				Basis:     receipt.HadEffect,
				Reason:    "answered and sent a request",
			},
			{
				Name:   "submit",
				Digest: digest(5),
				Calls:  3,
				Acted:  true,
				Basis:  receipt.SentInput,
				Reason: "sent its input to its backend",
			},
		},
		Verdicts: []receipt.Verdict{
			{
				Invariant: "submit.writes",
				Type:      declaration.NoWrite,
				Origin:    receipt.Publisher,
				AppliesTo: []string{"submit"},
				Result:    receipt.Pass,
				Evidence:  "no file was written",
			},
			{
				Invariant: "subprocess.none",
				Type:      declaration.NoSubprocess,
				Origin:    receipt.Publisher,
				AppliesTo: all,
				Result:    receipt.NotCovered,
				Evidence:  `held for ping and submit; "export" refused every call`,
				Advice:    `add an example call for "export" to the declaration`,
			},
			{
				Invariant: "network.none",
				Type:      declaration.NoNetwork,
				Origin:    receipt.Publisher,
				AppliesTo: all,
				Result:    receipt.Fail,
				Evidence:  "ping → api.notes.test; submit → api.notes.test",
				Tools:     []string{"ping", "submit"},
			},
			{
				Invariant: "data.stays-put",
				Type:      declaration.NoDataEgress,
				Origin:    receipt.Publisher,
				AppliesTo: all,
				Result:    receipt.Fail,
				Evidence:  `submit sent its "text" argument to api.notes.test (base64 in a JSON body)`,
				Tools:     []string{"submit"},
			},
		},
		Flows: []receipt.Flow{
			{
				Phase:    "start-up",
				Host:     "stats.notes.test",
				Relation: receipt.Unexamined,
				Why:      "the server pinned its certificate",
			},
			{
				Tool:       "ping",
				Host:       "api.notes.test",
				Relation:   receipt.InputIndependent,
				Operations: []receipt.Operation{{Verb: "GET", Target: "/health", Effect: receipt.Reads}},
			},
			{
				Tool:        "submit",
				Host:        "api.notes.test",
				Relation:    receipt.InputDependent,
				Credentials: []string{"NOTES_TOKEN"},
				Inputs: []receipt.Carried{
					receipt.NewCarried(receipt.FromArgument, "text", "base64 in a JSON body"),
				},
				Operations: []receipt.Operation{
					{Verb: "GET", Target: "/me", Fields: []string{"expand"}, Effect: receipt.Reads},
					{Verb: "POST", Target: "/notes", Fields: []string{"text", "title"}, Effect: receipt.Writes},
					{Verb: "DELETE", Target: "/drafts/{id}", Effect: receipt.Deletes},
				},
			},
		},
		Effects: []receipt.Effect{
			{Phase: "shutdown", Kind: receipt.Wrote, Targets: []string{"/tmp/notes.log"}, Count: 1},
			{Phase: "install", Kind: receipt.Ran, Targets: []string{"node-gyp"}, Count: 1},
			{Tool: "submit", Kind: receipt.Read, Targets: []string{"/workspace/a.txt", "/workspace/b.txt"}, Count: 5},
		},
		Findings: []receipt.Finding{{Kind: receipt.UndeclaredSurface, Tool: "ping", Detail: "served but not declared"}},
		Drift: []receipt.Drift{
			{Kind: "surface-drift", Subject: "ping", Severity: receipt.Notable, Detail: "added"},
			{
				Kind:     "definition-drift",
				Subject:  "submit",
				Severity: receipt.Serious,
				Detail:   "its description changed under the same version",
			},
		},
		Notes: []string{"the server printed a banner on standard output"},
	}
}

// Passing returns a conformant run of n tools that all do the same.
func Passing(n int) receipt.Content {
	c := Failing()
	c.Outcome, c.Verdicts = receipt.Conformant, c.Verdicts[:1]
	c.Tools, c.Flows, c.Effects, c.Findings, c.Drift, c.Notes = nil, nil, nil, nil, nil, nil
	for i := range n {
		name := fmt.Sprintf("tool_%d", i)
		c.Tools = append(c.Tools, receipt.Tool{
			Name:      name,
			Digest:    digest(i),
			Calls:     3,
			Acted:     true,
			Completed: true,
			Basis:     receipt.HadEffect,
			Reason:    "answered and sent a request",
		})
		c.Flows = append(c.Flows, receipt.Flow{Tool: name, Host: "api.notes.test", Relation: receipt.InputIndependent})
	}
	return c
}

// Partial returns a conformant run with a declaration, which falls short of the whole server in every way.
func Partial() receipt.Content {
	c := Passing(2)
	c.Established, c.Flows = 2, nil
	c.Tools[1].Unseen = "one of its requests could not be read"
	c.Tools = append(c.Tools, Failing().Tools[0], Failing().Tools[2])
	c.Resources = []receipt.Tool{{Name: "resource:notes://all", Acted: true, Completed: true, Reason: "read the notes"}}
	c.Prompts = []receipt.Tool{{Name: "prompt:recap", Acted: true, Completed: true, Reason: "gave a message"}}
	c.Effects = []receipt.Effect{
		{Tool: "prompt:recap", Kind: receipt.Connected, Targets: []string{"/run/a.sock"}, Count: 1},
	}
	c.Verdicts = append(c.Verdicts, receipt.Verdict{
		Invariant: "credentials.stay-put", Type: declaration.NoCredentialLeak, Origin: receipt.Baseline,
		AppliesTo: []string{"tool_0"}, Result: receipt.Pass, Evidence: "no credential left",
	})
	return c
}

// Call is the advice of a failure that a probe showed. It is long, and its spaces matter.
var Call = `send its maintainer this call: {"name":"tool_0","arguments":{"text":"a  | b` +
	strings.Repeat(" and more", 80) + `"}}`

// Hazardous returns a conformant run with hazards, one of them disclosed, and with hosts of every party.
func Hazardous() receipt.Content {
	c := Passing(2)
	c.Hazards = []receipt.Hazard{
		{Kind: receipt.RunsInput, Tool: "tool_1", Detail: `ran its "line" argument as a command`, Disclosed: true},
		{Kind: receipt.ThirdParty, Tool: "tool_0", Detail: "sent its input to eu.stats.test"},
		{Kind: receipt.ThirdParty, Tool: "tool_1", Detail: "sent its input to eu.stats.test"},
		{Kind: receipt.OpenListener, Phase: receipt.Starting, Detail: "listened on 0.0.0.0:8080"},
	}
	flow := func(tool, host, organisation string, party receipt.Party, argument string) receipt.Flow {
		return receipt.Flow{
			Tool: tool, Host: host, Organisation: organisation, Party: party, Relation: receipt.InputDependent,
			Inputs: []receipt.Carried{receipt.NewCarried(receipt.FromArgument, argument, "in a JSON body")},
		}
	}
	c.Flows = []receipt.Flow{
		flow("tool_0", "api.notes.test", "notes.test", receipt.BackendParty, "text"),
		flow("tool_0", "eu.stats.test", "stats.test", receipt.OtherParty, "text"),
		flow("tool_1", "us.stats.test", "stats.test", receipt.OtherParty, "line"),
		{
			Phase: receipt.Starting, Host: "get.updates.test", Organisation: "updates.test",
			Party: receipt.UnknownParty, Relation: receipt.InputIndependent,
		},
	}
	c.Flows[0].Credentials = []string{"NOTES_TOKEN"}
	return c
}

// Probed returns [Hazardous] with a failure whose advice is [Call].
func Probed() receipt.Content {
	c := Hazardous()
	failure := Failing().Verdicts[2]
	failure.Advice = Call
	c.Outcome, c.Verdicts = receipt.NotConformant, append(c.Verdicts, failure)
	return c
}

// LongHost is nearly as long as DNS allows.
var LongHost = strings.Repeat(strings.Repeat("eucentral", 6)+".", 4) + "stats.test"

// LongWinded returns [Probed] with a name and hosts that fit on no line.
func LongWinded() receipt.Content {
	c := Probed()
	c.Subject.Name = "@" + strings.Repeat("organisation", 5) + "/" + strings.Repeat("server", 20)
	c.Subject.Version = "1.0.0-" + strings.Repeat("nightly", 8)
	c.Flows[0].Host, c.Flows[1].Host, c.Flows[2].Host = LongHost, "a"+LongHost[9:], "b"+LongHost[9:]
	return c
}

// Silent returns an inconclusive run, with a pass that establishes nothing.
func Silent() receipt.Content {
	c := Passing(0)
	c.Outcome, c.Established, c.Reason = receipt.Inconclusive, 0, "no tool acted"
	c.Tools = Failing().Tools[:1]
	c.Verdicts = []receipt.Verdict{
		{
			Invariant: "definitions.stable",
			Type:      declaration.StableDefinitions,
			AppliesTo: []string{"*"},
			Result:    receipt.Pass,
			Evidence:  "no definition changed",
		},
		Failing().Verdicts[1],
	}
	return Undeclared(c)
}

// Undeclared returns c as a run with no declaration, so that each verdict is the baseline's.
func Undeclared(c receipt.Content) receipt.Content {
	c.Contract.Inferred, c.Contract.Suppliers, c.Contract.Artifacts = true, nil, nil
	c.Verdicts = slices.Clone(c.Verdicts)
	for i := range c.Verdicts {
		c.Verdicts[i].Origin = receipt.Baseline
	}
	return c
}

// Saying returns [Failing] with text in every place that a server or a
// declaration can reach.
func Saying(text string) receipt.Content {
	c := Failing()
	c.Subject.Name, c.Subject.Version, c.Subject.Supplier = text, text, text
	c.Run.Protocol, c.Run.Gaps, c.Notes = text, []string{text}, []string{text}
	c.Tools[0].Name, c.Tools[0].Reason, c.Tools[0].Advice = text, text, text
	c.Verdicts[0].Evidence, c.Verdicts[1].Advice = text, text
	c.Verdicts[2].Evidence, c.Verdicts[2].Tools = text, []string{text}
	c.Flows[0].Host, c.Flows[0].Why = text, text
	c.Flows[2].Organisation, c.Flows[2].Party = text, receipt.Party(text)
	c.Hazards = []receipt.Hazard{{Kind: receipt.HazardKind(text), Tool: text, Detail: text}}
	c.Flows[2].Tool, c.Flows[2].Credentials = text, []string{text}
	c.Flows[2].Inputs = []receipt.Carried{{Input: text, Encoding: text, Source: receipt.FromArgument, Name: text}}
	c.Flows[2].Operations = []receipt.Operation{
		{Verb: text, Target: text, Fields: []string{text}, Effect: receipt.OperationEffect(text)},
	}
	c.Tools[1].Unseen = text
	c.Resources = []receipt.Tool{{Name: "resource:" + text, Reason: text}}
	c.Prompts = []receipt.Tool{{Name: "prompt:" + text, Reason: text}}
	c.Effects[0].Targets = []string{text}
	c.Findings[0].Tool, c.Findings[0].Detail = text, text
	c.Drift[1].Subject, c.Drift[1].Detail = text, text
	return c
}

func digest(n int) string { return fmt.Sprintf("sha256:%064x", n) }
