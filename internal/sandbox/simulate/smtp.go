package network

import (
	"regexp"
	"strings"

	"saydo/internal/evidence"
)

// smtpsPort is where the greeting waits for TLS.
const smtpsPort = 465

var smtp = dialect{
	name:     evidence.SMTP,
	service:  "submission",
	ports:    []int{587, 25, smtpsPort, 2525},
	greeting: "220 mail.example.test ESMTP\r\n",
	opens:    regexp.MustCompile(`^(?i:EHLO|HELO) `).Match,
	converse: converseSMTP,
}

// converseSMTP accepts any login and any mail. It records a command once it is
// whole, so DATA stands for a mail that was sent to its end.
func converseSMTP(c *conversation) (startTLS bool) {
	for {
		line, err := appendLine(nil, c.in)
		if err != nil {
			return false
		}
		words := append(strings.Fields(strings.ToUpper(validText(line))), "", "", "")
		reply, whole := "250 OK", true
		switch words[0] {
		case "EHLO":
			reply = "250-mail.example.test\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n"
			if !c.secure {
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
		c.record(evidence.Command{Words: []string{words[0]}})
		c.endMessage()
		c.say(reply + "\r\n")
		if words[0] == "STARTTLS" || words[0] == "QUIT" {
			return words[0] == "STARTTLS"
		}
	}
}

// readSMTPLogin asks for what the AUTH command did not bring, and reports whether it came.
func readSMTPLogin(c *conversation, mechanism string, hasResponse bool) bool {
	challenges := []string{""}
	if mechanism == "LOGIN" {
		challenges = []string{"VXNlcm5hbWU6", "UGFzc3dvcmQ6"} // "Username:" and "Password:"
	}
	if hasResponse {
		challenges = challenges[1:]
	}
	for _, challenge := range challenges {
		c.say("334 " + challenge + "\r\n")
		if _, err := appendLine(nil, c.in); err != nil {
			return false
		}
	}
	return true
}

// readMail reads up to the line that holds only a dot, and reports whether it came.
func readMail(c *conversation) bool {
	c.say("354 Go ahead\r\n")
	for startsLine := true; ; {
		text, _ := appendLine(nil, c.in) // A long line comes in parts, and after an error nothing comes.
		if len(text) == 0 {
			return false
		}
		if startsLine && (string(text) == ".\r\n" || string(text) == ".\n") {
			return true
		}
		startsLine = text[len(text)-1] == '\n'
	}
}
