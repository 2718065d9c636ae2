package agent

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/internal/registry/status"
)

var meanings = map[status.Verdict]string{
	status.Warranted: "In a contained run of exactly this code, " +
		"every promise that a trusted supplier signed was tested and kept.",
	status.Draft:        "A run broke no promise and showed enough to pass, but falls short of a warrant.",
	status.Inconclusive: "A run showed too little: the server did not start, or too little of it could be tested.",
	status.Failing:      "A run showed a promise broken.",
	status.Expired:      "The run that counts is too old to rely on.",
	status.Revoked:      "The registry's keeper withdrew it, or another version with the same code, for good.",
	status.Unknown:      "No run is known.",
}

type scopeAnswer struct {
	Answers      []string                  `json:"answers"`
	CannotAnswer []string                  `json:"cannot_answer"`
	Verdicts     map[status.Verdict]string `json:"how_to_read_a_verdict"`
	Note         string                    `json:"note"`
}

func scope(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, scopeAnswer, error) {
	return nil, scopeAnswer{
		Answers: []string{
			"Whether one version of an MCP server kept its declared promises in one observed run.",
			"With no declaration: whether it kept to its own annotations, and leaked no planted credential.",
			"Which hazards a run demonstrated: risks that break no promise, and leave the verdict alone.",
			"Whether a tool's definition has known wording that turns a model against its user.",
		},
		CannotAnswer: []string{
			"Whether a server is safe, good or correct.",
			"What it does on calls that were not made, with real credentials, in another version, " +
				"or when it can tell that it is watched.",
			"What a remote service does with data once it has it.",
		},
		Verdicts: meanings,
		Note:     "Only warranted is a yes. What was not exercised or not watched is never counted as a pass.",
	}, nil
}
