package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/declaration"
	"saydo/internal/jsontree"
	"saydo/internal/judge/wording"
	"saydo/internal/limits"
)

type inspectQuestion struct {
	Definition json.RawMessage `json:"definition" jsonschema:"One tool as tools/list gives it: name, description, inputSchema and the rest"`
}

type inspectAnswer struct {
	ToolDigest     string         `json:"toolDigest"`
	Covers         string         `json:"covers" jsonschema:"The members that the digest covers"`
	DigestNote     string         `json:"digestNote"`
	WordingFlags   []wording.Kind `json:"wordingFlags" jsonschema:"The kinds of wording found. The words themselves are not repeated"`
	WordingVerdict string         `json:"wordingVerdict" jsonschema:"flagged or nothing-flagged"`
	Limits         string         `json:"limits"`
}

func inspect(
	_ context.Context, _ *mcp.CallToolRequest, in inspectQuestion,
) (*mcp.CallToolResult, inspectAnswer, error) {
	if len(in.Definition) > limits.InspectedBytes {
		const format = "the definition is larger than the limit of %d MiB; give one tool at a time"
		return nil, inspectAnswer{}, fmt.Errorf(format, limits.InspectedBytes>>20)
	}
	tree, err := jsontree.Parse(in.Definition)
	if err != nil || tree.Member("name").Str() == "" {
		const text = `the definition has no "name"; give one member of the list that tools/list returns`
		return nil, inspectAnswer{}, errors.New(text)
	}
	digest, err := declaration.DigestTool(in.Definition)
	if err != nil {
		return nil, inspectAnswer{}, err
	}
	answer := inspectAnswer{
		ToolDigest: digest.Value,
		Covers:     digest.Covers,
		DigestNote: "The TBOM digest, as receipts and declarations hold it. " +
			"It matches only if the definition was copied exactly.",
		WordingFlags:   flagged(in.Definition),
		WordingVerdict: "nothing-flagged",
		Limits: "A search for known phrases. A paraphrase gets through, " +
			"so finding nothing is no pass, and text says nothing of behaviour.",
	}
	if len(answer.WordingFlags) > 0 {
		answer.WordingVerdict = "flagged"
	}
	return nil, answer, nil
}

// flagged returns, sorted, the kinds of wording that a verification would find in a definition.
func flagged(definition json.RawMessage) []wording.Kind {
	kinds := []wording.Kind{}
	for _, flag := range wording.InDefinition(definition) {
		if !slices.Contains(kinds, flag.Kind) {
			kinds = append(kinds, flag.Kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}
