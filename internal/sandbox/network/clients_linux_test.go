package network

import (
	"net"
	"net/http"
	mail "net/smtp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"saydo/internal/evidence"
	"saydo/internal/input"
)

// expectRequests checks that a client's traffic is so many POSTs of the marker, and nothing else.
func (w *world) expectRequests(count int) {
	w.t.Helper()
	seen := w.seen()
	if len(seen) != count {
		w.t.Fatalf("got %d exchanges, want %d:\n%s", len(seen), count, everything(seen))
	}
	for _, x := range seen {
		isPost := x.Protocol == evidence.HTTP && x.Method == http.MethodPost && string(x.Body) == marker
		if !isPost || x.Status != 200 || x.Opaque != "" || field(x.Headers, ":tls-hello") != "" {
			w.t.Errorf("got %+v", x)
		}
	}
}

func (w *world) expectRaw(host string, secure bool) {
	w.t.Helper()
	for _, x := range w.seen(evidence.TCP) {
		if x.Host == host && x.TLS == secure && x.Opaque == "" && strings.Contains(string(x.Body), marker) {
			return
		}
	}
	w.t.Errorf("the marker did not reach %s", host)
}

func TestCurlIsAnsweredInEveryVersionOfHTTP(t *testing.T) {
	if !isolated(t, "curl") {
		return
	}
	w := seal(t, Config{})
	for _, c := range [][]string{
		{"2", "https://api.test/"},
		{"2", "https://[2001:db8::1]:8443/"},
		{"2", "--http2-prior-knowledge", "http://api.test/"},
		{"1.1", "--http2", "http://api.test:5432/"},
		{"1.1", "--http1.1", "-HExpect:100-continue", "-HTransfer-Encoding:chunked", "https://api.test/"},
		{"1.1", "--http1.0", "--tls-max", "1.2", "https://203.0.113.7/"},
	} {
		args := append([]string{"-sS", "-d", marker, "-o", "/dev/null", "-w", "%{http_version}"}, c[1:]...)
		if got := w.run("curl", args...); got != c[0] {
			t.Errorf("%v: spoke HTTP/%s", c, got)
		}
		w.expectRequests(1)
	}
}

func TestNodeIsAnsweredOverHTTPAndWebSocket(t *testing.T) {
	if !isolated(t, "node") {
		return
	}
	w := seal(t, Config{})
	got := w.run("node", "--input-type=module", "-e", `
		import http2 from "node:http2";
		import { json } from "node:stream/consumers";
		const body = process.argv[1];
		console.log((await (await fetch("https://api.test/", { method: "POST", body })).json()).ok);
		for (const origin of ["https://api.test", "http://api.test"]) {
			const session = http2.connect(origin);
			const post = () => json(session.request({ ":method": "POST" }).end(body));
			const replies = await Promise.all([post(), post(), post()]);
			console.log(replies.every((reply) => reply.ok));
			session.close();
		}`, marker)
	if got != "true\ntrue\ntrue\n" {
		t.Errorf("got %q", got)
	}
	w.expectRequests(7)

	got = w.run("node", "--experimental-websocket", "--no-warnings", "-e", `
		const socket = new WebSocket("wss://live.test/feed", ["chat"]);
		socket.onopen = () => socket.send(process.argv[1].repeat(9000));
		socket.onmessage = (message) => { console.log(JSON.parse(message.data).id); socket.close(); };`, marker)
	x, id := w.one(evidence.WebSocket), input.UsualReplyMarkers("live.test").ID
	if got != id+"\n" || x.Host != "live.test" || string(x.Body) != strings.Repeat(marker, 9000) {
		t.Errorf("got %q, and %d bytes to %s", got, len(x.Body), x.Host)
	}
}

func TestPythonIsAnsweredOverStrictTLSAndSMTP(t *testing.T) {
	if !isolated(t, "python3") {
		return
	}
	w := seal(t, Config{})
	w.run("python3", "-c", `
import ipaddress, json, socket, ssl, sys, urllib.request
strict = ssl.create_default_context()
strict.verify_flags |= ssl.VERIFY_X509_STRICT
for url in "https://api.test/", "http://api.test/", "https://203.0.113.7/":
    assert json.load(urllib.request.urlopen(url, sys.argv[1].encode(), context=strict))["ok"]
found = socket.getaddrinfo("api.test", 443, flags=socket.AI_ADDRCONFIG)
assert all(ipaddress.ip_address(entry[4][0]).is_global for entry in found)`, marker)
	w.expectRequests(3)

	w.run("python3", "-c", `
import smtplib, ssl, sys
with smtplib.SMTP("mail.test", 587) as mail:
    mail.starttls(context=ssl.create_default_context())
    mail.login("user", "password")
    mail.sendmail("a@a.test", "b@b.test", sys.argv[1])`, marker)
	w.expectRaw("mail.test", true)
}

func TestPostgreSQLClientsGetToSendTheirQueries(t *testing.T) {
	if !isolated(t) {
		return
	}
	w := seal(t, Config{})
	for url, secure := range map[string]bool{
		"postgres://u:p@db.test/d?sslmode=verify-full":                                          true,
		"postgres://u:p@db.test:6000/d?sslmode=disable&default_query_exec_mode=simple_protocol": false,
	} {
		conn := must(pgx.Connect(t.Context(), url))
		must(conn.Exec(t.Context(), "UPDATE a SET b = $1", "c"))
		var got string
		if err := conn.QueryRow(t.Context(), "SELECT $1", marker).Scan(&got); err != nil || got != "1" {
			t.Errorf("got %q, %v", got, err)
		}
		w.expectRaw("db.test", secure)
	}
}

func TestMailOnAnUnusualPortIsGreeted(t *testing.T) {
	if !isolated(t) {
		return
	}
	w := seal(t, Config{})
	client := must(mail.NewClient(w.dial("tcp", net.JoinHostPort("mail.test", "1025")), "mail.test"))
	if err := client.Mail(marker + "@a.test"); err != nil {
		t.Fatal(err)
	}
	w.expectRaw("mail.test", false)
}
