package receipt

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"saydo/internal/jsontree"
	"saydo/internal/limits"
	"saydo/internal/problem"
)

// The endings of a receipt's two file names.
const (
	ReceiptSuffix = ".receipt.jsonl"
	AnchorSuffix  = ".anchor.json"
)

// Files are the contents of a receipt and of its anchor.
type Files struct{ Receipt, Anchor []byte }

// ReadFiles reads a receipt and its anchor, and verifies nothing. An empty anchorPath
// means the file beside the receipt. If there is no anchor, the error wraps an [Invalid].
func ReadFiles(receiptPath, anchorPath string) (Files, error) {
	if stem, ok := strings.CutSuffix(receiptPath, AnchorSuffix); ok {
		return Files{}, problem.Inputf("%s is an anchor", receiptPath).
			WithHint("name its receipt, %s", stem+ReceiptSuffix)
	}
	chain, err := jsontree.ReadFile(receiptPath, limits.ReceiptBytes)
	if err != nil {
		return Files{}, problem.Inputf("cannot read the receipt: %w", err).
			WithHint("name a file that `saydo verify` wrote, ending in %s", ReceiptSuffix)
	}
	if anchorPath == "" {
		anchorPath = anchorBeside(receiptPath)
	}
	anchor, err := jsontree.ReadFile(anchorPath, limits.AnchorBytes)
	if errors.Is(err, fs.ErrNotExist) {
		err = &Invalid{Part: InAnchor, Reason: anchorPath + " " + anchorMissing}
	}
	if err != nil {
		return Files{}, problem.Inputf("%w", err).
			WithHint("a receipt comes with a file ending in %s: put it beside the receipt", AnchorSuffix)
	}
	return Files{chain, anchor}, nil
}

// Load reads a receipt with the anchor beside it, and verifies it.
func Load(receiptPath string) (*Receipt, error) {
	files, err := ReadFiles(receiptPath, "")
	if err != nil {
		return nil, err
	}
	r, err := Verify(files)
	if err != nil {
		return nil, problem.Inputf("%s: %w", receiptPath, err)
	}
	return r, nil
}

// anchorBeside also pairs names that a download has changed, such as "notes.receipt (1).jsonl".
func anchorBeside(receiptPath string) string {
	dir, name := filepath.Split(strings.TrimSuffix(receiptPath, filepath.Ext(receiptPath)))
	if i := strings.LastIndex(name, "receipt"); i >= 0 {
		return dir + name[:i] + "anchor" + name[i+len("receipt"):] + ".json"
	}
	return dir + name + AnchorSuffix
}

// Write saves both files in dir, which it makes if need be. Each appears whole,
// and the anchor first, so a receipt that can be seen has its anchor.
func (f Files) Write(dir, slug string) (receiptPath, anchorPath string, err error) {
	receiptPath, anchorPath = filepath.Join(dir, slug+ReceiptSuffix), filepath.Join(dir, slug+AnchorSuffix)
	err = os.MkdirAll(filepath.Clean(dir), 0o755)
	if err == nil {
		err = maybe.WriteFile(anchorPath, f.Anchor, 0o644)
	}
	if err == nil {
		err = maybe.WriteFile(receiptPath, f.Receipt, 0o644)
	}
	if err != nil {
		return "", "", problem.Harnessf("cannot save the receipt: %w", err).
			WithHint("check that %s is a folder that you can write to, with space left", filepath.Clean(dir))
	}
	return receiptPath, anchorPath, nil
}
