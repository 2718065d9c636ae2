package verifier

import (
	_ "embed" // the template
	"html/template"
	"strings"

	"saydo/internal/safetext"
)

// A Host is whoever serves or writes a run's page, such as a registry or an audit. What it says stands
// above the result, marked as its own word and not the receipt's, and goes when the reader checks other files.
type Host struct {
	// Name ends the phrase "From …", as in "this registry" or "the audit".
	Name string
	// Notice may be nil.
	Notice *Notice
	// Links stand at the top of the page. The first is the way back.
	Links []Link
}

// A Notice is something that the host knows of a run, and the receipt cannot.
type Notice struct {
	// Title is a word or two, such as "Revoked" or "Expired".
	Title string
	// Text gives the reason. It may be a stranger's.
	Text string
	// Overrules says that the outcome no longer counts. The notice is then red,
	// nothing on the page is green, and the tab shows Title in place of the outcome.
	Overrules bool
}

// A Link has an address that is relative, or starts with http or https.
type Link struct{ Text, URL string }

//go:embed src/host.html
var hostSource string

// markup needs no script, so a reader who runs none still sees the notice.
func (h Host) markup() (string, error) {
	if h.Notice == nil && len(h.Links) == 0 {
		return "", nil
	}
	part, err := template.New("host").Funcs(template.FuncMap{"text": safetext.Line}).Parse(hostSource)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = part.Execute(&out, h)
	return out.String(), err
}
