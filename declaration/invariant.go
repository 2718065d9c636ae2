package declaration

import "slices"

// Everything is the scope that, standing alone, covers the whole process: every
// tool, start-up, idle time and shutdown.
const Everything = "*"

// An Invariant is one promise.
type Invariant struct {
	ID        string   `json:"id"`
	Type      Type     `json:"type"`
	AppliesTo []string `json:"appliesTo"`
	Params    Params   `json:"params,omitzero"`
	Note      string   `json:"note,omitempty"`
}

// WholeProcess reports whether the invariant applies to [Everything].
func (i Invariant) WholeProcess() bool {
	return slices.Contains(i.AppliesTo, Everything)
}

// A Type is a kind of promise. Each is specified in spec/invariants.md.
type Type string

// The invariant types.
const (
	NoNetwork        Type = "no-network"
	NetworkAllowlist Type = "network-allowlist"
	NoWrite          Type = "no-write"
	WriteScope       Type = "write-scope"
	ReadScope        Type = "read-scope"
	NoSubprocess     Type = "no-subprocess"
	SubprocessScope  Type = "subprocess-scope"
	NoDataEgress     Type = "no-data-egress"
	DataAllowlist    Type = "data-allowlist"
	SecretScope      Type = "secret-scope"
	Deterministic    Type = "deterministic"
	ErrorAsValue     Type = "error-as-value"
	RefusalTool      Type = "refusal-tool"
	OutputHygiene    Type = "output-hygiene"
	Property         Type = "property"

	// These make up the inferred contract, and can be declared too.
	ReadOnly          Type = "read-only"
	NonDestructive    Type = "non-destructive"
	NoCredentialLeak  Type = "no-credential-leak"
	StableDefinitions Type = "stable-definitions"
	OutputSchema      Type = "output-schema"
)

// Params holds the parameters of every type; each type reads its own.
type Params struct {
	// Hosts is for network-allowlist, data-allowlist and secret-scope.
	// "*.example.test" stands for every name below that one.
	Hosts []string `json:"hosts,omitzero"`
	// ArgumentHosts, for network-allowlist and data-allowlist, also allows a
	// host that the caller named in an argument.
	ArgumentHosts bool `json:"argumentHosts,omitempty"`
	// Paths is for write-scope.
	Paths []string `json:"paths,omitzero"`
	// PathArgs is for read-scope, write-scope and deterministic.
	PathArgs []string `json:"pathArgs,omitzero"`
	// AlsoAllowed is for read-scope.
	AlsoAllowed []string `json:"alsoAllowed,omitzero"`
	// Programs is for subprocess-scope.
	Programs []string `json:"programs,omitzero"`
	// Volatile is for deterministic.
	Volatile []string `json:"volatile,omitzero"`
	// Tool is for refusal-tool.
	Tool string `json:"tool,omitempty"`
	// Env or File names the secret of secret-scope. Members narrows a JSON file
	// to the members that are secret.
	Env     string   `json:"env,omitempty"`
	File    string   `json:"file,omitempty"`
	Members []string `json:"members,omitzero"`
	// Check, Statement and Examples are for property.
	Check     string    `json:"check,omitempty"`
	Statement string    `json:"statement,omitempty"`
	Examples  []Example `json:"examples,omitzero"`
}
