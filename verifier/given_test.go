package verifier_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"saydo/internal/report/reporttest"
	"saydo/receipt"
	"saydo/verifier"
)

const aDeclaration = `{"declarationVersion": "0.2.0", "invariants": []}`

// A run is a sealed receipt, saved as its two files and as its page.
type run struct {
	receipt.Files
	page                              []byte
	receiptPath, anchorPath, pagePath string
}

func save(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func savedRun(t *testing.T, name string, c receipt.Content) run {
	t.Helper()
	files := sealed(t, c, issuer)
	page, err := verifier.Page(files)
	if err != nil {
		t.Fatal(err)
	}
	return run{
		files, page, save(t, name+receipt.ReceiptSuffix, files.Receipt),
		save(t, name+receipt.AnchorSuffix, files.Anchor), save(t, name+".html", page),
	}
}

func edited(rows []byte) []byte { return bytes.Replace(rows, []byte(`"fail"`), []byte(`"pass"`), 1) }

func (b tab) drop(paths ...string) {
	b.Helper()
	b.after(func() error {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
		for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
			event := input.DispatchDragEventParams{Type: step, X: 200, Y: 100, Data: data}
			if _, err := chromedp.Call(b.Ctx, input.DispatchDragEvent, event); err != nil {
				return err
			}
		}
		return nil
	})
}

// pasteAtCaret pastes as a person does, adding to whatever the box holds.
func (b tab) pasteAtCaret(selector string, text []byte) {
	b.Helper()
	b.after(func() error {
		eval[bool](b, `(document.querySelector(%s).focus(), true)`, selector)
		_, err := chromedp.Call(b.Ctx, input.InsertText, input.InsertTextParams{Text: string(text)})
		return err
	})
}

// says checks the headline, and that each phrase can be seen.
func (b tab) says(headline string, phrases ...string) {
	b.Helper()
	if got := b.Text(".hero h1"); got != headline {
		b.Errorf("the page says %q, want %q: %s", got, headline, b.Text(".hero .lead"))
	}
	visible := eval[string](b, `document.body.innerText`)
	for _, phrase := range phrases {
		if !strings.Contains(visible, phrase) {
			b.Errorf("the page does not say %q:\n%.900s", phrase, visible)
		}
	}
}

func TestAPairIsCheckedWhateverComesWithIt(t *testing.T) {
	b, good := newTab(t), savedRun(t, "good", reporttest.Passing(1))
	b.Open("index.html")
	b.choose(good.receiptPath, good.anchorPath, good.pagePath)
	b.says("Conformant", "good.receipt.jsonl is a receipt", "good.anchor.json is an anchor",
		"good.html is a run’s page. Only its receipt was checked")
	if b.Count(".results") > 0 {
		t.Error("one run is shown as several")
	}
	b.choose(good.anchorPath, good.receiptPath, save(t, "notes.json", []byte(aDeclaration)))
	b.says("Conformant", "notes.json is a declaration")
}

func TestAPairIsCheckedInWhicheverBoxesItIsPasted(t *testing.T) {
	b, good := newTab(t), savedRun(t, "good", reporttest.Passing(1))
	rows, anchor := string(good.Receipt), string(good.Anchor)
	for _, texts := range [][2]string{{anchor, rows}, {rows + anchor, ""}, {"", anchor + rows}} {
		b.Open("index.html")
		for i, box := range []string{"#receipt", "#anchor"} {
			if texts[i] != "" {
				b.paste(box, texts[i])
			}
		}
		b.says("Conformant")
	}
}

func TestEveryPairGetsItsResultAndTheWorstComesFirst(t *testing.T) {
	b := newTab(t)
	good, bad := savedRun(t, "good", reporttest.Passing(1)), savedRun(t, "bad", reporttest.Failing())
	b.Open("index.html")
	b.choose(bad.receiptPath, bad.anchorPath, good.anchorPath, good.receiptPath)
	b.says("Not conformant", "bad.receipt.jsonl, bad.anchor.json", "good.receipt.jsonl, good.anchor.json")
	if got := b.Text(".results .pill"); got != "Not conformant|Conformant" {
		t.Fatalf("the results are %q", got)
	}
	b.Must(chromedp.Do(b.Ctx, chromedp.Click(chromedp.CSS(".results button:last-child"))))
	b.says("Conformant")

	// An edited copy claims the same head as the receipt in the page.
	b.choose(bad.pagePath, save(t, "copy.jsonl", edited(bad.Receipt)))
	b.says("Invalid receipt", "copy.jsonl", "2 results")
}

func TestHalfAPairIsNotCheckedYet(t *testing.T) {
	b, good := newTab(t), savedRun(t, "good", reporttest.Passing(1))
	for _, order := range [][3]string{
		{good.receiptPath, good.anchorPath, "good.receipt.jsonl needs its anchor"},
		{good.anchorPath, good.receiptPath, "good.anchor.json is an anchor, and needs its receipt"},
	} {
		b.Open("index.html")
		b.choose(order[0])
		b.says("Not checked yet", order[2])
		if eval[bool](b, `[...document.querySelectorAll(".bad, .good")].some((e) => e.checkVisibility())`) {
			t.Errorf("half a pair is judged: %s", b.Text(".bad, .good"))
		}
		b.choose(order[1])
		b.says("Conformant")
	}
}

func TestAFileThatWillNotDoIsNamedWithTheCause(t *testing.T) {
	b, good := newTab(t), savedRun(t, "good", reporttest.Passing(1))
	empty := save(t, "empty.anchor.json", nil)
	b.Open("index.html")
	b.choose(empty)
	b.says("Not checked yet", "empty.anchor.json is empty")
	b.choose(good.receiptPath, empty)
	b.says("Not checked yet", "empty.anchor.json is empty", "good.receipt.jsonl needs its anchor")

	b.choose(good.receiptPath, save(t, "cut.anchor.json", regexp.MustCompile(`"genesis".*`).ReplaceAll(good.Anchor, nil)))
	b.says("Anchor does not match", `it has no "genesis"`)
	if got := b.Text(".hero code"); got != "cut.anchor.json" {
		t.Errorf("the page blames %q", got)
	}
	b.choose(good.anchorPath)
	b.says("Conformant")

	spread := bytes.ReplaceAll(good.Receipt, []byte(`{"`), []byte("{\n  \""))
	b.choose(save(t, "spread.jsonl", spread), good.anchorPath)
	b.says("Invalid receipt", "a formatter has spread it")
	_, err := receipt.Verify(receipt.Files{Receipt: spread, Anchor: good.Anchor})
	if err == nil || !strings.Contains(err.Error(), "a formatter has spread it") {
		t.Errorf("Go says %v", err)
	}

	// What is left of a faulty pair is not held against the next receipt.
	b.choose(save(t, "cut.jsonl", good.Receipt[:len(good.Receipt)/2]), good.anchorPath)
	b.says("Invalid receipt")
	b.choose(savedRun(t, "next", reporttest.Passing(2)).receiptPath)
	b.says("Not checked yet")
	b.choose(good.pagePath)

	folder := filepath.Join(t.TempDir(), "downloads")
	b.Must(os.Mkdir(folder, 0o755))
	b.drop(folder)
	b.says("Not checked yet", "downloads is a folder")
	if green := b.Green(); len(green) > 0 {
		t.Errorf("the earlier result is still green: %q", green)
	}
}

func TestCheckingAnotherReceiptStartsAFreshPair(t *testing.T) {
	b := newTab(t)
	good, bad := savedRun(t, "good", reporttest.Passing(1)), savedRun(t, "bad", reporttest.Failing())
	b.openWith(good.Files)
	for _, next := range []struct {
		run
		headline string
	}{{bad, "Not conformant"}, {good, "Conformant"}} {
		b.Must(chromedp.Do(b.Ctx, chromedp.Click(chromedp.CSS("#files > summary"))))
		b.pasteAtCaret("#receipt", next.Receipt)
		b.says("Not checked yet")
		b.pasteAtCaret("#anchor", next.Anchor)
		if b.says(next.headline); t.Failed() {
			return
		}
	}

	b.Must(chromedp.Do(b.Ctx, chromedp.Click(chromedp.CSS("#files > summary"))))
	b.pasteAtCaret("#receipt", edited(bad.Receipt))
	b.says("Invalid receipt")
	b.after(func() error { return chromedp.Do(b.Ctx, chromedp.Click(chromedp.CSS("#again"))) })
	b.paste("#receipt", string(good.page))
	b.says("Conformant")
}

func TestOnAPhoneTheAnswerComesIntoViewWithTheFocus(t *testing.T) {
	b, bad := newTab(t), savedRun(t, "bad", reporttest.Failing())
	b.Screen(320, "light")
	for headline, rows := range map[string][]byte{"Invalid receipt": edited(bad.Receipt), "Not conformant": bad.Receipt} {
		b.Open("index.html")
		b.pasteAtCaret("#anchor", bad.Anchor)
		b.pasteAtCaret("#receipt", rows)
		b.says(headline)
		seen := eval[bool](b, `(({ top, bottom }) => top >= 0 && bottom <= innerHeight)(
			document.querySelector(".hero h1").getBoundingClientRect())`)
		if focus := eval[string](b, `document.activeElement.id`); !seen || focus != "answer" {
			t.Errorf("%s: in view %t, with the focus on %q", headline, seen, focus)
		}
	}

	b.Open("index.html")
	b.pasteAtCaret("#receipt", bad.Receipt)
	b.pasteAtCaret("#receipt", []byte("x"))
	if focus := eval[string](b, `document.activeElement.id`); focus != "receipt" {
		t.Errorf("typing lost the focus to %q", focus)
	}
}
