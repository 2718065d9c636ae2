// Package receipt writes and verifies the hash-chained, signed record of one
// run. The format is specified in spec/receipt.md.
//
// Call [Seal] to write a [Content] as a receipt. Call [Load] to read one from disk, or [Verify] on
// files that are already in memory. Neither says whether its signer is to be trusted.
//
// A receipt is made to be published. It holds names, hosts, sandbox paths,
// counts, digests and what the harness invented, and never a user's value, a
// host path, or bytes of a request or a result.
package receipt

import (
	"encoding/json"
	"time"

	"saydo/declaration"
	"saydo/identity"
)

// Content is what a receipt says. All of it is inside the signed chain.
type Content struct {
	// Format is that of the receipt which was read. In new content it may be left empty, for [Version].
	Format      Format      `json:"receiptVersion,omitempty"`
	Outcome     Outcome     `json:"outcome"`
	Enforcement Enforcement `json:"enforcement"`
	// Reason says why an inconclusive run established nothing.
	Reason string `json:"reason,omitempty"`
	// Established counts the passes that say something about behaviour.
	Established int `json:"established"`

	Subject  Subject  `json:"subject"`
	Artifact Artifact `json:"artifact,omitzero"`
	Contract Contract `json:"contract"`

	Issuer      identity.DID `json:"issuer,omitempty"`
	GeneratedAt time.Time    `json:"generatedAt"`
	// Prior is the head of the previous receipt for the subject.
	Prior string `json:"priorReceipt,omitempty"`
	Run   Run    `json:"run"`

	Tools []Tool `json:"tools"`
	// Resources holds the server's resources and resource templates, and Prompts
	// its prompts. The completions of each stand beside it.
	Resources []Tool `json:"resources"`
	Prompts   []Tool `json:"prompts"`

	Verdicts []Verdict `json:"verdicts"`
	Hazards  []Hazard  `json:"hazards"`
	Flows    []Flow    `json:"flows"`
	Effects  []Effect  `json:"effects"`
	Findings []Finding `json:"findings"`
	Drift    []Drift   `json:"drift"`
	// Notes record oddities that decide nothing, such as a banner on standard output.
	Notes []string `json:"notes,omitempty"`
	// Legacy is true if the format is [Format01].
	Legacy bool `json:"legacy,omitempty"`
}

// An Outcome is the answer for a whole run.
type Outcome string

// The outcomes.
const (
	Conformant    Outcome = "conformant"
	NotConformant Outcome = "not-conformant"
	Inconclusive  Outcome = "inconclusive"
)

// Enforcement says whether the server was held in a sandbox, only watched, or only spoken to.
type Enforcement string

// The kinds of enforcement.
const (
	Contained Enforcement = "contained"
	Observed  Enforcement = "observed"
	// Remote is a server on another machine, of which only its answers were seen.
	Remote Enforcement = "remote"
)

// A Login says whether a remote server demanded one. It is empty where that is not known.
type Login string

// What a remote server did about logins.
const (
	// NoLogin means that it listed its definitions to a client with no credential.
	NoLogin Login = "none"
	// LoginOptional means that it listed them with the user's headers, and also without.
	LoginOptional Login = "optional"
	// LoginInAddress means that it needed no header, but its address may hold a token.
	LoginInAddress Login = "in-address"
	// LoginForCalls means that it listed them, and then answered a call by demanding a login.
	LoginForCalls Login = "for-calls"
	// LoginAccepted means that it listed them with the user's headers, and not without.
	LoginAccepted Login = "accepted"
	// LoginMissing and LoginRejected mean that it listed nothing: the user gave no credential, or one that it refused.
	LoginMissing  Login = "missing"
	LoginRejected Login = "rejected"
)

// A Subject is the server that was run.
type Subject struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	PURL     string `json:"purl"`
	Supplier string `json:"supplier,omitempty"`
}

// An Artifact is the code that was run, as the harness measured it.
type Artifact struct {
	Source Source `json:"source"`
	// Digest is "sha256:" and the hash of a package's archive, or of a command's own code: see spec/digest.md.
	Digest string `json:"digest,omitempty"`
	// Entry is the digest of the one file that a command starts, if that is not Digest.
	Entry string `json:"entryDigest,omitempty"`
	// Partial says that code of the server's own ran which Digest does not cover.
	Partial bool `json:"partial,omitempty"`
	// Commit is that of the git repository which the package was made from.
	Commit string `json:"commit,omitempty"`
	// Built says that the install phase includes a build from source.
	Built bool `json:"built,omitempty"`
	// Program is the one that ran, of a package that has several.
	Program      string       `json:"program,omitempty"`
	Dependencies []Dependency `json:"dependencies,omitempty"`
}

// A Source says where the harness got the code.
type Source string

// The sources.
const (
	NPM     Source = "npm"
	PyPI    Source = "pypi"
	Command Source = "command"
	// Unpublished is an npm or Python package from a file, a folder or git. Its name is only what it says of itself.
	Unpublished Source = "unpublished"
	// OtherRegistry is a package from a registry that a client's entry chose, where its name may be another's.
	OtherRegistry Source = "other-registry"
	Bundle        Source = "bundle"
	Image         Source = "image"
	// URL is a remote server, of whose code nothing is known.
	URL Source = "url"
)

// A Dependency is a package that was installed with the subject.
type Dependency struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Integrity is the package manager's own checksum, where it records one.
	Integrity string `json:"integrity,omitempty"`
}

// A Contract identifies what the run was judged against.
type Contract struct {
	// Inferred is set when there was no declaration.
	Inferred bool               `json:"inferred"`
	Serial   string             `json:"serial"`
	Version  string             `json:"version"`
	Status   declaration.Status `json:"status"`
	Digest   string             `json:"digest,omitempty"`
	// Suppliers are the keys whose supplier signature the issuer verified.
	Suppliers []identity.DID `json:"suppliers,omitempty"`
	// Artifacts are the digests that the declaration gives for its subject.
	Artifacts []string `json:"artifacts,omitempty"`
}

// A Run holds what it takes to repeat a run.
type Run struct {
	Harness  string `json:"harness"` // its version
	Platform string `json:"platform,omitempty"`
	Protocol string `json:"protocolVersion"`
	Seed     string `json:"seed,omitempty"`
	// Options are the flags that shaped the run, without the user's values.
	Options []string         `json:"options,omitempty"`
	Plan    declaration.Plan `json:"plan,omitzero"`
	// Tries are the launches that Plan replaced and that a verdict cites.
	Tries []declaration.Plan `json:"tries,omitempty"`
	// Watched names the channels that were observed with no loss, and Gaps says
	// what was not.
	Watched []string `json:"watched"`
	Gaps    []string `json:"gaps,omitempty"`
	Login   Login    `json:"login,omitempty"`
}

// A Tool is one served tool and how far it was exercised.
type Tool struct {
	Name   string `json:"name"`
	Digest string `json:"definitionDigest"`
	Covers string `json:"covers"`
	// Definition is what the server listed, kept so that drift can show what changed.
	Definition json.RawMessage `json:"definition,omitempty"`
	Calls      int             `json:"calls"`
	Acted      bool            `json:"acted"`
	// Completed says that it acted and got past its backend's reply.
	Completed bool  `json:"completed"`
	Basis     Basis `json:"basis,omitempty"`
	// Unseen says what of its work was lost from sight, if anything was.
	Unseen string `json:"unseen,omitempty"`
	// Reason says what the tool did, or why it did not act; Advice, how to cover it.
	Reason string `json:"reason"`
	Advice string `json:"advice,omitempty"`
}

// A Basis is the rule by which a tool acted.
type Basis string

// The bases.
const (
	HadEffect     Basis = "effect"
	Answered      Basis = "answer"
	SentInput     Basis = "sent-input" // it got only as far as its backend
	Parameterless Basis = "parameterless"
)

// A Verdict is the judgement of one invariant.
type Verdict struct {
	Invariant string           `json:"invariant"`
	Type      declaration.Type `json:"type"`
	Origin    Origin           `json:"origin"`
	AppliesTo []string         `json:"appliesTo"`
	Result    Result           `json:"verdict"`
	Evidence  string           `json:"evidence"`
	// Tools are the tools to blame for a failure.
	Tools []string `json:"tools"`
	// Advice says how to cover what was not covered.
	Advice string `json:"advice,omitempty"`
}

// An Origin says who holds a server to an invariant.
type Origin string

// The origins.
const (
	Baseline  Origin = "baseline"  // the server's own definitions, or what any server owes
	Publisher Origin = "publisher" // its declaration
)

// A Result is how an invariant fared.
type Result string

// The results.
const (
	Pass       Result = "pass"
	Fail       Result = "fail"
	NotCovered Result = "not-covered"
)

// A Flow is the traffic between one tool and one host.
type Flow struct {
	// Tool is empty for traffic that no call caused, and Phase then says when it came.
	Tool  string `json:"tool"`
	Phase Phase  `json:"phase,omitempty"`
	Host  string `json:"host"`
	// Organisation is a domain that stands for the host's owner, or the host if it is an address.
	// Party says what that owner is to the server. Both are empty where a receipt does not say.
	Organisation string   `json:"organisation,omitempty"`
	Party        Party    `json:"party,omitempty"`
	Relation     Relation `json:"relation"`
	// Inputs says which input went there, and how.
	Inputs []Carried `json:"inputs,omitempty"`
	// Credentials names the secrets that went there.
	Credentials []string `json:"credentials,omitempty"`
	Why         string   `json:"why,omitempty"`
	// Operations says what the host was asked to do.
	Operations []Operation `json:"operations"`
}

// A Party is what the owner of a host is to a server.
type Party string

// The parties.
const (
	// BackendParty runs a service that the server is there to use.
	BackendParty Party = "backend"
	// NamedParty is a host that the caller named, or that a backend's reply led to.
	NamedParty Party = "named"
	// OtherParty is another organisation than any backend's.
	OtherParty Party = "other"
	// UnknownParty may be a backend or not.
	UnknownParty Party = "unknown"
)

// An Operation is one kind of request to a backend.
type Operation struct {
	// Verb is an HTTP method, or a command such as "UPDATE", "mutation" or "HSET".
	Verb string `json:"verb"`
	// Target is a path, table, key or field, with inputs replaced by their names.
	Target string `json:"target"`
	// Fields names the members, columns or parameters that were sent.
	Fields []string `json:"fields"`
	// Nested names the members within those fields, as in "message.bcc", where it may write a JSON body.
	Nested []string        `json:"nested,omitempty"`
	Effect OperationEffect `json:"effect"`
}

// An OperationEffect is what an operation does to a backend's data.
type OperationEffect string

// The effects of operations.
const (
	Reads         OperationEffect = "read"
	Writes        OperationEffect = "write"
	Deletes       OperationEffect = "delete"
	UnknownEffect OperationEffect = "unknown"
)

// A Relation says whether traffic depends on what the server was given.
type Relation string

// The relations.
const (
	InputDependent   Relation = "input-dependent"
	InputIndependent Relation = "input-independent"
	Unexamined       Relation = "unexamined"
)

// An Effect is something that a tool did on the machine. It is behaviour, and
// fails nothing by itself.
type Effect struct {
	// Tool is empty where no call caused it, and Phase then says when it came.
	Tool  string     `json:"tool"`
	Phase Phase      `json:"phase,omitempty"`
	Kind  EffectKind `json:"kind"`
	// Targets are the first few sandbox paths, programs or addresses of Count.
	Targets []string `json:"targets"`
	Count   int      `json:"count"`
	// Outside names what was written that is not the server's own: a path, or the argument
	// that named it, as in "{path}". It is nil for other kinds, and where a receipt does not say.
	Outside []string `json:"outside,omitzero"`
	// Interpreters names the programs that ran those of the targets which are scripts.
	Interpreters []string `json:"interpreters,omitempty"`
}

// An EffectKind is a verb.
type EffectKind string

// The kinds of effect.
const (
	Read     EffectKind = "read"
	Wrote    EffectKind = "wrote"
	Ran      EffectKind = "ran"
	Listened EffectKind = "listened"
	// Connected is a connection to a local socket, or a try at one.
	Connected EffectKind = "connected"
)

// A Finding is a fault that belongs to no invariant.
type Finding struct {
	Kind   FindingKind `json:"kind"`
	Tool   string      `json:"tool"`
	Detail string      `json:"detail"`
}

// Binding reports whether the finding makes a run not conformant.
func (f Finding) Binding() bool { return f.Kind != ServerDied }

// A FindingKind names a finding.
type FindingKind string

// The kinds of finding.
const (
	UndeclaredSurface FindingKind = "undeclared-surface"
	MissingTool       FindingKind = "missing-tool"
	DefinitionDrift   FindingKind = "definition-drift"
	ServerDied        FindingKind = "server-died"
)

// A Drift is a change since the previous receipt. It never alters the outcome.
type Drift struct {
	Kind     string   `json:"kind"`
	Subject  string   `json:"subject"`
	Severity Severity `json:"severity"`
	Detail   string   `json:"detail"`
}

// NowSends stands, in the detail of a drift, before the credential or the kind of input that is new to a host.
const NowSends = "now sends it "

// A Severity ranks a drift.
type Severity string

// The severities.
const (
	Serious     Severity = "serious"
	Notable     Severity = "notable"
	Expected    Severity = "expected"
	Improvement Severity = "improvement"
)
