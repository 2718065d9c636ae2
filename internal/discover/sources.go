package discover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"saydo/internal/limits"
)

const acceptJSON = "application/json"

// npmKeywords are what servers' authors file them under.
var npmKeywords = []string{"mcp-server", "modelcontextprotocol", "model-context-protocol", "mcp"}

// searchNPM pages through GET /-/v1/search, once for each keyword.
func searchNPM(ctx context.Context, registry *client, c *collector) error {
	const largestPage = 250
	for _, keyword := range npmKeywords {
		seen := map[string]bool{}
		for from, pages := 0, 0; !c.full(); pages++ {
			var page struct {
				Total   int
				Objects []struct {
					Package struct{ Name, Version string }
				}
			}
			query := url.Values{"text": {"keywords:" + keyword}, "size": {strconv.Itoa(largestPage)}, "from": {strconv.Itoa(from)}}
			if err := registry.get(ctx, "-/v1/search", query, acceptJSON, into(&page)); err != nil {
				return err
			}
			if page.Objects == nil {
				return errNotTheAPI
			}
			before := len(seen)
			for _, o := range page.Objects {
				seen[o.Package.Name] = true
				c.add("npm", o.Package.Name, o.Package.Version)
			}
			// A registry may give less than was asked for. Past some depth it gives nothing, or a page again.
			from += len(page.Objects)
			if len(seen) == before || pages == limits.DiscoverPages {
				if len(seen) < page.Total {
					c.tally.Note = fmt.Sprintf("the registry gave %d of its %d matches for %s", len(seen), page.Total, keyword)
				}
				break
			}
		}
	}
	return nil
}

// listMCP follows the cursors of GET /v0.1/servers.
func listMCP(ctx context.Context, registry *client, c *collector) error {
	query, followed := url.Values{"limit": {"100"}, "version": {"latest"}}, map[string]bool{}
	for !c.full() {
		var page struct {
			Servers  []mcpEntry
			Metadata struct{ NextCursor string }
		}
		if err := registry.get(ctx, "v0.1/servers", query, acceptJSON, into(&page)); err != nil {
			return err
		}
		if page.Servers == nil && len(followed) == 0 {
			return errNotTheAPI
		}
		for _, entry := range page.Servers {
			entry.addTo(c)
		}
		cursor := page.Metadata.NextCursor
		if cursor == "" {
			break
		}
		if followed[cursor] || len(followed) == limits.DiscoverPages {
			return errors.New("the registry's pages never end")
		}
		followed[cursor] = true
		query.Set("cursor", cursor)
	}
	return nil
}

type mcpEntry struct {
	Server struct {
		Packages []struct{ RegistryType, Identifier, Version string }
	}
	Meta struct {
		Official struct{ Status string } `json:"io.modelcontextprotocol.registry/official"`
	} `json:"_meta"`
}

func (e mcpEntry) addTo(c *collector) {
	usable := false
	for _, p := range e.Server.Packages {
		// The registry's moderators mark spam and malware as deleted.
		if (p.RegistryType == "npm" || p.RegistryType == "pypi") && e.Meta.Official.Status != "deleted" {
			c.add(p.RegistryType, p.Identifier, p.Version)
			usable = true
		}
	}
	if !usable {
		c.tally.Skipped++
	}
}

// listPyPI reads the root of the simple index, which has no search and no pages:
// as JSON (PEP 691), or as HTML (PEP 503) from an index that offers only that.
func listPyPI(ctx context.Context, registry *client, c *collector) error {
	consider := func(name string) {
		words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
		// The project named mcp is the SDK.
		if len(words) > 1 && slices.Contains(words, "mcp") {
			c.add("pypi", strings.TrimSpace(name), "")
		}
	}
	const simpleJSON = "application/vnd.pypi.simple.v1+json"
	return registry.get(ctx, "/", nil, simpleJSON+", application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.01", func(mediaType string, body io.Reader) error {
		if !strings.HasSuffix(mediaType, "json") {
			return anchors(body, consider)
		}
		var index struct{ Projects []struct{ Name string } }
		if err := into(&index)(mediaType, body); err != nil {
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

// anchors gives the text of each link in a page.
func anchors(body io.Reader, each func(string)) error {
	tokens, inside, links := html.NewTokenizer(body), false, 0
	for {
		switch kind := tokens.Next(); {
		case kind == html.ErrorToken && !errors.Is(tokens.Err(), io.EOF):
			return tokens.Err()
		case kind == html.ErrorToken && links == 0:
			return errNotTheAPI
		case kind == html.ErrorToken:
			return nil
		case kind == html.TextToken && inside:
			each(strings.TrimSuffix(strings.TrimSpace(string(tokens.Text())), "/"))
			links++
		case kind == html.StartTagToken, kind == html.EndTagToken:
			name, _ := tokens.TagName()
			inside = kind == html.StartTagToken && string(name) == "a"
		}
	}
}

// into decodes JSON. One stranger's entry of the wrong type is left empty, and costs the rest of its page nothing.
func into(v any) reader {
	return func(_ string, body io.Reader) error {
		err := json.NewDecoder(body).Decode(v)
		if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
			return nil
		}
		if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
			return errNotTheAPI
		}
		return err
	}
}
