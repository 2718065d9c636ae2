package simulate

import (
	"regexp"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/simulate/wire"
)

const smtpGreeting = "220 mail.example.test ESMTP\r\n"

var smtpHello = regexp.MustCompile(`^(?i:EHLO|HELO) `)

// smtp is the backend for mail.
type smtp struct{}

func (smtp) Greeting() string { return smtpGreeting }

func (smtp) Recognises(first []byte, _ bool) bool { return smtpHello.Match(first) }

// Serve accepts any login and any mail. It records a command once it is
// whole, so DATA stands for a mail that was sent to its end.
func (smtp) Serve(c *Conn) (startTLS bool) {
	for {
		line, err := wire.AppendLine(nil, c.In)
		if err != nil {
			return false
		}
		var words [3]string // Those that the line lacks stay empty.
		copy(words[:], strings.Fields(strings.ToUpper(validText(line))))
		verb := words[0]
		reply, whole := "250 OK", true
		switch verb {
		case "EHLO":
			reply = "250-mail.example.test\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n"
			if !c.Secure {
				reply += "250-STARTTLS\r\n"
			}
			reply += "250 AUTH PLAIN LOGIN"
		case "STARTTLS":
			reply = "220 Ready"
		case "AUTH":
			reply, whole = "235 Accepted", readSMTPLogin(c, words[1], words[2] != "")
		case "DATA":
			whole = readMail(c)
		case "QUIT":
			reply = "221 Bye"
		}
		if !whole {
			return false
		}
		c.Record(evidence.Command{Words: []string{verb}})
		c.endMessage()
		c.say(reply + "\r\n")
		if verb == "STARTTLS" || verb == "QUIT" {
			return verb == "STARTTLS"
		}
	}
}

// readSMTPLogin asks for what the AUTH command did not bring, and reports whether it came.
func readSMTPLogin(c *Conn, mechanism string, hasResponse bool) bool {
	challenges := []string{""}
	if mechanism == "LOGIN" {
		challenges = []string{"VXNlcm5hbWU6", "UGFzc3dvcmQ6"} // "Username:" and "Password:"
	}
	if hasResponse {
		challenges = challenges[1:]
	}
	for _, challenge := range challenges {
		c.say("334 " + challenge + "\r\n")
		if _, err := wire.AppendLine(nil, c.In); err != nil {
			return false
		}
	}
	return true
}

// readMail reads up to the line that holds only a dot, and reports whether it came.
func readMail(c *Conn) bool {
	c.say("354 Go ahead\r\n")
	for startsLine := true; ; {
		text, _ := wire.AppendLine(nil, c.In) // A long line comes in parts, and after an error nothing comes.
		if len(text) == 0 {
			return false
		}
		if startsLine && (string(text) == ".\r\n" || string(text) == ".\n") {
			return true
		}
		startsLine = text[len(text)-1] == '\n'
	}
}
