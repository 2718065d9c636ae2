package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"

	"saydo/internal/limits"
	"saydo/internal/target/listing"
)

const acceptJSON = "application/json"

// npmKeywords are what servers' authors file them under.
var npmKeywords = []string{"mcp-server", "modelcontextprotocol", "model-context-protocol", "mcp"}

// searchNPM searches for each keyword. One that fails does not stop the others, unless the registry seems to be
// out of service: it asks for a long wait, or gives nothing for two in a row.
func searchNPM(ctx context.Context, registry *client, c *collector) (firstErr error) {
	barren := 0
	for i, keyword := range npmKeywords {
		matches, err := searchKeyword(ctx, registry, c, keyword)
		firstErr = cmp.Or(firstErr, err)
		barren++
		if err == nil || matches > 0 {
			barren = 0
		}
		if c.full() || barren == 2 || errors.Is(err, errStayAway) || ctx.Err() != nil {
			c.tally.Unfinished = append(c.tally.Unfinished, npmKeywords[i:]...)
			break
		}
		if err != nil {
			c.tally.Unfinished = append(c.tally.Unfinished, keyword)
		}
	}
	return firstErr
}

// searchKeyword pages through GET /-/v1/search, and returns how many matches it got.
func searchKeyword(ctx context.Context, registry *client, c *collector, keyword string) (int, error) {
	const largestPage = 250
	seen := map[string]bool{}
	for from, pages := 0, 0; !c.full(); pages++ {
		var page struct {
			Total   int
			Objects []struct {
				Package struct{ Name, Version string }
			}
		}
		query := url.Values{
			"text": {"keywords:" + keyword},
			"size": {strconv.Itoa(largestPage)},
			"from": {strconv.Itoa(from)},
		}
		if err := registry.get(ctx, "-/v1/search", query, acceptJSON, into(&page)); err != nil {
			return len(seen), err
		}
		if page.Objects == nil {
			return len(seen), errNotTheAPI
		}
		before := len(seen)
		for _, o := range page.Objects {
			seen[o.Package.Name] = true
			c.add("npm", o.Package.Name, o.Package.Version, listing.Launch{})
		}
		// A registry may give less than was asked for. Past some depth it gives nothing, or a page again.
		from += len(page.Objects)
		if len(seen) == before || pages == limits.DiscoverPages {
			if len(seen) < page.Total {
				c.note(fmt.Sprintf("the registry gave %d of its %d matches for %s", len(seen), page.Total, keyword))
			}
			break
		}
	}
	return len(seen), nil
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
		Packages []json.RawMessage
	}
	Meta struct {
		Official struct{ Status string } `json:"io.modelcontextprotocol.registry/official"`
	} `json:"_meta"`
}

func (e mcpEntry) addTo(c *collector) {
	usable := false
	for _, raw := range e.Server.Packages {
		var p mcpPackage
		err := json.Unmarshal(raw, &p)
		switch {
		// The registry's moderators mark spam and malware as deleted.
		case p.RegistryType != "npm" && p.RegistryType != "pypi", e.Meta.Official.Status == "deleted":
			continue
		case err != nil:
			// What could not be read may be the address of its registry.
			c.skip(p.Identifier, errors.New("has an entry that does not follow the registry's schema"))
		default:
			c.add(p.RegistryType, p.Identifier, p.Version, p.launch())
		}
		usable = true
	}
	if !usable {
		c.tally.Skipped++
	}
}

// into returns a reader that decodes JSON into v. Anyone can write an entry, so one of the
// wrong type is left empty, and the rest of its page is still read.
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
