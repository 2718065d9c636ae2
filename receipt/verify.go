package receipt

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"saydo/identity"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/safetext"
)

// A Receipt is a receipt that [Verify] found intact. Whether its signer is
// trusted is for the caller to say.
type Receipt struct {
	Content
	// Head is the hash of the last row, which identifies the receipt.
	Head string `json:"head"`
	// Signer is the key that signed the head, or "" if none did.
	Signer identity.DID `json:"signer,omitempty"`
	// Files hold the receipt as UTF-8, its rows canonical and ended by LF, however it was saved.
	Files `json:"-"`
}

// A Part says where a receipt is broken.
type Part string

// The parts, in the order in which they are checked. A receipt whose fault is
// in the signature is intact.
const (
	InRow       Part = "row"
	InAnchor    Part = "anchor"
	InSignature Part = "signature"
)

// Invalid is the first fault of a receipt. Every error of [Verify] wraps one.
type Invalid struct {
	Part Part `json:"part"`
	// Row counts from 1. For a chain that was cut, it is the first missing row.
	Row    int    `json:"row,omitempty"`
	Reason string `json:"reason"`
}

func (e *Invalid) Error() string {
	if e.Part == InRow {
		return fmt.Sprintf("row %d: %s", e.Row, e.Reason)
	}
	return fmt.Sprintf("%s: %s", e.Part, e.Reason)
}

// Verify checks a receipt's chain, its anchor and any signature, offline.
func Verify(f Files) (*Receipt, error) {
	r, err := verify(f)
	if err != nil {
		return nil, problem.Inputf("the receipt is invalid: %w", err).
			WithHint("get both files again from their issuer, or make your own with `saydo verify`")
	}
	return r, nil
}

func verify(f Files) (*Receipt, error) {
	if len(f.Receipt) > limits.ReceiptBytes {
		reason := fmt.Sprintf("the file is larger than the limit of %d MiB", limits.ReceiptBytes>>20)
		return nil, &Invalid{InRow, 1, reason}
	}
	clean := Files{Anchor: jsontree.Text(f.Anchor)}
	var r reader
	endsLine := func(c rune) bool { return c == '\n' || c == '\r' }
	for line := range bytes.FieldsFuncSeq(jsontree.Text(f.Receipt), endsLine) {
		if len(bytes.Trim(line, " \t")) == 0 {
			continue
		}
		r.rows++
		if string(bytes.Trim(line, " \t")) == "{" {
			return nil, &Invalid{InRow, r.rows, "a formatter has spread it over several lines, and each row must be one"}
		}
		row, err := parseRow(line)
		if err == nil {
			line = row.Canonical()
			err = r.next(row, line)
		}
		if err != nil {
			return nil, &Invalid{InRow, r.rows, describe(err)}
		}
		clean.Receipt = append(append(clean.Receipt, line...), '\n')
	}
	if r.last != closeType {
		return nil, &Invalid{InRow, r.rows + 1, "it is missing: the chain is cut short of its closing row"}
	}
	signer, err := r.checkAnchor(clean.Anchor)
	if err != nil {
		return nil, err
	}
	return &Receipt{Content: r.content, Head: r.head, Signer: signer, Files: clean}, nil
}

// A reader follows a chain, and gathers what it says.
type reader struct {
	rows    int
	last    rowType
	genesis string
	head    string
	open    openRow
	closing closeRow
	content Content
}

// next takes a row, and its canonical form.
func (r *reader) next(row *jsontree.Node, line []byte) error {
	previous := row.Member("prev_hash").Str()
	if row.Member("row_hash").Str() != rowHash(row) {
		return errors.New("its hash is wrong: the row was changed")
	}
	if seq := row.Member("seq"); seq == nil || seq.Kind != '0' || seq.Text != strconv.Itoa(r.rows) {
		return errors.New(`its "seq" is not its place: a row was removed, added or moved`)
	}
	if r.rows > 1 && previous != r.head {
		return errors.New("it does not follow from the row before it: one of them was replaced")
	}
	kind := rowType(row.Member("type").Str())
	if !r.mayFollow(kind) {
		return fmt.Errorf("a row of type %s does not belong here", clip(string(kind)))
	}
	r.last, r.head = kind, row.Member("row_hash").Str()
	if err := r.read(kind, line); err != nil {
		return err
	}
	if r.rows == 1 {
		return r.checkGenesis(previous)
	}
	return nil
}

// checkGenesis takes the "prev_hash" of the first row.
func (r *reader) checkGenesis(previous string) error {
	r.genesis = r.open.genesis(genesisPrefix)
	if early := r.open.genesis(earlyGenesisPrefix); r.content.Legacy && previous == hash(early, nil) {
		r.genesis = early
	}
	if previous != hash(r.genesis, nil) {
		return errors.New("it does not start from its own declaration and subject")
	}
	return nil
}

func (r *reader) mayFollow(kind rowType) bool {
	place := slices.Index(rowOrder, kind)
	if r.rows <= leadingRows {
		return place == r.rows-1
	}
	return r.last != closeType && place >= max(leadingRows, slices.Index(rowOrder, r.last))
}

// parseRow accepts only JSON that every reader takes the same way.
func parseRow(line []byte) (*jsontree.Node, error) {
	if _, err := jsontext.NewDecoder(bytes.NewBuffer(line)).ReadValue(); err != nil {
		return nil, err
	}
	row, err := jsontree.Parse(line)
	switch {
	case err != nil:
		return nil, err
	case row.Kind != '{':
		return nil, errors.New("it is not a JSON object")
	case !integersOnly(row):
		return nil, errors.New("it holds a number that is not a small integer")
	}
	return row, nil
}

// smallInteger matches integers that every language holds exactly.
var smallInteger = regexp.MustCompile(`^-?[0-9]{1,15}$`)

func integersOnly(n *jsontree.Node) bool {
	if n.Kind == '0' {
		return smallInteger.MatchString(n.Text)
	}
	return !slices.ContainsFunc(n.Children, func(child *jsontree.Node) bool { return !integersOnly(child) })
}

// describe words a decoder's error for people.
func describe(err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Sprintf("it repeats the member %s", clip(syntax.JSONPointer.LastToken()))
		}
		return fmt.Sprintf("it is not JSON: %v", syntax.Err)
	}
	if semantic, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
		return fmt.Sprintf("the value at %s has the wrong type", clip(string(semantic.JSONPointer)))
	}
	return err.Error()
}

// clip quotes untrusted text for an error.
func clip(s string) string { return strconv.Quote(safetext.Clip(s, 80)) }
