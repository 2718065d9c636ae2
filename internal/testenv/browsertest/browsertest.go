// Package browsertest opens pages in a real browser. The tests of a package share one Chromium:
//
//	func TestMain(m *testing.M) { browsertest.Main(m) }
//
//	func TestThePageIsReadable(t *testing.T) {
//		tab := browsertest.NewTab(t)
//		tab.Open(server.URL) // or the path of a file
//		tab.Fits("the home page", 320, 1100)
//		tab.Accessible("the home page")
//	}
//
// The accessibility checker comes from `npm install` in the folder verifier.
package browsertest

import (
	"context"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"saydo/internal/testenv"
)

// unusedFeatures each start processes that no test needs. The first two are chromedp's own choice.
const unusedFeatures = "Translate,BlinkGenPropertyTrees,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton," +
	"InitialWebUI,SpareRendererForSitePerProcess,BackForwardCache,RenderDocument,OptimizationHints,MediaRouter"

var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

// Main runs a package's tests, and then stops the browser.
func Main(m *testing.M) {
	defer Stop()
	m.Run()
}

// Stop ends the browser, if a test started it. It is for a TestMain that cannot call [Main].
func Stop() {
	if chromium.stop != nil {
		chromium.stop()
	}
}

// browser returns the shared Chromium, which can reach nothing but loopback.
func browser(t *testing.T) context.Context {
	t.Helper()
	path := testenv.Program(t, "chromium")
	chromium.once.Do(func() {
		options := append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.StartTimeout(2*time.Minute),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
			chromedp.Flag("no-proxy-server", true), chromedp.Flag("hide-scrollbars", true),
			chromedp.Flag("disable-features", unusedFeatures),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // Chromium has no sandbox for root
		allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
		first, stopFirst := chromedp.NewContext(allocator)
		chromium.ctx = first
		chromium.stop = func() {
			stopFirst()
			stopAllocator()
		}
		chromium.err = chromedp.Do(first)
	})
	if chromium.err != nil {
		t.Fatal(chromium.err)
	}
	return chromium.ctx
}
