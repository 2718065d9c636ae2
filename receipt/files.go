package receipt

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"saydo/internal/problem"
)

// The endings of a receipt's two file names.
const (
	ReceiptSuffix = ".receipt.jsonl"
	AnchorSuffix  = ".anchor.json"
)

// Files are the contents of a receipt and of its anchor.
type Files struct{ Receipt, Anchor []byte }

// ReadFiles reads one receipt and its anchor as [Gather] does, and verifies nothing. The path may be that of
// either, or of a page. If there is no whole pair, the error wraps [ErrNotChecked].
func ReadFiles(path, anchorPath string) (Files, error) {
	pairs, _, err := Gather([]string{path}, anchorPath)
	if err != nil {
		return Files{}, err
	}
	pair := pairs[len(pairs)-1] // This one has the anchor that was named.
	if pair.lack != nil {
		return Files{}, pair.notChecked()
	}
	return pair.Files, nil
}

// Load reads a page, or a receipt with the anchor beside it, and verifies it.
func Load(path string) (*Receipt, error) {
	pairs, _, err := Gather([]string{path}, "")
	if err != nil {
		return nil, err
	}
	return pairs[0].Verify()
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
