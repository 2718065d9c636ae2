package operation

import "saydo/internal/evidence"

// smtpChatter holds the commands that send nothing by themselves. An empty line is one.
var smtpChatter = setOf("EHLO HELO STARTTLS AUTH MAIL RCPT RSET NOOP QUIT VRFY EXPN HELP")

type smtpSession struct{}

func (smtpSession) rollBack() {}

func (smtpSession) read(c evidence.Command, _ *scope) []*Operation {
	switch {
	case len(c.Words) == 0, c.Words[0] == "", smtpChatter[c.Words[0]]:
		return nil
	case c.Words[0] == "DATA":
		return []*Operation{adds.of("SEND", "mail")}
	}
	return []*Operation{unknown.of("SMTP", "")}
}
