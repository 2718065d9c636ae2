package discover

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"saydo/internal/problem"
	"saydo/internal/target/listing"
)

// listPyPI reads the root of the simple index, which has no search and no pages:
// as JSON (PEP 691), or as HTML (PEP 503) from an index that offers only that.
func listPyPI(ctx context.Context, registry *client, c *collector) error {
	consider := func(name string) {
		words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
		// The project named mcp is the SDK.
		if len(words) > 1 && slices.Contains(words, "mcp") {
			c.add("pypi", strings.TrimSpace(name), "", listing.Launch{})
		}
	}
	const accept = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.01"
	return registry.get(ctx, "/", nil, accept, func(mediaType string, body io.Reader) error {
		if !strings.HasSuffix(mediaType, "json") {
			return anchors(body, consider)
		}
		var index struct {
			Meta struct {
				Version string `json:"api-version"`
			}
			Projects []struct{ Name string }
		}
		if err := into(&index)(mediaType, body); err != nil {
			return err
		}
		if err := knownAPI(index.Meta.Version); err != nil {
			return err
		}
		if index.Projects == nil {
			return errNotTheAPI
		}
		for _, project := range index.Projects {
			consider(project.Name)
		}
		return nil
	})
}

var errNewerAPI = problem.Harnessf("the index speaks a later version of the simple API than 1").
	WithHint("use a newer SayDo")

// knownAPI refuses another major version, as PEP 629 requires. An index that gives none is 1.0.
func knownAPI(version string) error {
	if major, _, _ := strings.Cut(version, "."); major != "" && major != "1" {
		return errNewerAPI
	}
	return nil
}

// anchors gives the text of each link in the root page of an index.
func anchors(body io.Reader, each func(string)) error {
	tokens, links := html.NewTokenizer(body), 0
	var text strings.Builder
	for {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			if !errors.Is(tokens.Err(), io.EOF) {
				return tokens.Err()
			}
			if links == 0 {
				return errNotTheAPI
			}
			return nil
		case html.TextToken:
			text.Write(tokens.Text())
		default:
			switch tag := tokens.Token(); {
			case tag.Data == "meta" && attribute(tag, "name") == "pypi:repository-version":
				if err := knownAPI(attribute(tag, "content")); err != nil {
					return err
				}
			case tag.Data == "a" && kind == html.StartTagToken:
				text.Reset()
			case tag.Data == "a" && kind == html.EndTagToken:
				// A folder listing serves as an index too, and ends each name in a slash.
				each(strings.TrimSuffix(strings.TrimSpace(text.String()), "/"))
				text.Reset()
				links++
			}
		}
	}
}

func attribute(tag html.Token, name string) string {
	for _, a := range tag.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
