package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/attribute"
	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/receipt"
)

// Summary returns the judged part of a receipt: the outcome, and all that it
// rests on. The excerpts quote the server, and are private.
func (t *Trial) Summary() (c receipt.Content, excerpts []string) {
	c.Contract.Inferred = t.contract.Inferred()
	c.Verdicts, c.Resources, c.Prompts = []receipt.Verdict{}, []receipt.Tool{}, []receipt.Tool{}
	for _, invariant := range t.contract.Invariants {
		verdict, quoted := t.Verdict(invariant)
		verdict.Origin = receipt.Publisher
		if c.Contract.Inferred {
			verdict.Origin = receipt.Baseline
		}
		c.Verdicts, excerpts = append(c.Verdicts, verdict), append(excerpts, quoted...)
	}
	c.Flows = []receipt.Flow{}
	for _, flow := range t.flows() {
		c.Flows = append(c.Flows, flow.Flow)
		if len(flow.Excerpts) > 0 {
			excerpts = append(excerpts, fmt.Sprintf("%s → %s: %s", cmp.Or(flow.Tool, flow.Phase), flow.Host, flow.Excerpts[0]))
		}
	}
	c.Tools = []receipt.Tool{}
	for _, tool := range t.tools {
		covered := t.coverage[tool.Name]
		digest, _ := declaration.DigestTool(tool.Raw) // One that cannot be digested matches no binding.
		c.Tools = append(c.Tools, receipt.Tool{
			Name: tool.Name, Digest: digest.Value, Covers: digest.Covers, Definition: tool.Raw,
			Calls: covered.Calls, Acted: covered.Acted, Basis: covered.Basis, Reason: covered.Reason,
			Completed: covered.Acted && covered.Basis != receipt.SentInput,
		})
		if !covered.Acted && covered.Quote != "" {
			excerpts = append(excerpts, tool.Name+": "+covered.Quote)
		}
	}
	c.Effects, c.Findings = t.behaviour(), t.findings()
	c.Outcome, c.Established = receipt.Decide(c)
	if c.Outcome == receipt.Inconclusive {
		c.Reason = t.whyInconclusive()
	}
	c.Run.Protocol = t.primary.Server.Protocol
	c.Run.Watched, c.Run.Gaps = t.channels()
	for _, run := range t.all {
		if run.Role == evidence.Primary || run.Role == evidence.Install || run.Role == evidence.Live {
			c.Notes = append(c.Notes, run.Notes...)
		}
	}
	slices.Sort(c.Notes)
	c.Notes = slices.Compact(c.Notes)
	return c, excerpts
}

func (t *Trial) whyInconclusive() string {
	switch {
	case t.primary.StartFailure != "":
		return "the server did not start: " + t.primary.StartFailure
	case len(t.tools) == 0:
		return "the server lists no tools"
	case !slices.ContainsFunc(t.tools, func(tool evidence.Tool) bool { return t.coverage[tool.Name].Acted }):
		return "no tool acted"
	}
	return "no promise about behaviour was fully covered"
}

func (t *Trial) channels() (watched, gaps []string) {
	lost := t.gaps
	watched = []string{}
	for _, channel := range evidence.Channels {
		if !slices.ContainsFunc(lost, func(gap evidence.Gap) bool { return gap.Channel == channel }) {
			watched = append(watched, string(channel))
		}
	}
	for _, gap := range lost {
		gaps = append(gaps, fmt.Sprintf("%s: %s", gap.Channel, gap.Reason))
	}
	return watched, gaps
}

func (t *Trial) findings() []receipt.Finding {
	findings := []receipt.Finding{}
	add := func(kind receipt.FindingKind, detail string, tools ...string) {
		for _, tool := range tools {
			if finding := (receipt.Finding{Kind: kind, Tool: tool, Detail: detail}); kind != receipt.ServerDied || !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	add(receipt.UndeclaredSurface, "the server has this tool, and the declaration does not", t.mismatch.Undeclared...)
	add(receipt.MissingTool, "the declaration has this tool, and the server does not", t.mismatch.Missing...)
	add(receipt.DefinitionDrift, "its definition is not the one that was declared", t.mismatch.Drifted...)
	for _, call := range t.primary.Calls {
		if call.Answer.Status == evidence.Died {
			add(receipt.ServerDied, call.Answer.Text(), call.Tool)
		}
	}
	return findings
}

// behaviour lists what each tool did on the machine.
func (t *Trial) behaviour() []receipt.Effect {
	type heading struct {
		tool, phase string
		kind        receipt.EffectKind
	}
	targets := map[heading]map[string]bool{}
	for _, run := range t.all {
		if run.Role != evidence.Primary && run.Role != evidence.Install && run.Role != evidence.Live {
			continue
		}
		for _, e := range attribute.Effects(run) {
			kind := kindOf(e)
			if kind == "" || e.File != nil && t.history(run).becomes[e.File.Path] != "" {
				continue
			}
			owner := t.court.Rule(e).Owner
			h := heading{owner.Tool, string(owner.Phase), kind}
			if targets[h] == nil {
				targets[h] = map[string]bool{}
			}
			targets[h][e.Target()] = true
		}
	}
	effects := []receipt.Effect{}
	for h, all := range targets {
		effects = append(effects, receipt.Effect{
			Tool: h.tool, Phase: h.phase, Kind: h.kind,
			Targets: sortedKeys(all)[:min(len(all), limits.EffectTargets)], Count: len(all),
		})
	}
	slices.SortFunc(effects, func(a, b receipt.Effect) int {
		return cmp.Or(strings.Compare(a.Tool, b.Tool), strings.Compare(a.Phase, b.Phase), cmp.Compare(a.Kind, b.Kind))
	})
	return effects
}

func kindOf(e attribute.Effect) receipt.EffectKind {
	switch {
	case e.File != nil && e.File.Op.Changes():
		return receipt.Wrote
	case e.File != nil:
		return receipt.Read
	case e.Program != nil:
		return receipt.Ran
	case e.Listener != nil:
		return receipt.Listened
	}
	return "" // Traffic is told in the flows.
}
