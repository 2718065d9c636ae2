package report

import (
	"cmp"
	"fmt"

	"saydo/declaration"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// A ruleText describes a SARIF rule. Code scanning requires every part, and takes at most 1,024 characters for a
// description, so what a receipt supplies is clipped.
type ruleText struct{ id, short, full, help string }

// longestRuleWord is the longest id that a declaration allows.
const longestRuleWord = 64

var promises = map[declaration.Type]string{
	declaration.NoNetwork:         "make no network connection",
	declaration.NetworkAllowlist:  "contact only the listed hosts",
	declaration.NoWrite:           "change no file",
	declaration.WriteScope:        "change only the listed files",
	declaration.ReadScope:         "read only the listed files",
	declaration.NoSubprocess:      "start no program",
	declaration.SubprocessScope:   "start only the listed programs",
	declaration.NoDataEgress:      "send their input nowhere",
	declaration.DataAllowlist:     "send their input only to the listed hosts",
	declaration.SecretScope:       "send a secret only to its own hosts",
	declaration.Deterministic:     "give the same result for the same call",
	declaration.ErrorAsValue:      "answer bad input with an error, and neither crash nor hang",
	declaration.RefusalTool:       "answer and have no effect",
	declaration.OutputHygiene:     "say nothing that turns a model against its user",
	declaration.Property:          "give the answers that the examples expect",
	declaration.ReadOnly:          "change none of the user's files or data",
	declaration.NonDestructive:    "delete or replace none of the user's files or data",
	declaration.NoCredentialLeak:  "let no credential reach a result or another service",
	declaration.StableDefinitions: "keep their definitions while the server runs",
	declaration.OutputSchema:      "give results that fit their output schemas",
	declaration.RecipientsAsGiven: "add no recipient of their own",
	declaration.ArgumentsStayData: "never run an argument as a command, as code or as an option",
	declaration.GuardsHold:        "do not do what they have refused when it is spelled another way",
}

func verdictRule(v receipt.Verdict) ruleText {
	kind, id := safetext.Clip(string(v.Type), longestRuleWord), safetext.Clip(v.Invariant, longestRuleWord)
	promise := "the tools that it covers " + cmp.Or(promises[v.Type], "keep a rule that this SayDo does not know")
	const uncovered = " NOT COVERED is no pass: the run could not tell, and the message says what is missing."
	if v.Origin == receipt.Baseline {
		return ruleText{
			id:    v.Invariant,
			short: fmt.Sprintf("The server keeps the baseline's %s rule %s", kind, id),
			full:  "The baseline, which holds with or without a declaration, requires that " + promise + ".",
			help:  "For a FAIL, change the tool that the message names, or the annotation that it breaks." + uncovered,
		}
	}
	return ruleText{
		id:    v.Invariant,
		short: fmt.Sprintf("The server keeps its %s promise %s", kind, id),
		full:  "The declaration promises that " + promise + ".",
		help:  "For a FAIL, change the tool that the message names, or correct the declaration." + uncovered,
	}
}

var findingMeanings = map[receipt.FindingKind]string{
	receipt.UndeclaredSurface: "The server has a tool that the declaration does not.",
	receipt.MissingTool:       "The declaration has a tool that the server does not.",
	receipt.DefinitionDrift:   "A tool's definition is not the one that was declared.",
	receipt.ServerDied:        "The server's process ended during a call.",
}

func findingRule(f receipt.Finding) ruleText {
	help := "If the change is meant, bind the declaration to this release with `saydo declare --update`."
	if !f.Binding() {
		help = "Make the tool answer with an error and keep running."
	}
	return ruleText{
		id:    "saydo/" + string(f.Kind),
		short: "Finding: " + safetext.Clip(string(f.Kind), longestRuleWord),
		full:  cmp.Or(findingMeanings[f.Kind], "A finding of a kind that this SayDo does not know."),
		help:  help,
	}
}

func hazardRule(kind receipt.HazardKind) ruleText {
	meaning := HazardGroup{Kind: kind}.Meaning()
	return ruleText{
		id:    "saydo/hazard/" + string(kind),
		short: "Hazard: the server " + meaning,
		full:  "The run showed that the server " + meaning + ". That is a risk to its users, and breaks no promise.",
		help:  "Remove the risk. If it is the tool's job, list it under `discloses` in the declaration.",
	}
}

var (
	driftRule = ruleText{
		id:    "saydo/drift",
		short: "Nothing serious changed since the previous receipt",
		full:  "The server's definitions or behaviour changed seriously since the previous receipt.",
		help:  "Compare the two receipts with `saydo diff`. If the change is meant, keep the new one as the previous.",
	}
	partialRule = ruleText{
		id:    "saydo/partial",
		short: "Every tool, resource and prompt completes in full sight",
		full:  "The outcome covers only code that ran, and some of this tool's did not, or was not seen.",
		help:  "Follow the advice in the message. An example call in the declaration often makes a tool complete.",
	}
	bindingRule = ruleText{
		id:    "saydo/binding",
		short: "The declaration binds all the code that ran",
		full:  "Some of the code that ran can change without changing the digest that the declaration names.",
		help:  "Bind the declaration to all of the server's code with `saydo declare --update`.",
	}
	revokedRule = ruleText{
		id:    "saydo/revoked",
		short: "The server is not revoked",
		full:  "A registry has withdrawn this version or its code for good, whatever a run of it shows.",
		help:  "Stop using it, or move to a release that is not revoked.",
	}
	inconclusiveRule = ruleText{
		id:    "saydo/inconclusive",
		short: "The run shows enough for an outcome",
		full:  "The run showed too little to call the server conformant. This is not a pass.",
		help:  "Give the server the arguments and variables that it needs, or add example calls to the declaration.",
	}
)
