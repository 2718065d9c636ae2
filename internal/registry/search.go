package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/registry/status"
)

// A search is what someone typed to find servers: a purl, a name or loose words, with perhaps a version.
type search struct {
	// Query is the subject or the name that the text spells in full.
	Query
	// words are those of the name. A subject matches loosely if its purl or name has them all.
	words []string
}

var (
	// launcher is what comes before a package's name in the command of a config or a README.
	launcher  = regexp.MustCompile(`^\s*(?:npx|bunx|uvx|pipx +run|pnpm +dlx)(?: +(?:-y|--yes))? +`)
	pipExtras = regexp.MustCompile(`^([\w.-]+)\[[\w., -]*\](==.*|@.*|)$`)
)

func parseSearch(text string) (s search, err error) {
	// A name is often pasted with the quotes that a config or a README put around it.
	text = strings.Trim(strings.TrimSpace(text), "\"'`")
	text = pipExtras.ReplaceAllString(launcher.ReplaceAllString(text, ""), "$1$2")
	if strings.TrimSpace(text) == "" {
		return search{}, nil
	}
	text, spacedVersion := cutSpacedVersion(text)
	s.Query, err = ParseQuery(text)
	switch {
	case err != nil && !isShortText(text):
		return search{}, err
	case err != nil:
		s.Name = text // The start of a purl, such as "pkg:npm", is still something to look for.
	}
	s.Version = cmp.Or(s.Version, spacedVersion)
	between := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsNumber(c) }
	s.words = strings.FieldsFunc(foldName(s.Name), between)
	if len(s.words) == 0 && s.Name != "" {
		s.words = []string{s.Name} // Punctuation alone must not match everything.
	}
	if len(s.words) > limits.SearchWords {
		return search{}, problem.Inputf("the search has more than %d words", limits.SearchWords).
			WithHint("give a few words of the server's name")
	}
	return s, nil
}

// cutSpacedVersion splits "notes 1.4.0", which is how reports name a server. A bare number is left as a word.
func cutSpacedVersion(text string) (rest, version string) {
	fields := strings.Fields(text)
	last := fields[len(fields)-1]
	if len(fields) == 1 || !strings.Contains(last, ".") || !exactVersion.MatchString(last) {
		return text, ""
	}
	return strings.Join(fields[:len(fields)-1], " "), last
}

// List returns the status of up to most subjects that match a search, and the subject after which the next
// page starts, or "". Each status is for the version in the search, or else for the newest.
func (r Reader) List(
	ctx context.Context, v *View, text, after string, most int,
) (page []status.Status, next string, err error) {
	s, err := parseSearch(text)
	if err != nil {
		return nil, "", err
	}
	subjects, err := v.matches(ctx, s, after, most+1)
	if err != nil {
		return nil, "", err
	}
	if len(subjects) > most {
		subjects, next = subjects[:most], subjects[most-1]
	}
	page = make([]status.Status, len(subjects))
	for i, subject := range subjects {
		page[i], err = r.Status(ctx, v, Query{Subject: subject, Version: s.Version})
		if err != nil {
			return nil, "", err
		}
	}
	return page, next, nil
}

// matches returns the subjects that a search names in full, and then up to most that it matches loosely.
func (v *View) matches(ctx context.Context, s search, after string, most int) ([]string, error) {
	named, err := v.Named(ctx, s.Query)
	if err != nil {
		return nil, err
	}
	var first []string
	if at := slices.Index(named, after); after == "" || at >= 0 {
		first, after = named[at+1:], ""
	}
	// A version belongs to one server, so its namesakes would only be noise, and a verdict on one could mislead.
	if s.Version != "" && (s.Subject != "" || len(named) > 0) {
		return first, nil
	}
	query, args := s.loosely(after, named, most)
	loose, err := collect(ctx, v.tx, scanText, query, args...)
	return append(first, loose...), err
}

// loosely returns the query for up to most subjects, after a given one, that start with the purl or hold every word.
func (s search) loosely(after string, except []string, most int) (query string, args []any) {
	// One lower bound, since SQLite would seek to only one of two. A subject is ASCII, and so sorts below é.
	query = `SELECT DISTINCT subject FROM entries WHERE subject > ? AND subject < ?
		AND subject NOT IN (SELECT value FROM json_each(?))`
	args = []any{max(after, s.Subject), s.Subject + "é", jsonList(except)}
	for _, word := range s.words {
		query += ` AND (instr(name, ?) OR instr(lower(subject), ?))`
		args = append(args, word, word)
	}
	return query + ` ORDER BY subject LIMIT ?`, append(args, most)
}

const selectNamed = `SELECT value FROM json_each(?1) WHERE EXISTS (SELECT 1 FROM entries WHERE subject = value)
	UNION SELECT subject FROM entries WHERE name = ?2 AND ?2 != '' ORDER BY 1`

// Named returns, in order, the subjects on record that have q's purl or its very name.
func (v *View) Named(ctx context.Context, q Query) ([]string, error) {
	return collect(ctx, v.tx, scanText, selectNamed, jsonList(q.subjects()), foldName(q.Name))
}

// jsonList writes items for SQLite's json_each.
func jsonList[T string | int64](items []T) string {
	list, _ := json.Marshal(append([]T{}, items...)) // strings and integers always marshal
	return string(list)
}
