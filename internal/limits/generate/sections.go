package main

import (
	"slices"
	"strings"
)

type (
	chapter struct {
		title    string
		sections []section
	}
	// A section holds the constants of some files of internal/limits.
	section struct{ title, files string }
)

// chapters gives the order of the page. Other pages link to the sections by their titles.
var chapters = []chapter{
	{"Verifying a server", []section{
		{"Talking to a server", "session.go"},
		{"Resources, prompts and later tools", "surfaces.go"},
		{"Remote servers", "remote.go"},
		{"The sandbox", "sandbox.go"},
		{"The clock", "clock.go"},
		{"The sealed network", "network.go"},
		{"The search", "search.go"},
		{"Probes", "probes.go"},
	}},
	{"Judging and reporting", []section{
		{"Judging", "judging.go"},
		{"Following input into traffic", "dataflow.go"},
		{"Operations", "operations.go"},
		{"Masking", "privacy.go"},
		{"Reports", "reports.go receiptpage.go"},
	}},
	{"What SayDo reads", []section{
		{"Packages and commands", "target.go python.go project.go owncode.go"},
		{"Archives and images", "unpack.go bundle.go image.go"},
		{"Declarations, receipts and keys", "formats.go archive.go"},
		{"Policies and permits", "policy.go permit.go"},
		{"Files of replies", "replies.go"},
	}},
	{"Under `saydo run`", []section{
		{"Messages and denials", "run.go"},
		{"Permitted folders", "confine.go"},
		{"The real network", "gate.go"},
	}},
	{"Services", []section{
		{"The registry and agents", "registry.go"},
		{"Audits and sweeps", "sweep.go"},
		{"The signer", "signer.go"},
		{"SayDo's own process", "process.go"},
	}},
}

// otherSizes holds the constants that count bytes and are not named for that.
var otherSizes = strings.Fields(`ArgumentText ComparedText ExcerptContext ImageRatioFrom InflateFloor InflateMost
	JobDisk LargeAnswer LoggedDefinition RelayedInMemory RelayedName RuntimeMemory SandboxDisk SearchText
	SignerReply SoftMemory TreeGrowth TreeMemory UnpackedRatioFrom`)

func countsBytes(name string) bool {
	return strings.Contains(name, "Bytes") || slices.Contains(otherSizes, name)
}
