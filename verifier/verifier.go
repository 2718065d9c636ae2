// Package verifier is the page that checks a receipt in a browser: one file,
// which works from disk and makes no request. Call [Page] to get it with a receipt inside, or
// [HostedPage] to add a notice and links. Either is the one download that `saydo receipt` and the verifier need.
//
// The page is assembled from src. Its script is a second implementation of
// spec/receipt.md, and the tests hold it to the same answers as package receipt.
package verifier

//go:generate go run ./generate

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"strings"
	"text/template"

	"saydo/receipt"
)

// Style is the stylesheet that SayDo's pages share. It styles plain elements,
// and has the classes masthead, wordmark, card, pill, button, mono, soft and
// toned, and the tones good, bad, warn, data and quiet.
//
//go:embed src/style.css
var Style string

//go:embed src
var source embed.FS

// scripts share one scope, and each may use those before it while it loads.
var scripts = []string{
	"dom.js", "json.js", "rows.js", "signature.js", "chain.js", "saved.js", "gather.js",
	"picture.js", "promise.js", "lead.js", "run.js", "answer.js", "main.js",
}

// Blank returns the page with no receipt in it, which is index.html.
func Blank() ([]byte, error) { return assemble(nil, Host{}, false) }

// Page returns the page with a receipt inside. The page checks it afresh when
// it is opened, and trusts no key until its reader names one.
func Page(f receipt.Files) ([]byte, error) { return HostedPage(f, Host{}) }

// HostedPage is [Page] with its host's notice and links above the result.
func HostedPage(f receipt.Files, host Host) ([]byte, error) {
	return assemble(&embedded{f.Receipt, f.Anchor}, host, false)
}

// LeanPage is [HostedPage] without the script and the stylesheet, for a folder of
// thousands. It needs the [SharedFiles] beside it.
func LeanPage(f receipt.Files, host Host) ([]byte, error) {
	return assemble(&embedded{f.Receipt, f.Anchor}, host, true)
}

// SharedFiles returns, by name, what a [LeanPage] loads from its folder.
func SharedFiles() (map[string][]byte, error) {
	script, style, err := code()
	return map[string][]byte{"checker.js": []byte(script), "checker.css": []byte(style + hideApart)}, err
}

// hideApart hides what a lean page says when it has been parted from its files.
const hideApart = "\n#apart { display: none; }\n"

// embedded is written as base64, which keeps every byte and cannot end its element.
type embedded struct {
	Receipt []byte `json:"receipt"`
	Anchor  []byte `json:"anchor"`
}

// code returns the page's script and stylesheet.
func code() (script, style string, err error) {
	var all strings.Builder
	all.WriteString("\n\"use strict\";\n")
	for _, name := range scripts {
		text, err := source.ReadFile("src/" + name)
		if err != nil {
			return "", "", err
		}
		all.WriteString("\n" + string(text))
	}
	own, err := source.ReadFile("src/page.css")
	return all.String(), "\n" + Style + "\n" + string(own), err
}

func assemble(files *embedded, host Host, lean bool) ([]byte, error) {
	script, style, err := code()
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(files)
	if err != nil {
		return nil, err
	}
	hosted, err := host.markup()
	if err != nil {
		return nil, err
	}
	// html/template would strip the script's comments, and so change its hash.
	page, err := template.New("page.html").Funcs(template.FuncMap{"hash": policyHash}).ParseFS(source, "src/page.html")
	if err != nil {
		return nil, err
	}
	parts := struct{ Script, Style, Embedded, Host, Nonce string }{
		Script:   script,
		Style:    style,
		Embedded: string(data),
		Host:     hosted,
	}
	if lean {
		// A browser checks no hash of a file on disk, so a nonce admits the two.
		// It is a hash of all that others wrote in the page, which therefore cannot hold it.
		parts.Nonce = policyHash(parts.Embedded + parts.Host)
	}
	var out bytes.Buffer
	err = page.Execute(&out, parts)
	return out.Bytes(), err
}

func policyHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
