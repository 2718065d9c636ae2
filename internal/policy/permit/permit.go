// Package permit is what a user has approved for one server: the code, the definitions, and the hosts,
// folders, programs and credentials that it may use. `saydo approve` writes one, and `saydo run` enforces it.
// It is plain data with no secret in it, and its methods answer "may this happen?" without running anything.
//
// spec/permit.md specifies the file, which [Read] and [Write] handle. Package approved turns a permit into
// a server that is ready to start, and package pin checks its code.
package permit

import (
	"time"

	"saydo/internal/registry/revocation"
	"saydo/internal/target"
	"saydo/receipt"
)

// A Permit is what one server may do. All else is denied.
type Permit struct {
	// ID stays the same when the permit is renewed or adjusted. It names the server's state and its log of denials.
	ID         string          `json:"id"`
	ApprovedAt time.Time       `json:"approvedAt"`
	Subject    receipt.Subject `json:"subject"`
	// Receipt is the head of the receipt on which the approval rests.
	Receipt string `json:"receipt"`

	Code        Code         `json:"code"`
	Definitions []Definition `json:"definitions"`
	// AnyResource says that the server's resources are data, such as tables or files, and so cannot be pinned.
	AnyResource bool       `json:"anyResource,omitempty"`
	Variables   []Variable `json:"variables"`
	// Arguments holds the credentials in the server's arguments.
	Arguments []Argument `json:"arguments,omitempty"`
	Hosts     []Host     `json:"hosts"`
	// AnyPublicHost is for a server whose job is to fetch what it is given.
	AnyPublicHost bool `json:"anyPublicHost,omitempty"`
	// DeniedHosts holds names, or "*.name". They outrank Hosts and AnyPublicHost.
	DeniedHosts []string `json:"deniedHosts,omitempty"`
	// WritableHosts holds those that may be asked to write at any time, whichever tool is running.
	WritableHosts []string `json:"writableHosts,omitempty"`
	Folders       []Folder `json:"folders"`
	// Programs holds the real files, with links resolved, that it may start beside its own.
	Programs []string `json:"programs"`

	// Registries are asked at each start whether the server has been revoked since.
	Registries revocation.Registries `json:"registries,omitzero"`

	// Renewal is for `saydo approve --update`. The members above already hold all that it grants.
	Renewal Renewal `json:"renewal,omitzero"`
}

// Server returns as much of the approved receipt as says which server it is.
func (p *Permit) Server() receipt.Content {
	contract := receipt.Contract{Inferred: p.Renewal.Declaration == ""}
	return receipt.Content{Subject: p.Subject, Artifact: p.Code.Artifact, Contract: contract}
}

// A Renewal is what the user chose, and a renewed permit keeps.
type Renewal struct {
	// Declaration and Policy are the paths of the files that the server was judged by.
	Declaration string      `json:"declaration,omitempty"`
	Policy      string      `json:"policy,omitempty"`
	Adjustments Adjustments `json:"adjustments,omitzero"`
}

// Code says what to start, and pins it.
type Code struct {
	// Target is the server as the user named it, less its variables. A word such as "${kept:1}" stands for a secret.
	Target target.Spec `json:"target"`
	Launch Launch      `json:"launch,omitzero"`
	// Artifact lists no dependencies, since Trees cover them.
	Artifact receipt.Artifact `json:"artifact"`
	// Packages holds the entries of SayDo's cache that it runs from, relative to the folder of packages.
	Packages []string `json:"packages,omitempty"`
	// Trees are its other code, and Digest covers the files of both.
	Trees  []Tree `json:"trees,omitempty"`
	Digest string `json:"digest"`
}

// A Launch is what the search found that the server needs in order to start. It holds nothing invented.
type Launch struct {
	Bin string `json:"bin,omitempty"`
	// Args follow the user's own.
	Args []string `json:"args,omitempty"`
	// Env holds switches, such as a choice of transport. The permit's variables outrank them.
	Env map[string]string `json:"env,omitempty"`
	// HTTP is where the server listens inside the sandbox. Empty means standard input and output.
	HTTP string `json:"http,omitempty"`
}

// A Tree is a file or folder of code.
type Tree struct {
	Path string `json:"path"`
	// Mixed says that the user's data may lie in it too, so that only files of code are pinned.
	Mixed bool `json:"mixed,omitempty"`
}

// A Definition pins one thing that the server tells the model.
type Definition struct {
	Kind DefinitionKind `json:"kind"`
	// Name is a resource's URI, a template's URI template, and empty for the instructions.
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Varying holds the strings that quote the launch, as with a folder's path. Digest leaves them out.
	Varying []Varying `json:"varying,omitempty"`
	// ReadOnly marks a tool during whose calls no backend may be asked to write.
	ReadOnly bool `json:"readOnly,omitempty"`
}

// A DefinitionKind is a list that a server serves.
type DefinitionKind string

// The kinds of definition.
const (
	Tool             DefinitionKind = "tool"
	Prompt           DefinitionKind = "prompt"
	Resource         DefinitionKind = "resource"
	ResourceTemplate DefinitionKind = "resource-template"
	Instructions     DefinitionKind = "instructions"
)

// A Variable is one that the server gets. Its value is never in the permit.
type Variable struct {
	Name string `json:"name"`
	// Credential is nil for an ordinary setting.
	Credential *Credential `json:"credential,omitempty"`
	// FromCommand marks a credential that the command or a manifest sets, so that it takes no other value.
	FromCommand bool `json:"fromCommand,omitempty"`
	// Optional marks one that the server asked for, and that the user did not give at approval.
	Optional bool `json:"optional,omitempty"`
	// Grants is for a setting that had no value at approval. What its value names at the start is then permitted.
	Grants Grant `json:"grants,omitempty"`
}

// A Grant is a right that follows from a variable's value.
type Grant string

// The grants.
const (
	GrantsHost  Grant = "host"
	GrantsRead  Grant = "read"
	GrantsWrite Grant = "write"
)

// An Argument is a credential on the server's command line.
type Argument struct {
	// Name is the option, such as "--api-key", or [UnnamedArgument].
	Name       string     `json:"name"`
	Credential Credential `json:"credential"`
}

// UnnamedArgument is the name of a credential that follows no option, as in a database's URL.
const UnnamedArgument = "argument"

// A Credential says where a secret may go.
type Credential struct {
	// Hosts are those on the way to which the real value replaces the server's placeholder.
	Hosts []string `json:"hosts"`
	// GrantedHosts adds the hosts that variables with [GrantsHost] name.
	GrantedHosts bool `json:"grantedHosts,omitempty"`
	// Held, if it is not "", says why the server holds the real value, as when a protocol signs with it.
	Held string `json:"held,omitempty"`
}

// A Host is one that the server may reach.
type Host struct {
	// Name is a name, "*.name" or an address. "localhost" is the user's own machine.
	Name string `json:"name"`
	// Ports is empty for any port.
	Ports []int `json:"ports,omitempty"`
	// Private allows an address that is not public. Only a host that the user gave has it.
	Private bool `json:"private,omitempty"`
}

// A Folder is a folder or a file of the user's, which the server sees at its own path.
type Folder struct {
	Path     string `json:"path"`
	Writable bool   `json:"writable,omitempty"`
}
