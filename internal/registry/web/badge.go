package web

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"saydo/internal/limits"
	"saydo/internal/registry/status"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// colours gives a verdict's class in verifier.Style, and the fill of its badge.
type colours struct{ tone, fill string }

var verdictColours = map[status.Verdict]colours{
	status.Warranted:    {"good", "#14703f"},
	status.Draft:        {"warn", "#855800"},
	status.Inconclusive: {"quiet", "#5d5f68"},
	status.Expired:      {"quiet", "#5d5f68"},
	status.Unknown:      {"quiet", "#5d5f68"},
	status.Failing:      {"bad", "#b3261e"},
	status.Revoked:      {"bad", "#b3261e"},
}

const badgeSVG = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" ` +
	`role="img" aria-label="%[2]s: %[3]s">
<title>%[2]s: %[3]s</title>
<rect width="%[1]d" height="20" rx="3" fill="%[4]s"/>
<path d="M3 0H%[5]dV20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#1c1d21"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
<text x="%[6]d" y="14">%[2]s</text><text x="%[7]d" y="14">%[3]s</text>
</g>
</svg>
`

// badge shows the date on which a conformant claim expires,
// so that even a saved copy says when it stopped being true.
func (r request) badge() (reply, error) {
	s, err := r.lookUp()
	if err != nil {
		return reply{}, err
	}
	label, message, maxAge := "SayDo", string(s.Verdict), limits.BadgeCache
	if status.PlainVersion(s.Subject.Version) {
		label += " · " + s.Subject.Version
	}
	if s.Run != nil && s.Verdict != status.Expired && s.Verdict != status.Revoked {
		maxAge = min(maxAge, s.Registry.ExpiresAt.Sub(r.reader.Now))
		if s.Conformant {
			message += " until " + day(s.Registry.ExpiresAt)
		}
		if len(s.Hazards) > 0 {
			message += " · " + safetext.Count(len(s.Hazards), "hazard")
		}
	}
	fill := verdictColours[s.Verdict].fill
	if s.Verdict == status.Failing && !s.Vouched() {
		message, fill = message+" (untrusted issuer)", verdictColours[status.Unknown].fill
	}
	width := func(text string) int { return 13*len([]rune(text))/2 + 14 }
	left, right := width(label), width(message)
	caching := fmt.Sprintf("max-age=%d, must-revalidate", maxAge/time.Second)
	return reply{
		contentType: "image/svg+xml",
		body:        fmt.Appendf(nil, badgeSVG, left+right, label, message, fill, left, left/2, left+right/2),
		header:      http.Header{"Cache-Control": {caching}},
	}, nil
}

// An embedding is a badge as a README would hold it.
type embedding struct {
	Title string
	// Subject is the purl that the badge asks about.
	Subject  string
	Markdown string
}

// embeddings returns the badge of a status's own version, and that of whichever version is newest.
func (r request) embeddings(s status.Status) (list []embedding) {
	add := func(title, purl string) {
		query := "?subject=" + readableInQuery.Replace(url.QueryEscape(purl))
		markdown := fmt.Sprintf("[![SayDo](%[1]s/badge.svg%[2]s)](%[1]s/subject%[2]s)", r.siteAddress(), query)
		list = append(list, embedding{title, purl, markdown})
	}
	if s.Subject.Version != "" {
		add("Pinned to this version", s.Subject.PURL)
	}
	add("For the newest version", receipt.SubjectKey(s.Subject.PURL))
	return list
}

// readableInQuery restores the parts of a purl that neither a query nor a Markdown link needs escaped.
var readableInQuery = strings.NewReplacer("%3A", ":", "%2F", "/", "%40", "@")

// siteAddress returns the front page as the visitor reached it, with no final slash. The headers of a
// proxy are believed, since the address is only shown to whoever sent them, on a page that is never cached.
func (r request) siteAddress() string {
	forwarded := func(name string) string {
		first, _, _ := strings.Cut(r.Header.Get("X-Forwarded-"+name), ",")
		return strings.TrimSpace(first)
	}
	address := url.URL{
		Scheme: "http",
		Host:   cmp.Or(forwarded("Host"), r.Host),
		Path:   strings.TrimRight(forwarded("Prefix"), "/"),
	}
	if strings.EqualFold(forwarded("Proto"), "https") {
		address.Scheme = "https"
	}
	return address.String()
}
