package receipt

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/jsontree"
	"saydo/internal/limits"
	"saydo/internal/problem"
)

// A Pair is a receipt and its anchor, with the files that held them. A page holds both.
type Pair struct {
	Files
	ReceiptPath, AnchorPath string
	// InPage says that the receipt was taken from a page, whose text and script nobody has checked.
	InPage bool
	// lack says why there is not a whole pair to check.
	lack error
}

// ErrNotChecked marks files that hold no receipt with its anchor. That is no fault of a receipt.
var ErrNotChecked = errors.New("not checked")

// Paths names the pair's files, each once.
func (p Pair) Paths() []string {
	return slices.Compact([]string{cmp.Or(p.ReceiptPath, p.AnchorPath), cmp.Or(p.AnchorPath, p.ReceiptPath)})
}

func (p Pair) whole() bool { return p.Receipt != nil && p.Anchor != nil }

// Lack says what keeps the pair from being whole, naming the file, or is nil.
func (p Pair) Lack() error { return p.lack }

// PathOf returns the file that holds a fault.
func (p Pair) PathOf(fault *Invalid) string {
	if fault.Part == InRow {
		return p.ReceiptPath
	}
	return p.AnchorPath
}

// Verify is [Verify] with the file named. Its error wraps an [Invalid] or [ErrNotChecked].
func (p Pair) Verify() (*Receipt, error) {
	r, err := Verify(p.Files)
	fault, invalid := errors.AsType[*Invalid](err)
	if !invalid {
		return r, err
	}
	// A broken row is broken whatever its anchor would say.
	if p.lack == nil || p.Receipt != nil && fault.Part == InRow {
		return nil, problem.Inputf("%s: %w", p.PathOf(fault), err)
	}
	return nil, p.notChecked()
}

func (p Pair) notChecked() error {
	return problem.Inputf("%w: %w", ErrNotChecked, p.lack).
		WithHint("a receipt is two files side by side, NAME%s and NAME%s, or the one page that "+
			"`saydo verify --html` writes and a registry's \"Download the receipt\" gives", ReceiptSuffix, AnchorSuffix)
}

// Gather reads receipts, anchors and pages in any order, pairs them by what they hold, and verifies nothing.
// A half looks beside itself for the other, unless anchorPath names the anchor of every receipt.
// Each file is in some pair, if only to say why it cannot be checked. Only a declaration that comes
// with a receipt is skipped.
func Gather(paths []string, anchorPath string) (pairs []Pair, skipped []error, err error) {
	var files, unusable []Pair
	for _, path := range paths {
		file, err := readSaved(path)
		if err != nil {
			return nil, nil, err
		}
		if file.lack == nil {
			files = append(files, file)
		} else {
			unusable = append(unusable, file)
		}
	}
	for _, pair := range match(files) {
		if anchorPath != "" && pair.whole() {
			pairs = append(pairs, pair) // The anchor that it came with is checked too.
		}
		if err := pair.complete(anchorPath); err != nil {
			return nil, nil, err
		}
		pairs = append(pairs, pair)
	}
	for _, file := range unusable {
		if len(files) > 0 && errors.Is(file.lack, errDeclaration) {
			skipped = append(skipped, file.lack)
		} else {
			pairs = append(pairs, file)
		}
	}
	return pairs, skipped, nil
}

// readSaved returns what one file holds. Its error is for a file that cannot be read.
func readSaved(path string) (Pair, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return Pair{}, problem.Inputf("%s is a folder", path).
			WithHint("name the receipt in it, which ends in %s", ReceiptSuffix)
	}
	saved, err := jsontree.ReadFile(path, limits.PageBytes)
	if err != nil {
		return Pair{}, problem.Inputf("cannot read the receipt: %w", err).
			WithHint("name a file that `saydo verify` wrote, ending in %s or .html", ReceiptSuffix)
	}
	text := jsontree.Text(saved)
	files, err := unpack(text)
	if err != nil {
		err = fmt.Errorf("%s %w", path, err)
	}
	return Pair{Files: files, ReceiptPath: path, AnchorPath: path, InPage: pageStart.Match(text), lack: err}, nil
}

// match joins each half to every counterpart that claims the same head, so that an edited copy is not passed
// over. If that leaves one of each, they were meant for each other. Any more are left as halves.
// A file that holds both may lend a half, but is always checked as it is, too.
func match(files []Pair) (pairs []Pair) {
	var receipts, anchors []int
	claimed := make([]string, len(files))
	for i, f := range files {
		if f.whole() {
			pairs = append(pairs, f)
		}
		if f.Receipt != nil {
			receipts = append(receipts, i)
		}
		if f.Anchor != nil {
			anchors, claimed[i] = append(anchors, i), lastValue(headValue, f.Anchor)
		}
	}
	joined := map[int]bool{}
	for _, r := range receipts {
		head := lastValue(rowHashValue, files[r].Receipt)
		for _, a := range anchors {
			if claimed[a] == head && (!files[r].whole() || !files[a].whole()) {
				pairs, joined[r], joined[a] = append(pairs, join(files[r], files[a])), true, true
			}
		}
	}
	taken := func(i int) bool { return joined[i] || files[i].whole() }
	receipts, anchors = slices.DeleteFunc(receipts, taken), slices.DeleteFunc(anchors, taken)
	if len(receipts) == 1 && len(anchors) == 1 {
		return append(pairs, join(files[receipts[0]], files[anchors[0]]))
	}
	for _, i := range slices.Concat(receipts, anchors) {
		pairs = append(pairs, files[i])
	}
	return pairs
}

// join takes the receipt of one file and the anchor of another.
func join(r, a Pair) Pair {
	r.Anchor, r.AnchorPath = a.Anchor, a.AnchorPath
	return r
}

// complete gives a half its other half, or else its lack.
func (p *Pair) complete(anchorPath string) error {
	switch {
	case p.Receipt == nil:
		// If an anchor was named as the receipt, the two were swapped.
		other, err := readOther(cmp.Or(anchorPath, receiptBeside(p.AnchorPath)))
		p.Receipt = other.Receipt
		if p.Receipt == nil {
			p.lack = fmt.Errorf("%s is an anchor, and needs its receipt: %w", p.AnchorPath,
				cmp.Or(other.lack, fmt.Errorf("%s is not one", other.ReceiptPath)))
			return err
		}
		p.ReceiptPath, p.InPage = other.ReceiptPath, other.InPage
	case p.Anchor == nil || anchorPath != "":
		other, err := readOther(cmp.Or(anchorPath, anchorBeside(p.ReceiptPath)))
		p.Anchor = other.Anchor
		if p.Anchor == nil {
			p.lack = fmt.Errorf("%s needs its anchor: %w", p.ReceiptPath,
				cmp.Or(other.lack, fmt.Errorf("%s is not one", other.AnchorPath)))
			return err
		}
		p.AnchorPath = other.AnchorPath
	}
	return nil
}

// readOther is readSaved for a file that may be missing.
func readOther(path string) (Pair, error) {
	file, err := readSaved(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Pair{lack: fmt.Errorf("%s is missing", path)}, nil
	}
	return file, err
}

func anchorBeside(receiptPath string) string {
	return beside(receiptPath, "receipt", "anchor", ".json")
}
func receiptBeside(anchorPath string) string {
	return beside(anchorPath, "anchor", "receipt", ".jsonl")
}

// beside also pairs names that a download has changed, such as "notes.receipt (1).jsonl".
func beside(path, word, otherWord, otherExt string) string {
	dir, name := filepath.Split(strings.TrimSuffix(path, filepath.Ext(path)))
	if i := strings.LastIndex(name, word); i >= 0 {
		return dir + name[:i] + otherWord + name[i+len(word):] + otherExt
	}
	return dir + name + "." + otherWord + otherExt
}
