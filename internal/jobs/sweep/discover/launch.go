package discover

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/input/naming"
	"saydo/internal/target/listing"
)

// An mcpPackage is a Package of the MCP registry's server.json.
type mcpPackage struct {
	RegistryType, RegistryBaseURL, Identifier, Version       string
	RuntimeArguments, PackageArguments, EnvironmentVariables []mcpInput
}

// An mcpInput is an argument, a variable, or a part of the value of either.
type mcpInput struct {
	Type, Name, ValueHint, Description, Format, Placeholder string
	Value, Default                                          scalar
	Choices                                                 []scalar
	IsRequired, IsSecret                                    bool
	Variables                                               map[string]mcpInput
}

// A scalar is a string, or a number or a boolean that was written in its place.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"', 'n':
		return json.Unmarshal(data, (*string)(s))
	case '{', '[':
		return errors.New("not a string")
	}
	*s = scalar(data)
	return nil
}

// launch returns what a client would start if its user accepted every default, and gave only what is required.
func (p mcpPackage) launch() listing.Launch {
	b := launchBuilder{listing.Launch{Registry: p.RegistryBaseURL, Env: map[string]string{}}}
	runtime, args := b.arguments(p.RuntimeArguments), b.arguments(p.PackageArguments)
	b.Runtime, b.Args = runtime, args
	for _, v := range p.EnvironmentVariables {
		if value, known := b.value(v, v.Name); known {
			b.Env[v.Name] = value
		} else if v.IsRequired {
			b.Needs = append(b.Needs, v.Name)
		}
	}
	return b.Launch
}

type launchBuilder struct{ listing.Launch }

// arguments gives a flag and its value as two words, which more programs read than --flag=value.
func (b *launchBuilder) arguments(inputs []mcpInput) (words []string) {
	for _, in := range inputs {
		named := in.Type == "named"
		name := cmp.Or(strings.TrimLeft(in.Name, "-"), in.ValueHint, "argument")
		if named && in.isSwitch() {
			// One with nothing to tell a user about is a fixed part of the command.
			if in.IsRequired && in.Default != "false" || in.Default == "true" || in.Description+in.Format == "" {
				words = append(words, in.Name)
			}
			continue
		}
		value, known := b.value(in, name)
		if !known && !in.IsRequired {
			continue
		}
		if !known {
			value = b.blank(name)
		}
		if named {
			words = append(words, in.Name)
		}
		words = append(words, value)
	}
	return words
}

// isSwitch reports whether a named argument takes no value. The schema has no member that says so.
func (in mcpInput) isSwitch() bool {
	const valued = "path dir directory folder root file url uri endpoint host port id name user project region database"
	if in.Value != "" || in.Format != "" {
		return in.Value == "" && in.Format == "boolean"
	}
	described := in.Default != "" || in.IsSecret || len(in.Choices) > 0 || in.Placeholder+in.ValueHint != ""
	return !described && !credential.Named(in.Name) && !naming.EndsIn(naming.Nouns(in.Name), valued)
}

// ownPath matches a path on the publisher's machine.
var ownPath = regexp.MustCompile(`^([/~]|[A-Za-z]:[/\\])`)

// value returns an input's value, if the entry gives it or leaves little choice.
func (b *launchBuilder) value(in mcpInput, name string) (string, bool) {
	isFolder := in.Format == "filepath" && !naming.EndsIn(naming.Nouns(name), "file")
	switch {
	case in.Value != "":
		return b.expand(in)
	case in.IsRequired && isFolder && (in.Default == "" || ownPath.MatchString(string(in.Default))):
		return evidence.Workspace, true
	case in.Default != "":
		return string(in.Default), true
	case !in.IsRequired:
		return "", false
	case len(in.Choices) > 0:
		return string(in.Choices[0]), true
	case in.Format == "boolean":
		return "true", true
	case in.Format == "number" && !naming.EndsIn(naming.Nouns(name), "port id"):
		return "1", true
	}
	return "", false
}

// expand replaces each {NAME} that is among an input's variables, and as the schema says, no other.
func (b *launchBuilder) expand(in mcpInput) (string, bool) {
	var pairs, blanks []string
	required := in.IsRequired
	for _, name := range slices.Sorted(maps.Keys(in.Variables)) {
		part := in.Variables[name]
		part.Variables = nil
		if !strings.Contains(string(in.Value), "{"+name+"}") {
			continue
		}
		if value, known := b.value(part, name); known {
			pairs = append(pairs, "{"+name+"}", value)
		} else {
			blanks, required = append(blanks, name), required || part.IsRequired
		}
	}
	if len(blanks) > 0 && !required {
		return "", false
	}
	b.Blanks = append(b.Blanks, blanks...)
	return strings.NewReplacer(pairs...).Replace(string(in.Value)), true
}

func (b *launchBuilder) blank(name string) string {
	b.Blanks = append(b.Blanks, name)
	return "{" + name + "}"
}
