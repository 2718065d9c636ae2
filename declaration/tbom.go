package declaration

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"saydo/internal/jsontree"
	"saydo/internal/problem"
	"saydo/internal/safetext"
)

const tbomVersion = "1.0.2"

// A TBOM is a Tool Bill of Materials, kept as it was written.
type TBOM struct{ source }

// An attestation is an element of a TBOM's attestations[], which allows no other member.
type attestation struct {
	Type          string `json:"type"`
	Issuer        Org    `json:"issuer"`
	IssuedAt      string `json:"issuedAt"`
	SubjectDigest string `json:"subjectDigest"`
	Evidence      string `json:"evidence"`
}

// ParseTBOM reads a TBOM 1.0.2. It checks only what attaching relies on, and no signature.
func ParseTBOM(name string, data []byte) (*TBOM, error) {
	src, err := parseSource(name, data)
	if err != nil {
		return nil, err
	}
	list := src.root.Member("attestations")
	identified := src.root.Member("tbomVersion").Str() == tbomVersion && src.root.Member("serialNumber").Str() != ""
	if !identified || list != nil && list.Kind != '[' {
		return nil, problem.Inputf("%s is not a TBOM of version %s", name, tbomVersion).
			WithHint("name the declaration first, and then the TBOM")
	}
	return &TBOM{src}, nil
}

// Describes returns an error unless t and d are about the same version, with the same tools.
func (t *TBOM) Describes(d *Document) error {
	if version := t.root.At("subject", "version").Str(); version != d.Subject.Version {
		declared := quote(d.Subject.Version)
		return problem.Inputf("%s is for version %s, and %s for %s", t.name, quote(version), d.Name, declared).
			WithHint("make both from the same release")
	}
	var tools []json.RawMessage
	for _, tool := range t.root.Member("tools").Elements() {
		tools = append(tools, tool.Compact())
	}
	if m := CompareBinding(d.Binding.Tools, tools); !m.None() {
		names := quoteAll(slices.Concat(m.Drifted, m.Missing, m.Undeclared))
		return problem.Inputf("%s and %s disagree on the tools %s", t.name, d.Name, safetext.List(names, 10)).
			WithHint("make both from the same build of the server")
	}
	return nil
}

// LinkedFrom returns d's file with binding.tbom pointing at t, or nil if it
// already does. The link has no digest, since t will hold d's. It makes d's signatures stale.
func (t *TBOM) LinkedFrom(d *Document) []byte {
	serial := t.root.Member("serialNumber").Str()
	if link := d.Binding.TBOM; link != nil && strings.EqualFold(link.SerialNumber, serial) {
		return nil
	}
	linked, link := d.source, &jsontree.Node{Kind: '{'}
	link.Set("serialNumber", jsontree.String(serial))
	linked.root = jsontree.Of(linked.text)
	linked.root.Member("binding").Set("tbom", link)
	return linked.encode()
}

// Attach returns t's file with an attestation that points at d, in place of any
// earlier one for it, or nil if it is there already. evidence is the URI where d
// is published; "" stands for d's serial number. It makes t's signatures stale.
func (t *TBOM) Attach(d *Document, evidence string, now time.Time) ([]byte, error) {
	evidence = cmp.Or(evidence, d.SerialNumber)
	if u, err := url.Parse(evidence); err != nil || !u.IsAbs() || strings.ContainsAny(evidence, ` \`) {
		return nil, problem.Inputf("%s is not a URI", quote(evidence)).
			WithHint("give the address where the declaration will be published, starting with https://")
	}
	added, err := jsontree.From(attestation{
		Type:          "custom",
		Issuer:        d.Subject.Supplier,
		IssuedAt:      now.UTC().Format(time.RFC3339),
		SubjectDigest: d.Digest,
		Evidence:      evidence,
	})
	if err != nil {
		return nil, err
	}
	list := &jsontree.Node{Kind: '['}
	for _, old := range t.root.Member("attestations").Elements() {
		if bytes.Equal(old.Without("issuedAt").Canonical(), added.Without("issuedAt").Canonical()) {
			return nil, nil
		}
		points := old.Member("evidence").Str()
		if old.Member("type").Str() != "custom" || points != evidence && points != d.SerialNumber {
			list.Children = append(list.Children, old)
		}
	}
	list.Children = append(list.Children, added)
	attached := t.source
	attached.root = jsontree.Of(attached.text)
	attached.root.Set("attestations", list)
	return attached.encode(), nil
}
