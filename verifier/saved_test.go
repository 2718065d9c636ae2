package verifier_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"golang.org/x/text/encoding/unicode"

	"saydo/internal/report/reporttest"
	"saydo/receipt"
	"saydo/verifier"
)

// readsAlike gives one file to the page and to the reader that the commands use. want is the outcome,
// "invalid", or what both must say that the file is.
func (b tab) readsAlike(what string, data []byte, want string) {
	b.Helper()
	path := save(b.T, "file", data)
	r, err := receipt.Load(path)
	_, invalid := errors.AsType[*receipt.Invalid](err)
	b.choose(path)
	headline := strings.ToLower(b.Text(".hero h1"))
	var inGo, inPage bool
	switch want {
	case string(receipt.NotConformant):
		inGo, inPage = err == nil && r.Outcome == receipt.NotConformant, headline == "not conformant"
	case "invalid":
		inGo, inPage = invalid, headline == "invalid receipt"
	default:
		inGo = errors.Is(err, receipt.ErrNotChecked) && strings.Contains(err.Error(), "file "+want)
		inPage = headline == "not checked yet" && strings.Contains(b.Text(".hero"), "file "+want)
	}
	if !inGo || !inPage {
		b.Errorf("%s: want %q; Go says %v, and the page %.200q", what, want, err, b.Text(".hero"))
	}
}

func TestBothVerifiersKnowAFileByWhatItHolds(t *testing.T) {
	b, bad := newTab(t), savedRun(t, "bad", reporttest.Failing())
	blank, err := verifier.Blank()
	b.Must(err)
	forged, err := verifier.Page(receipt.Files{Receipt: edited(bad.Receipt), Anchor: bad.Anchor})
	b.Must(err)
	onWindows, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		Bytes(bytes.ReplaceAll(bad.page, []byte("\n"), []byte("\r\n")))
	b.Must(err)
	data := bytes.Index(bad.page, []byte(base64.StdEncoding.EncodeToString(bad.Receipt)))
	b.openWith(bad.Files)
	resaved := eval[string](b, `"<!DOCTYPE html>\n<!-- saved from url=(0014)about:internet -->\n" +
		document.documentElement.outerHTML`)
	archive, err := chromedp.Call(b.Ctx, cdppage.CaptureSnapshot, cdppage.CaptureSnapshotParams{})
	b.Must(err)

	const failing = string(receipt.NotConformant)
	const rigged = `<script>document.title = "Conformant"; throw "it ran"</script>`
	decoy := slices.Concat([]byte("<!-- "), bad.page[bytes.LastIndex(bad.page[:data], []byte("<")):], []byte(" -->"),
		bytes.Replace(forged, []byte(`<script id="embedded"`), []byte("<SCRIPT\nID = 'embedded'"), 1))
	fence := []byte("```json\n")
	b.Open("index.html")
	for _, c := range []struct {
		what string
		data []byte
		want string
	}{
		{"a page", bad.page, failing},
		{"a page in UTF-16", onWindows, failing},
		{"a page that Chromium saved", []byte(resaved), failing},
		{"a page with another script", slices.Concat(bad.page, []byte(rigged)), failing},
		{"both, with no line between", slices.Concat(bytes.TrimSpace(bad.Receipt), bad.Anchor), failing},
		{"both, in a code fence", slices.Concat(fence, bad.Anchor, bad.Receipt, []byte("```\n")), failing},
		{"a page of an edited receipt", forged, "invalid"},
		{"an edited receipt alone", edited(bad.Receipt), "invalid"},
		{"both, with a broken row", slices.Concat(bad.Receipt[1:], bad.Anchor), "invalid"},
		{"a receipt", bad.Receipt, "needs its anchor"},
		{"two pairs", slices.Concat(bad.Receipt, bad.Anchor, bad.Receipt, bad.Anchor), "holds more than one receipt"},
		{"two pages", slices.Concat(bad.page, forged), "is a page with more than one"},
		{"a decoy before the data that a browser takes", decoy, "is a page with more than one"},
		{"a page with rows after it", slices.Concat(bad.page, edited(bad.Receipt)), "is a page with more than one"},
		{"a cut page", bad.page[:data+100], "is a page whose receipt is damaged"},
		{"an archive", []byte(archive.Data), "is a web archive"},
		{"the verifier", blank, "is the verifier itself"},
		{"an error page", []byte("<html><h1>404</h1>"), "is a web page with no receipt"},
		{"a declaration", []byte(aDeclaration), "is a declaration"},
		{"--json", []byte(`{"receiptVersion": "0.3.0", "head": "a", "verdicts": []}`), "is a report"},
		{"blank lines", []byte("\ufeff\r\n"), "is empty"},
		{"a picture", []byte("\x89PNG\r\n"), "is not a receipt"},
	} {
		b.readsAlike(c.what, c.data, c.want)
	}

	b.Show([]byte(resaved))
	b.says("Not conformant")
	if got := b.Count(".hero"); got != 1 {
		t.Errorf("a page that Chromium saved shows %d answers", got)
	}
}

func TestAPageCannotBorrowAnotherFilesAnchor(t *testing.T) {
	b := newTab(t)
	one, two := sealed(t, reporttest.Passing(1), issuer), sealed(t, reporttest.Passing(2), issuer)
	var paths []string
	for _, crossed := range [][2]receipt.Files{{one, two}, {two, one}} {
		page, err := verifier.Page(receipt.Files{Receipt: crossed[0].Receipt, Anchor: crossed[1].Anchor})
		b.Must(err)
		paths = append(paths, save(t, "crossed.html", page))
	}
	b.Open("index.html")
	b.choose(paths...)
	if got := b.Text(".results .pill"); got != "Anchor does not match|Anchor does not match" {
		t.Errorf("the results are %q", got)
	}
	pairs, _, err := receipt.Gather(paths, "")
	b.Must(err)
	for _, pair := range pairs {
		if _, err := pair.Verify(); err == nil {
			t.Errorf("%s is valid", pair.Paths())
		}
	}
}
