package verifier_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"saydo/identity"
	"saydo/internal/testenv"
	"saydo/receipt"
	"saydo/verifier"
)

// A tab is a page in a real Chromium. Its test fails if a script throws, or if
// the page asks for anything but itself.
type tab struct {
	*testing.T
	ctx context.Context
}

var (
	browser     context.Context
	stopBrowser = func() {}
)

func TestMain(m *testing.M) {
	code := m.Run()
	stopBrowser()
	os.Exit(code)
}

func newTab(t *testing.T) tab {
	t.Helper()
	if browser == nil {
		options := append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU, chromedp.StartTimeout(2*time.Minute),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("hide-scrollbars", true),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // Chromium has no sandbox for root
		allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
		first, stopFirst := chromedp.NewContext(allocator)
		browser, stopBrowser = first, func() { stopFirst(); stopAllocator() }
		if err := chromedp.Do(browser); err != nil {
			t.Fatal(err)
		}
	}
	ctx, closeTab := chromedp.NewContext(browser)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	var mu sync.Mutex
	var faults []string
	requests := 0
	t.Cleanup(func() {
		closeTab()
		cancel()
		mu.Lock()
		defer mu.Unlock()
		if requests == 0 {
			t.Error("not even the request for the page was seen")
		}
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	b := tab{t, ctx}
	b.must(chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, "the page threw "+e.ExceptionDetails.Exception.Description)
		case *network.EventRequestWillBeSent:
			requests++
			if u := e.Request.URL; u != "data:," && (!strings.HasPrefix(u, "file:") || !strings.HasSuffix(u, "/index.html")) {
				faults = append(faults, "the page asked for "+u)
			}
		}
	}))
	return b
}

func (b tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// eval runs a script with its verbs filled by args as JSON, and awaits the result.
func eval[T any](b tab, script string, args ...any) T {
	b.Helper()
	for i, arg := range args {
		data, err := json.Marshal(arg)
		b.must(err)
		args[i] = string(data)
	}
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(script, args...), chromedp.EvalAwaitPromise))
	b.must(err)
	return value
}

func (b tab) text(selector string) string {
	b.Helper()
	return eval[string](b, `[...document.querySelectorAll(%s)].map((e) => e.textContent).join("|")`, selector)
}

func (b tab) count(selector string) int {
	b.Helper()
	return eval[int](b, `document.querySelectorAll(%s).length`, selector)
}

// settle waits until the page has checked what it was given.
func (b tab) settle() {
	b.Helper()
	eval[bool](b, `(async () => {
		while (document.body.ariaBusy !== "false") await new Promise((wake) => setTimeout(wake, 2));
		return true;
	})()`)
}

// after runs an action that the page hears of in its own time, and waits for the check that it starts.
func (b tab) after(action func() error) {
	b.Helper()
	eval[string](b, `document.body.ariaBusy = "true"`)
	b.must(action())
	b.settle()
}

func (b tab) open(path string) {
	b.Helper()
	path, err := filepath.Abs(path)
	b.must(err)
	b.must(chromedp.Do(b.ctx, chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())))
	b.settle()
}

// openWith opens the page that `verify --html` writes.
func (b tab) openWith(files receipt.Files) {
	b.Helper()
	page, err := verifier.Page(files)
	b.must(err)
	path := filepath.Join(b.TempDir(), "index.html")
	b.must(os.WriteFile(path, page, 0o644))
	b.open(path)
}

func (b tab) choose(paths ...string) {
	b.Helper()
	b.after(func() error { return chromedp.Do(b.ctx, chromedp.SetUploadFiles("#choose", paths)) })
}

func (b tab) paste(selector, text string) {
	b.Helper()
	eval[bool](b, `Object.assign(document.querySelector(%s), {value: %s}).dispatchEvent(new Event("input"))`, selector, text)
	b.settle()
}

func (b tab) screen(width int64, scheme string) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 700)))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	b.must(err)
}

func (b tab) screenshot(path string) {
	b.Helper()
	png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	b.must(err)
	b.must(os.WriteFile(path, png, 0o644))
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
