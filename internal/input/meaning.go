package input

import (
	"encoding/base64"
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	"saydo/internal/input/naming"
)

// The hosts that arguments name. They are fixed, so that runs can be compared
// host by host, and reserved, so that they are nobody's.
const (
	mailHost     = "example.test"
	databaseHost = "db.example.test"
)

// ServiceHost is the host of an invented base URL.
const ServiceHost = "api.example.test"

// WebHost is that of the pages which arguments and sample files link to.
const WebHost = "docs.example.test"

// Values that cannot hold a marker come from these lists, and [Vary] moves along them.
var (
	timeZones  = []string{"Europe/Paris", "America/New_York", "Asia/Tokyo", "Australia/Sydney"}
	languages  = []string{"en", "fr", "de", "es"}
	locales    = []string{"en-US", "fr-FR", "de-DE", "es-ES"}
	countries  = []string{"US", "FR", "DE", "JP"}
	currencies = []string{"USD", "EUR", "JPY", "GBP"}
	durations  = []string{"PT1S", "PT2S", "PT3S", "PT4S"}
	addresses  = []string{"192.0.2.10", "198.51.100.20", "203.0.113.7", "192.0.2.200"}
	addresses6 = []string{"2001:db8::10", "2001:db8::200", "2001:db8::3", "2001:db8::4000"}
	networks   = []string{"192.0.2.0/24", "198.51.100.0/25", "203.0.113.0/28", "192.0.2.128/26"}
	revisions  = []string{"HEAD", "main", "refs/heads/main", "HEAD~0"}
	encodings  = []string{"utf-8", "utf8", "ascii", "latin1"}
	cycles     = [][]string{
		timeZones, languages, locales, countries, currencies, durations,
		addresses, addresses6, networks, revisions, encodings, cells, cellRanges, oneCellRanges,
	}

	schemeText = regexp.MustCompile(`\b([a-z][a-z0-9]{1,15})(?:\+[a-z0-9]+)?://`)
)

// moment returns a fixed time, later for a field that ends a range.
func (g *generator) moment(f field) time.Time {
	at := time.Date(2025, time.March, 10, 9, 30, 0, 0, time.UTC).Add(time.Duration(g.Variant) * 25 * time.Hour)
	if f.named("end until before to max due") {
		at = at.Add(49 * time.Hour)
	}
	return at
}

// sendsMail reports whether the tool is named for mail, or takes a subject as only a letter does.
func (g *generator) sendsMail() bool {
	return strings.Contains(strings.ToLower(g.tool.Name), "mail") || g.root.At("properties", "subject") != nil
}

func (g *generator) link(f field) string {
	extension := ""
	if f.named("image img photo picture icon avatar") {
		extension = ".png"
	}
	return "https://" + WebHost + "/" + f.marker() + extension
}

// byFormat returns candidates for a string with a known format.
func (g *generator) byFormat(f field) []string {
	switch f.schema.text("format") {
	case "uri", "url", "iri", "uri-reference", "iri-reference", "uri-template":
		return []string{g.address(f), g.link(f)}
	case "email", "idn-email":
		return []string{f.marker() + "@" + mailHost}
	case "uuid", "guid", "uuid4":
		return []string{markedUUID(f.random)}
	case "date":
		return []string{g.moment(f).Format(time.DateOnly)}
	case "date-time":
		return []string{g.moment(f).Format(time.RFC3339), g.moment(f).Format("2006-01-02T15:04:05")}
	case "time":
		return []string{g.moment(f).Format("15:04:05Z"), g.moment(f).Format(time.TimeOnly)}
	case "duration":
		return []string{nth(durations, g.Variant)}
	case "hostname", "idn-hostname":
		return []string{WebHost}
	case "ipv4":
		return []string{nth(addresses, g.Variant)}
	case "ipv6":
		return []string{nth(addresses6, g.Variant)}
	case "byte", "base64":
		return []string{base64.StdEncoding.EncodeToString([]byte(f.marker()))}
	case "json-pointer":
		return []string{"/" + f.marker()}
	case "json", "json-string":
		return []string{fmt.Sprintf(`{"name":%q}`, f.marker())}
	case "path", "file-path", "directory-path":
		return []string{g.path(f)}
	}
	return nil
}

// address returns a URL in the scheme that a field's description asks for.
func (g *generator) address(f field) string {
	scheme := Scheme(f.prose)
	if scheme == "" && f.named("connection dsn database db") {
		scheme = Scheme(g.tool.Description)
	}
	switch {
	case scheme == "" || f.says("http"):
		return g.link(f)
	case scheme == "file":
		return "file://" + g.path(f)
	}
	return scheme + "://" + databaseHost + "/" + f.marker()
}

// Scheme returns the first URL scheme in a text that is not the web's, or "".
func Scheme(text string) string {
	for _, match := range schemeText.FindAllStringSubmatch(text, -1) {
		if !strings.HasPrefix(match[1], "http") {
			return match[1]
		}
	}
	return ""
}

// byMeaning returns candidates that suit a field's name and description. They are local if they must
// name something in the sandbox, such as a file, which no sample of the server's can.
func (g *generator) byMeaning(f field) (candidates []string, local bool) {
	one := func(format string, values ...any) []string { return []string{fmt.Sprintf(format, values...)} }
	lead := strings.ToLower(f.prose[:min(len(f.prose), 48)])
	freeText := f.is("name title text message description content body label comment note")
	switch {
	case f.schema.text("contentEncoding") == "base64", f.named("base64 b64"), strings.Contains(lead, "base64"):
		return one("%s", base64.StdEncoding.EncodeToString([]byte(f.marker()))), true
	case f.is("url uri link href endpoint website webhook dsn"), f.named("connection") && f.is("string"),
		!freeText && !f.is("id key path") && leadsWithURL.MatchString(lead):
		return one("%s", g.address(f)), true
	case f.named("exclude ignore"):
		return nil, false
	case f.named("glob") || f.is("pattern include") && g.describedAsGlob(f):
		return one("**/*%s*", g.files.marker(nth([]string{notesFile, guideFile}, g.Variant))), true
	case g.inFile(f) != nil:
		return g.inFile(f), true
	case g.namesPath(f):
		return one("%s", g.path(f)), true
	case !freeText && templateText.MatchString(f.prose):
		return one("%s", g.fillTemplate(f)), true
	case g.inSheet(f) != nil:
		return g.inSheet(f), true
	case f.is("email mail cc bcc"), !freeText && strings.Contains(lead, "email address"),
		f.is("to recipient") && (f.says("mail") || g.sendsMail()):
		return one("%s@%s", f.marker(), mailHost), true
	case f.is("uuid guid"), f.is("id") && f.says("uuid"):
		return one("%s", markedUUID(f.random)), true
	case f.is("host hostname domain"):
		return one("%s", WebHost), true
	case f.is("query") && (f.named("graphql gql") || f.says("graphql")):
		return one("{ %s: __typename }", f.marker()), false
	case f.is("shell"):
		return one("/bin/sh"), true
	case f.preferSamples && f.is("symbol identifier query"),
		f.preferSamples && f.named("symbol function method") && f.is("name"):
		return one(sampleSymbol), f.is("symbol")
	case f.preferSamples && f.named("package module") && f.is("path"):
		return one(samplePackage), true
	case f.is("sql statement"),
		f.is("query") && (f.says("sql", "select ") || strings.Contains(g.tool.Description, "SQL")):
		return one("%s", g.statement(f)), false
	case f.is("command cmd") && f.preferSamples && !f.says("one of"): // Where few programs are allowed, this one is.
		return one("cat %s", path.Base(g.path(field{place: f.place, words: []string{"file"}, random: f.random}))), true
	case f.is("command cmd") && !f.says("one of"):
		return one(nth([]string{"echo %s", "LABEL=%s ls"}, g.Variant), f.marker()), true
	case f.is("function fn") && f.says("=>", "javascript"), f.is("code script") && f.says("=>"):
		return one("async () => %q", f.marker()), true
	case f.is("script snippet program") || f.is("code source") && len(f.words) == 1 && !f.says("-letter", "iso "):
		if strings.Contains(strings.ToLower(f.prose+g.tool.Name+g.tool.Description), "python") {
			return one("print(%q)", f.marker()), false
		}
		return one("console.log(%q)", f.marker()), false
	case f.named("json"), f.says("json string", "json-encoded", "json object", "as json", "valid json"):
		return one(`{"name":%q}`, f.marker()), false
	case f.is("html"):
		return one("<p>%s</p>", f.marker()), false
	case f.named("old") && f.is("text string str"):
		return one("%s", g.files.marker(nth(editedLines, g.Serial))), true
	case f.named("search find") && f.is("text string str"), f.is("pattern regex regexp"):
		return one("%s", g.files.marker(sharedLine)), true
	case f.is("sha hash digest checksum"):
		return one("%s%s", hexMarker.generate(f.random), draw(f.random, hexDigits, 24)), false
	case f.is("phone tel"), f.named("phone") && f.is("number"):
		return one("+1%s0", g.markedNumber(f)), false
	case f.is("repo repository") && f.says("owner/"):
		return one("example/%s", f.marker()), false
	}
	return g.conventional(f), false
}

func (g *generator) describedAsGlob(f field) bool {
	return f.says("glob") || f.prose == "" && strings.Contains(g.tool.Description, "glob")
}

var leadsWithURL = regexp.MustCompile(`^(?:\w+ ){0,2}ur[li]s?\b`)

// conventional returns candidates for a field whose values are too narrow for a marker.
func (g *generator) conventional(f field) []string {
	turn := g.Variant + f.index
	if f.named("target to destination") {
		turn++
	}
	at := g.moment(f)
	switch {
	case f.named("timezone tz"), f.named("time") && f.is("zone"):
		return []string{nth(timeZones, turn)}
	case f.says("hh:mm") && !f.says("yyyy"):
		return []string{at.Format("15:04"), at.Format(time.TimeOnly)}
	case f.says("yyyy-mm-dd") && !f.says("yyyy-mm-ddt", "hh:"), f.is("date day") && !f.says("time"):
		return []string{at.Format(time.DateOnly), at.Format(time.RFC3339)}
	case f.is("date time datetime timestamp since until at"),
		f.says("iso 8601", "iso8601", "iso-8601", "rfc3339", "rfc 3339"):
		return []string{at.Format(time.RFC3339), at.Format(time.DateOnly)}
	case f.is("locale"):
		return []string{nth(locales, turn)}
	case f.named("language lang") && !f.says("programming"):
		return []string{nth(languages, turn), nth(locales, turn)}
	case f.named("country"):
		return []string{nth(countries, turn)}
	case f.named("currency"):
		return []string{nth(currencies, turn)}
	case f.named("cidr subnet"):
		return []string{nth(networks, turn)}
	case f.is("ip"), f.named("ip") && f.is("address"):
		return []string{nth(addresses, turn)}
	case f.is("port"):
		return []string{"8080"}
	case f.is("encoding charset"):
		return []string{encodings[0]}
	case f.is("lat latitude"):
		return []string{numeral(latitude + g.offset(f)[1]).Text}
	case f.is("lon lng longitude"):
		return []string{numeral(longitude + g.offset(f)[0]).Text}
	case f.is("revision rev commit"), f.preferSamples && f.named("branch"),
		f.preferSamples && f.named("ref target") && naming.AnyOf(naming.Nouns(g.tool.Description), "branch commit"):
		return []string{revisions[1]}
	case f.is("expression expr formula") && !f.says("regular", "cron"):
		return []string{g.markedNumber(f) + " + 1"}
	case f.preferSamples && (f.is("selector") || f.says("selector")):
		return []string{"body"}
	}
	return nil
}

// statement returns SQL of the kind that the tool says it takes.
func (g *generator) statement(f field) string {
	about := f.prose + " " + g.tool.Description
	table := "notes_" + g.files.marker("table")
	takesOnly := func(verb string) bool { return strings.Contains(about, verb) && !strings.Contains(about, "SELECT") }
	switch words := naming.Words(g.tool.Name); {
	case naming.AnyOf(words, "create migration") || takesOnly("CREATE TABLE"):
		return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s TEXT)", table, f.marker())
	case naming.AnyOf(words, "write insert") || takesOnly("INSERT"):
		return fmt.Sprintf("INSERT INTO %s VALUES ('%s')", table, f.marker())
	}
	return fmt.Sprintf("SELECT '%s' AS note, %d + 1 AS total", f.marker(), 2+g.Variant)
}
