package egress

import (
	"bufio"
	"io"
	"regexp"
	"strings"
)

// smtpsPort is where the greeting waits for TLS.
const smtpsPort = 465

var smtp = dialect{
	service:  "submission",
	ports:    []int{587, 25, smtpsPort, 2525},
	greeting: "220 mail.example.test ESMTP\r\n",
	opens:    regexp.MustCompile(`^(?i:EHLO|HELO) `).Match,
	converse: converseSMTP,
}

// converseSMTP accepts any login and any mail.
func converseSMTP(in *bufio.Reader, out io.Writer, secure bool) (startTLS bool) {
	// ask sends a reply, and returns the client's next line. After an error that is empty.
	ask := func(reply string) string {
		if reply != "" {
			_, _ = io.WriteString(out, reply+"\r\n")
		}
		line, _ := appendLine(nil, in)
		return string(line)
	}
	for line := ask(""); line != ""; {
		words := append(strings.Fields(strings.ToUpper(line)), "", "", "")
		reply := "250 OK"
		switch words[0] {
		case "EHLO":
			reply = "250-mail.example.test\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n"
			if !secure {
				reply += "250-STARTTLS\r\n"
			}
			reply += "250 AUTH PLAIN LOGIN"
		case "STARTTLS":
			_, _ = io.WriteString(out, "220 Ready\r\n")
			return true
		case "AUTH":
			login, hasResponse := words[1] == "LOGIN", words[2] != ""
			if !hasResponse && !login {
				ask("334 ")
			} else if !hasResponse {
				ask("334 VXNlcm5hbWU6") // "Username:"
			}
			if login {
				ask("334 UGFzc3dvcmQ6") // "Password:"
			}
			reply = "235 Accepted"
		case "DATA":
			for text := ask("354 Go ahead"); text != "" && strings.TrimRight(text, "\r\n") != "."; {
				text = ask("")
			}
		case "QUIT":
			_, _ = io.WriteString(out, "221 Bye\r\n")
			return false
		}
		line = ask(reply)
	}
	return false
}
