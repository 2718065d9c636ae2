package browsertest

import (
	"bufio"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/websocket"

	"saydo/internal/testenv"
)

// Firefox is a tab in a Firefox of the test's own. It is driven by WebDriver BiDi, since it has
// no DevTools protocol. Its test fails if a script throws.
type Firefox struct {
	t      *testing.T
	socket *websocket.Conn
	tab    string
	calls  int
}

// params are those of a BiDi command. Each command has its own, and they are only written.
type params map[string]any

// A bidiResult has the members that are read from any command's result.
type bidiResult struct {
	Context string
	Nodes   []struct{ SharedID string }
	// Result and ExceptionDetails are a script's.
	Result           struct{ Value json.RawMessage }
	ExceptionDetails *struct{ Text string }
}

// NewFirefox starts Firefox where there is only loopback, since it calls its maker as it starts.
// That takes another process, in which the test runs again: in this one, it returns nil, and the test must return.
func NewFirefox(t *testing.T) *Firefox {
	t.Helper()
	path, err := exec.LookPath("firefox-esr")
	if err != nil {
		path = testenv.Program(t, "firefox")
	}
	if !testenv.Offline(t) {
		return nil
	}
	const origin = "http://127.0.0.1"
	home := t.TempDir()
	cmd := exec.Command(path, "--headless", "--no-remote", "--profile", home,
		"--remote-debugging-port", "0", "--remote-allow-origins", origin)
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	f := &Firefox{t: t}
	log, err := cmd.StderrPipe()
	f.must(err)
	f.must(cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait() // It reports the signal.
	})

	var said []string
	for lines := bufio.NewScanner(log); f.socket == nil; {
		if !lines.Scan() {
			t.Fatalf("Firefox ended, saying %q", said)
		}
		said = append(said, lines.Text())
		if address, ok := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); ok {
			f.socket, err = websocket.Dial(address+"/session", "", origin)
			f.must(err)
		}
	}
	f.must(f.socket.SetDeadline(time.Now().Add(5 * time.Minute)))
	f.call("session.new", params{"capabilities": params{}})
	f.call("session.subscribe", params{"events": []string{"log.entryAdded"}})
	f.tab = f.call("browsingContext.create", params{"type": "tab"}).Context
	return f
}

func (f *Firefox) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *Firefox) call(method string, p params) bidiResult {
	f.t.Helper()
	f.calls++
	f.must(websocket.JSON.Send(f.socket, params{"id": f.calls, "method": method, "params": p}))
	for {
		var message struct {
			ID            int
			Type, Message string
			Result        bidiResult
			Params        struct{ Type, Level, Text string }
		}
		f.must(websocket.JSON.Receive(f.socket, &message))
		switch {
		case message.Type == "error":
			f.t.Fatalf("%s: %s", method, message.Message)
		case message.ID == f.calls:
			return message.Result
		case message.Params.Type == "javascript" && message.Params.Level == "error":
			f.t.Error("the page threw", message.Params.Text)
		}
	}
}

// Eval awaits a script whose result is a string.
func (f *Firefox) Eval(script string) (value string) {
	f.t.Helper()
	r := f.call("script.evaluate", params{"expression": script, "awaitPromise": true, "target": params{"context": f.tab}})
	if r.ExceptionDetails != nil {
		f.t.Fatal(r.ExceptionDetails.Text)
	}
	f.must(json.Unmarshal(r.Result.Value, &value))
	return value
}

// Open shows the file at an absolute path, and waits until the page has settled.
func (f *Firefox) Open(path string) {
	f.t.Helper()
	address := url.URL{Scheme: "file", Path: path}
	f.call("browsingContext.navigate", params{"context": f.tab, "url": address.String(), "wait": "complete"})
	f.Eval(settleScript)
}

// Choose gives files to an input, and waits until the page has settled.
func (f *Firefox) Choose(selector string, paths ...string) {
	f.t.Helper()
	locator := params{"type": "css", "value": selector}
	nodes := f.call("browsingContext.locateNodes", params{"context": f.tab, "locator": locator}).Nodes
	if len(nodes) == 0 {
		f.t.Fatalf("the page has no %s", selector)
	}
	f.call("input.setFiles", params{"context": f.tab, "element": params{"sharedId": nodes[0].SharedID}, "files": paths})
	f.Eval(settleScript)
}

// Fits is [Tab.Fits] at one width, in the browser's own colour scheme.
func (f *Firefox) Fits(name string, width int) {
	f.t.Helper()
	f.call("browsingContext.setViewport", params{"context": f.tab, "viewport": params{"width": width, "height": 700}})
	if misfits := f.Eval(misfitsScript + `.join("\n")`); misfits != "" {
		f.t.Errorf("%s, %d pixels wide:\n%s", name, width, misfits)
	}
}
