package verifier_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"saydo/identity"
	"saydo/internal/testenv/browsertest"
	"saydo/receipt"
	"saydo/verifier"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// A tab holds the verifier. Its test fails if the page asks for anything but itself.
type tab struct{ *browsertest.Tab }

func newTab(t *testing.T) tab {
	t.Helper()
	b := tab{browsertest.NewTab(t)}
	t.Cleanup(func() {
		if len(b.Requests()) == 0 {
			t.Error("not even the request for the page was seen")
		}
		for _, u := range b.Requests() {
			if u != "data:," && (!strings.HasPrefix(u, "file:") || !strings.HasSuffix(u, "/index.html")) {
				t.Error("the page asked for", u)
			}
		}
	})
	return b
}

func eval[T any](b tab, script string, args ...any) T {
	b.Helper()
	return browsertest.Eval[T](b.Tab, script, args...)
}

// after runs an action that the page hears of in its own time, and waits for the check that it starts.
func (b tab) after(action func() error) {
	b.Helper()
	eval[string](b, `document.body.ariaBusy = "true"`)
	b.Must(action())
	b.Settle()
}

// openWith opens the page that `verify --html` writes.
func (b tab) openWith(files receipt.Files) {
	b.Helper()
	page, err := verifier.Page(files)
	b.Must(err)
	b.Show(page)
}

// showRun gives a receipt to the page that is open, which costs far less than opening another.
func (b tab) showRun(files receipt.Files) {
	b.Helper()
	eval[bool](b, `takeFiles([new File([%s], "receipt"), new File([%s], "anchor")].map((f) => readFile(f, false)))
		.then(() => true)`, string(files.Receipt), string(files.Anchor))
}

func (b tab) choose(paths ...string) {
	b.Helper()
	b.after(func() error { return chromedp.Do(b.Ctx, chromedp.SetUploadFiles("#choose", paths)) })
}

func (b tab) paste(selector, text string) {
	b.Helper()
	eval[bool](b, `Object.assign(document.querySelector(%s), {value: %s}).dispatchEvent(new Event("input"))`, selector, text)
	b.Settle()
}

var issuer = identity.Generate()

func sealed(t *testing.T, c receipt.Content, key *identity.Key) receipt.Files {
	t.Helper()
	files, _, err := receipt.Seal(c, key)
	if err != nil {
		t.Fatal(err)
	}
	return files
}
