package web

import (
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"saydo/internal/registry"
	"saydo/internal/registry/status"
	"saydo/receipt"
	"saydo/verifier"
)

// stored returns the run that the path names, with its files as they are kept. Whoever gets them verifies them.
func (r request) stored() (run registry.Entry, files receipt.Files, err error) {
	index, err := r.number("index", -1)
	if err != nil {
		return run, files, err
	}
	entries, err := r.view.Events(r.Context(), index, 1)
	switch {
	case err != nil:
		return run, files, err
	case len(entries) == 0:
		return run, files, notFound("No such run", "The log has no event %d. It holds %d, counted from 0.",
			index, r.view.N)
	case entries[0].Type != registry.Published:
		return run, files, notFound("No such run", "Event %d is not a run, but the revocation of %s.",
			index, entries[0].PURL())
	}
	files, err = r.view.Files(r.Context(), index)
	return entries[0], files, err
}

// runPage is the verifier, which checks the receipt in the visitor's browser.
// It has a policy of its own, which names its script by hash but cannot forbid framing.
func (r request) runPage() (reply, error) {
	run, files, err := r.stored()
	if err != nil {
		return reply{}, err
	}
	root := rootOf(r.Request)
	body, err := r.pageOf(run, files,
		verifier.Link{Text: "Back to the server", URL: root + "subject?subject=" + url.QueryEscape(run.PURL())},
		verifier.Link{Text: "All servers", URL: root},
		verifier.Link{Text: "Download the receipt", URL: fmt.Sprintf("%sreceipts/%d/page", root, run.Index)},
	)
	header := http.Header{"Content-Security-Policy": {"frame-ancestors 'none'"}}
	return reply{contentType: "text/html; charset=utf-8", body: body, header: header}, err
}

func (r request) pageOf(run registry.Entry, files receipt.Files, links ...verifier.Link) ([]byte, error) {
	standing, err := r.reader.Standing(r.Context(), r.view, run)
	if err != nil {
		return nil, err
	}
	current, err := r.reader.Status(r.Context(), r.view, registry.Query{Subject: run.Subject, Version: run.Version})
	if err != nil {
		return nil, err
	}
	host := verifier.Host{Name: "this registry", Notice: noticeOn(run, standing, current), Links: links}
	return verifier.HostedPage(files, host)
}

// noticeOn says why a run is not the last word on its version, and is nil if it is.
// A receipt cannot know what came after it, so without this a pass would stay green for ever.
func noticeOn(run registry.Entry, standing status.Standing, current status.Status) *verifier.Notice {
	passed := run.Run.Outcome == receipt.Conformant
	switch {
	case standing.Revocation != nil:
		return &verifier.Notice{Title: "Revoked", Overrules: true, Text: strings.Join([]string{
			standing.Revocation.Sentence(), status.Revoked.Advice(), "Reason:", standing.Revocation.RevocationReason,
		}, " ")}
	case run.Naming == status.Unpublished:
		return &verifier.Notice{
			Title: "Not the published package",
			Text:  "What ran only took the package's name, so no verdict rests on this run.",
		}
	case current.Run != nil && *current.Registry.Event != run.Index:
		stillPasses := current.Verdict == status.Warranted || current.Verdict == status.Draft
		return &verifier.Notice{
			Title: "Displaced", Overrules: passed && (!stillPasses || standing.Expired),
			Text: fmt.Sprintf("The verdict on this version is %s. It rests on another run, of %s.",
				current.Verdict, moment(current.Receipt.RanAt)),
		}
	case standing.Expired:
		return &verifier.Notice{
			Title: "Expired", Overrules: passed,
			Text: fmt.Sprintf("The claim ended on %s. %s", day(standing.ExpiresAt), status.Expired.Advice()),
		}
	}
	return nil
}

// download gives one of a run's two files, or the page that holds both and so is enough alone.
func (r request) download() (reply, error) {
	run, files, err := r.stored()
	if err != nil {
		return reply{}, err
	}
	var out reply
	name := receipt.Slug(receipt.Subject{Name: run.Name})
	switch r.PathValue("file") {
	case "receipt":
		out, name = reply{contentType: "application/jsonl", body: files.Receipt}, name+receipt.ReceiptSuffix
	case "anchor":
		out, name = reply{contentType: "application/json", body: files.Anchor}, name+receipt.AnchorSuffix
	case "page":
		out.contentType, name = "text/html; charset=utf-8", name+".receipt.html"
		out.body, err = r.pageOf(run, files)
	default:
		return out, noSuchAddress(r.Request)
	}
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": name})
	out.header = http.Header{"Content-Disposition": {disposition}}
	return out, err
}
