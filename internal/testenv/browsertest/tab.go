package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A Tab is a page in Chromium. Its test fails if a script throws.
type Tab struct {
	*testing.T
	// Ctx is for actions of chromedp that have no method here.
	Ctx context.Context

	mu       sync.Mutex
	requests []string
	thrown   []string
}

// idle holds a tab that a test has finished with, since a new one costs a process.
var idle = make(chan context.Context, 1)

// NewTab gives a test a tab of its own. It may still show the last page of an earlier test.
func NewTab(t *testing.T) *Tab {
	t.Helper()
	shared := browser(t)
	var opened context.Context
	select {
	case opened = <-idle:
	default:
		opened, _ = chromedp.NewContext(shared) // It ends with the browser.
	}
	if err := chromedp.Do(opened, chromedp.ResetViewport()); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(opened, 5*time.Minute)
	tab := &Tab{T: t, Ctx: ctx}
	tab.Media("", "light")
	t.Cleanup(func() {
		cancel()
		release(opened, !t.Failed())
		tab.mu.Lock()
		defer tab.mu.Unlock()
		for _, thrown := range tab.thrown {
			t.Error("the page threw", thrown)
		}
	})
	tab.Must(chromedp.Listen(ctx, tab.hear))
	return tab
}

// release keeps a tab for the next test, or closes it. The script of a test that failed may still be running.
func release(opened context.Context, sound bool) {
	if sound {
		select {
		case idle <- opened:
			return
		default:
		}
	}
	_ = chromedp.Cancel(opened) // The browser may be gone already.
}

func (tab *Tab) hear(event any) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		tab.thrown = append(tab.thrown, e.ExceptionDetails.Exception.Description)
	case *network.EventRequestWillBeSent:
		tab.requests = append(tab.requests, e.Request.URL)
	}
}

// Requests returns every address that the tab has asked for.
func (tab *Tab) Requests() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return slices.Clone(tab.requests)
}

// Must ends the test if there is an error.
func (tab *Tab) Must(err error) {
	tab.Helper()
	if err != nil {
		tab.Fatal(err)
	}
}

// Eval runs a script with its verbs filled by args as JSON, and awaits the result.
func Eval[T any](tab *Tab, script string, args ...any) T {
	tab.Helper()
	encoded := make([]any, len(args))
	for i, arg := range args {
		data, err := json.Marshal(arg)
		tab.Must(err)
		encoded[i] = string(data)
	}
	if len(args) > 0 {
		script = fmt.Sprintf(script, encoded...)
	}
	value, err := chromedp.Run(tab.Ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	tab.Must(err)
	return value
}

// Open shows a file or an address on 127.0.0.1, and waits until the page has settled.
func (tab *Tab) Open(place string) {
	tab.Helper()
	if !strings.Contains(place, "://") {
		path, err := filepath.Abs(place)
		tab.Must(err)
		place = (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	}
	tab.Must(chromedp.Do(tab.Ctx, chromedp.Navigate(place)))
	tab.Settle()
}

// Show opens a page that it saves as a file.
func (tab *Tab) Show(page []byte) {
	tab.Helper()
	path := filepath.Join(tab.TempDir(), "index.html")
	tab.Must(os.WriteFile(path, page, 0o644))
	tab.Open(path)
}

// Follow opens the first link that a selector matches.
func (tab *Tab) Follow(selector string) {
	tab.Helper()
	address := Eval[string](tab, `document.querySelector(%s)?.href ?? ""`, selector)
	if address == "" {
		tab.Fatalf("the page has no link %s", selector)
	}
	tab.Open(address)
}

// Settle waits while the page says that it is busy, as the verifier does until it has checked its receipt.
func (tab *Tab) Settle() {
	tab.Helper()
	Eval[string](tab, settleScript)
}

const settleScript = `(async () => {
	while (document.body?.ariaBusy === "true") await new Promise((wake) => setTimeout(wake, 2));
	return "settled";
})()`

// Text returns the text of the elements that a selector matches, joined by "|".
func (tab *Tab) Text(selector string) string {
	tab.Helper()
	return Eval[string](tab, `[...document.querySelectorAll(%s)].map((e) => e.textContent).join("|")`, selector)
}

// Count returns how many elements a selector matches.
func (tab *Tab) Count(selector string) int {
	tab.Helper()
	return Eval[int](tab, `document.querySelectorAll(%s).length`, selector)
}

// Screen sets the width of the window, and the colour scheme: "light" or "dark".
func (tab *Tab) Screen(width int64, scheme string) {
	tab.Helper()
	tab.Must(chromedp.Do(tab.Ctx, chromedp.EmulateViewport(width, 700)))
	tab.Media("screen", scheme)
}

// Media shows the page as on a "screen" or in "print", to a reader who prefers a colour scheme.
func (tab *Tab) Media(medium, scheme string) {
	tab.Helper()
	_, err := chromedp.Call(tab.Ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media:    medium,
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	tab.Must(err)
}

// Screenshot saves a picture of the whole page as a PNG file.
func (tab *Tab) Screenshot(path string) {
	tab.Helper()
	png, err := chromedp.Run(tab.Ctx, chromedp.FullScreenshot(100))
	tab.Must(err)
	tab.Must(os.WriteFile(path, png, 0o644))
}
