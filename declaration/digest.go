package declaration

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saydo/internal/jsontree"
)

// DigestTool returns the TBOM digest of a tool's definition, as the server sent
// it. It fails only if raw is not a JSON object.
func DigestTool(raw json.RawMessage) (ToolDigest, error) {
	tool, err := parseTool(raw)
	if err != nil {
		return ToolDigest{}, err
	}
	tool = tool.WithoutNulls()
	covered := []string{"name", "description", "inputSchema"}
	for _, optional := range []string{"outputSchema", "annotations"} {
		if tool.Member(optional) != nil {
			covered = append(covered, optional)
		}
	}
	return ToolDigest{
		Algorithm:        "sha256",
		Value:            digestMembers(tool, covered),
		Canonicalization: "rfc8785",
		Covers:           "{" + strings.Join(covered, ",") + "}",
	}, nil
}

// Matches reports whether d is the digest of the members of raw that d covers,
// with null members either removed, as TBOM has it, or kept, as 0.1.0 did.
func (d ToolDigest) Matches(raw json.RawMessage) bool {
	tool, err := parseTool(raw)
	if err != nil {
		return false
	}
	covered := d.Covered()
	return strings.EqualFold(d.Value, digestMembers(tool.WithoutNulls(), covered)) ||
		strings.EqualFold(d.Value, digestMembers(tool, covered))
}

// Covered returns the names of the members that d covers.
func (d ToolDigest) Covered() []string {
	return strings.Split(strings.Trim(d.Covers, "{}"), ",")
}

func parseTool(raw json.RawMessage) (*jsontree.Node, error) {
	tool, err := jsontree.Parse(raw)
	if err != nil {
		return nil, fmt.Errorf("a tool's definition is not JSON: %w", err)
	}
	if tool.Kind != '{' {
		return nil, errors.New("a tool's definition is not a JSON object")
	}
	return tool, nil
}

func digestMembers(tool *jsontree.Node, covered []string) string {
	hashed := &jsontree.Node{Kind: '{'}
	for _, member := range tool.Children {
		if slices.Contains(covered, member.Name) {
			hashed.Children = append(hashed.Children, member)
		}
	}
	// TBOM has no digest for a tool that lacks these, and MCP allows one with no description.
	for _, empty := range []*jsontree.Node{{Name: "description", Kind: '"'}, {Name: "inputSchema", Kind: '{'}} {
		if hashed.Member(empty.Name) == nil {
			hashed.Children = append(hashed.Children, empty)
		}
	}
	return digest(hashed.Canonical())
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}
