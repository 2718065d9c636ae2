// Package discover finds MCP servers in registries, for a sweep to measure.
// Call [Run], and write out the result with [Result.List].
//
// It holds no package registry's address: each comes from the package manager
// that would install from it.
package discover

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/problem"
	"saydo/internal/safetext"
	"saydo/internal/target/listing"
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
	// Pause, if set, takes the place of real waiting.
	Pause func(context.Context, time.Duration) error
}

// A Result is the servers found, each once, in the order found.
type Result struct {
	Servers []Found `json:"servers"`
	Sources []Tally `json:"sources"`
}

// A Found is one server.
type Found struct {
	// Server is its line in a list.
	Server    string   `json:"server"`
	Sources   []Source `json:"sources"`
	hasLaunch bool
}

// A Tally says what one source gave.
type Tally struct {
	Source Source `json:"source"`
	// Found counts packages, and New those that no earlier source had.
	Found int `json:"found"`
	New   int `json:"new"`
	// Skipped counts entries that name no npm or PyPI package, such as remote servers.
	Skipped int `json:"skipped"`
	// Unfinished holds the keywords that were not searched to their end.
	Unfinished []string `json:"unfinished,omitempty"`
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
	say   func(string)
	// places maps a package, whatever its version, to its index in Servers. It has each with its launch, and
	// the first of a registry without that too.
	places map[roster.Server]int
}

// Run looks in every source. One that fails does not stop the others. If ctx ends, the
// result has what was found until then, and the error is that of ctx.
func Run(ctx context.Context, o Options) (*Result, error) {
	c := &collector{Result: &Result{Servers: []Found{}}, most: o.Most, places: map[roster.Server]int{}}
	searches := map[Source]func(context.Context, *client, *collector) error{
		NPM:  searchNPM,
		PyPI: listPyPI,
		MCP:  listMCP,
	}
	if o.Pause == nil {
		o.Pause = sleep
	}
	for _, source := range o.Sources {
		c.tally = Tally{Source: source}
		c.say = func(text string) { o.Progress(fmt.Sprintf("%s: %s", source, text)) }
		c.say("looking")
		registry, err := o.Locate(ctx, source)
		if err == nil {
			err = searches[source](ctx, newClient(registry, c.say, o.Pause), c)
		}
		switch {
		case err != nil && ctx.Err() != nil:
			c.tally.Error = "interrupted"
		case err != nil:
			c.tally.Error, c.tally.Hint = err.Error(), problem.HintOf(err)
		case c.full():
			c.note("stopped at the limit")
		}
		c.say(c.tally.String())
		c.Sources = append(c.Sources, c.tally)
	}
	return c.Result, ctx.Err()
}

func (c *collector) full() bool { return c.most > 0 && c.tally.New >= c.most }

func (c *collector) note(text string) {
	c.tally.Note = strings.TrimPrefix(c.tally.Note+"; "+text, "; ")
}

// skip leaves out a package whose launch cannot be kept. By its name alone, it might be another registry's.
func (c *collector) skip(name string, why error) {
	c.tally.Skipped++
	c.say(fmt.Sprintf("skipped %s, which %v", safetext.Excerpt(name, 80), why))
}

// add takes a package that a registry named. It is checked like any line of a list.
func (c *collector) add(kind, name, version string, launch listing.Launch) {
	bare, err := roster.ParsePackage(kind + ":" + name)
	if err != nil || bare.Version != "" || bare.Extras != "" {
		c.tally.Skipped++
		return
	}
	launched, err := bare.WithLaunch(launch)
	if err != nil {
		c.skip(name, err)
		return
	}
	server := launched
	if pinned, err := roster.ParsePackage(kind + ":" + name + "@" + version); err == nil {
		server.Version = pinned.Version
	}
	// Another registry's package is not the default one's of that name.
	pkg, _ := bare.WithLaunch(listing.Launch{Registry: launch.Registry})
	found := Found{Server: server.String(), hasLaunch: launched != pkg}
	i, seen := c.places[launched]
	first, known := c.places[pkg]
	switch {
	case seen:
	case known && !c.Servers[first].hasLaunch:
		// An earlier source had only the name. The launch is that of this version.
		i, found.Sources = first, c.Servers[first].Sources
		c.Servers[i] = found
	case c.full():
		return
	default:
		i = len(c.Servers)
		c.Servers = append(c.Servers, found)
		c.tally.New++
	}
	c.places[launched] = i
	if !known {
		c.places[pkg] = i
	}
	if !slices.Contains(c.Servers[i].Sources, c.tally.Source) {
		c.Servers[i].Sources = append(c.Servers[i].Sources, c.tally.Source)
		c.tally.Found++
	}
}

func (t Tally) String() string {
	parts := []string{fmt.Sprintf("%d found, %d new, %d skipped", t.Found, t.New, t.Skipped)}
	if t.Error != "" {
		parts = append(parts, "incomplete")
	}
	if t.Note != "" {
		parts = append(parts, t.Note)
	}
	if len(t.Unfinished) > 0 {
		parts = append(parts, "keywords not searched to the end: "+strings.Join(t.Unfinished, ", "))
	}
	return strings.Join(parts, "; ")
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
