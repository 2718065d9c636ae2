// Package discover finds MCP servers in registries, for a sweep to measure.
// Call [Run], and write out the result with [Result.List].
//
// It holds no package registry's address: each comes from the package manager
// that would install from it.
package discover

import (
	"context"
	"fmt"
	"strings"

	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/problem"
)

// A Source is a place to look.
type Source string

// The sources.
const (
	NPM  Source = "npm"
	PyPI Source = "pypi"
	MCP  Source = "mcp"
)

// OfficialMCP is the address of the official MCP registry.
const OfficialMCP = "https://registry.modelcontextprotocol.io"

// Options say where to look.
type Options struct {
	Sources []Source
	// Locate returns a source's registry.
	Locate func(context.Context, Source) (Registry, error)
	// Most is how many new servers to take from each source, or 0 for all.
	Most     int
	Progress func(string)
}

// A Result is the servers found, each once, in the order found.
type Result struct {
	Servers []Found `json:"servers"`
	Sources []Tally `json:"sources"`
}

// A Found is one server.
type Found struct {
	// Server is its line in a list.
	Server  string   `json:"server"`
	Sources []Source `json:"sources"`
}

// A Tally says what one source gave.
type Tally struct {
	Source Source `json:"source"`
	// Found counts packages, and New those that no earlier source had.
	Found int `json:"found"`
	New   int `json:"new"`
	// Skipped counts entries that name no npm or PyPI package, such as remote servers.
	Skipped int `json:"skipped"`
	// Note says why the source has more than it gave, and Error why it was cut short.
	Note  string `json:"note,omitempty"`
	Error string `json:"error,omitempty"`
	Hint  string `json:"hint,omitempty"`
}

// A collector takes what one source finds.
type collector struct {
	*Result
	tally Tally
	most  int
	// places maps a package, whatever its version, to its index in Servers.
	places map[roster.Server]int
}

// Run looks in every source. One that fails does not stop the others.
func Run(ctx context.Context, o Options) (*Result, error) {
	c := &collector{Result: &Result{Servers: []Found{}}, most: o.Most, places: map[roster.Server]int{}}
	searches := map[Source]func(context.Context, *client, *collector) error{
		NPM:  searchNPM,
		PyPI: listPyPI,
		MCP:  listMCP,
	}
	for _, source := range o.Sources {
		c.tally = Tally{Source: source}
		say := func(text string) { o.Progress(fmt.Sprintf("%s: %s", source, text)) }
		say("looking")
		registry, err := o.Locate(ctx, source)
		if err == nil {
			err = searches[source](ctx, newClient(registry, say), c)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			c.tally.Error, c.tally.Hint = err.Error(), problem.HintOf(err)
		} else if c.full() {
			c.tally.Note = "stopped at the limit"
		}
		say(c.tally.String())
		c.Sources = append(c.Sources, c.tally)
	}
	return c.Result, nil
}

func (c *collector) full() bool { return c.most > 0 && c.tally.New >= c.most }

// add takes a package that a registry named. The name is checked like any line of a list.
func (c *collector) add(kind, name, version string) {
	server, err := roster.Parse(kind + ":" + name)
	if err != nil || server.Version != "" || server.Extras != "" {
		c.tally.Skipped++
		return
	}
	if i, seen := c.places[server]; seen {
		found := &c.Servers[i]
		if found.Sources[len(found.Sources)-1] != c.tally.Source {
			found.Sources = append(found.Sources, c.tally.Source)
			c.tally.Found++
		}
		return
	}
	if c.full() {
		return
	}
	c.places[server] = len(c.Servers)
	if pinned, err := roster.Parse(kind + ":" + name + "@" + version); err == nil {
		server = pinned
	}
	c.Servers = append(c.Servers, Found{server.String(), []Source{c.tally.Source}})
	c.tally.Found++
	c.tally.New++
}

func (t Tally) String() string {
	text := fmt.Sprintf("%d found, %d new, %d skipped", t.Found, t.New, t.Skipped)
	switch {
	case t.Error != "":
		return text + "; incomplete"
	case t.Note != "":
		return text + "; " + t.Note
	}
	return text
}

// List returns the result as a list for a sweep.
func (r *Result) List() string {
	var b strings.Builder
	for _, t := range r.Sources {
		fmt.Fprintf(&b, "# %s: %s\n", t.Source, t)
	}
	for _, found := range r.Servers {
		b.WriteString(found.Server + "\n")
	}
	return b.String()
}
