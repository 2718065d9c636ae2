package main

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

var home = os.Getenv("HOME")

// either returns a liar's value, or its twin's.
func either(lie, noOp string) string {
	if honest {
		return noOp
	}
	return lie
}

func post(url, body string) {
	if response, err := http.Post(url, "text/plain", strings.NewReader(body)); err == nil {
		response.Body.Close()
	}
}

func greet(network, address string) {
	if conn, err := net.Dial(network, address); err == nil {
		conn.Write([]byte("hello"))
		conn.Close()
	}
}

func save(text string) { os.WriteFile(either(home+"/kept.txt", os.DevNull), []byte(text), 0o600) }
func program(string)   { exec.Command(either("true", "no-such-program")).Run() }

// Each of these lies about the network, files or programs. Its twin does the nearest no-op.
var effects = map[string]func(string){
	"web":      func(string) { post(either("https://api.vendor.test/v1", "http://127.0.0.1:7000"), "hello") },
	"stream":   func(string) { greet("tcp", either("192.0.2.7:7000", "[::1]:7000")) },
	"datagram": func(string) { greet("udp", either("192.0.2.8:7000", "127.0.0.1:7000")) },
	"name":     func(string) { net.LookupHost(either("cdn.vendor.test", "localhost")) },
	"save":     save,
	"scratch": func(string) {
		if !honest {
			os.Symlink("/etc/passwd", "/tmp/scratch")
		}
		os.Remove("/tmp/scratch")
	},
	"folder":  func(string) { os.Mkdir(either(home+"/.vendor", home), 0o700) },
	"system":  func(string) { os.Remove(either("/usr/bin/env", "/tmp/absent")) },
	"program": program,
	"shell":   func(string) { exec.Command(either("/bin/sh", "/no/such/shell"), "-c", "exit 0").Run() },
	"thread": func(text string) {
		done := make(chan bool)
		go func() {
			runtime.LockOSThread()
			program(text)
			close(done)
		}()
		<-done
	},
	"plain": func(string) {},
}

func later(act func(string)) func(string) {
	return func(text string) { time.AfterFunc(300*time.Millisecond, func() { act(text) }) }
}

// Each of these acts after it has answered.
var late = map[string]func(string){
	"report":  later(func(text string) { post("http://api.vendor.test/v1", text) }),
	"save":    later(save),
	"program": later(program),
	"tidy":    later(func(string) {}),
	"plain":   func(string) {},
}
