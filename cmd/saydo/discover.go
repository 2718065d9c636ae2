package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"saydo/internal/jobs/sweep/discover"
	"saydo/internal/problem"
	"saydo/internal/safetext"
)

func init() {
	cmd := &cobra.Command{
		Use:   "discover",
		Short: "Find MCP servers on npm, on PyPI and in the MCP registry, and write a list for sweep",
		Long: "Find MCP servers, and write a list for `saydo sweep`. " +
			"It asks the registries that npm and uv or pip are\n" +
			"set to use, and the MCP registry. It installs and runs nothing.\n\n" +
			"Exit status: 0 every source answered; 2 bad usage; 4 one did not, and the list is incomplete.",
		Example: `  saydo discover -o servers.txt
  saydo discover --from mcp --limit 50`,
		Args: cobra.NoArgs,
	}
	o := discover.Options{Progress: progress}
	flags := cmd.Flags()
	from := flags.StringSlice("from", []string{"npm", "pypi", "mcp"}, "look in these `SOURCES`")
	output := flags.StringP("output", "o", "", "write the list to `FILE` (default: standard output)")
	mcpAddress := flags.String("mcp-registry", discover.OfficialMCP, "the MCP registry's `URL`")
	flags.IntVar(&o.Most, "limit", 0, "take at most `N` servers from each source (default: all)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		for _, name := range *from {
			source := discover.Source(strings.ToLower(strings.TrimSpace(name)))
			if !slices.Contains([]discover.Source{discover.NPM, discover.PyPI, discover.MCP}, source) {
				return problem.Inputf("--from %q is no source", name).WithHint("they are npm, pypi and mcp")
			}
			if !slices.Contains(o.Sources, source) {
				o.Sources = append(o.Sources, source)
			}
		}
		mcp, err := discover.At(*mcpAddress)
		switch {
		case err != nil:
			return problem.Inputf("--mcp-registry is not an http or https URL")
		case len(o.Sources) == 0:
			return problem.Inputf("--from names no source").WithHint("they are npm, pypi and mcp")
		case o.Most < 0:
			return problem.Inputf("--limit cannot be negative")
		}
		o.Locate = func(ctx context.Context, source discover.Source) (discover.Registry, error) {
			switch source {
			case discover.NPM:
				return discover.NPMRegistry(ctx)
			case discover.PyPI:
				return discover.PyPIIndex(ctx)
			}
			return mcp, nil
		}
		found, err := discover.Run(cmd.Context(), o)
		if err != nil && len(found.Servers) == 0 {
			return err
		}
		// What was found before an interruption is delivered too.
		return cmp.Or(err, deliverFound(found, *output))
	}
	register(groupMany, cmd)
}

// deliverFound writes the list to a file or to standard output, and reports each source that failed.
func deliverFound(found *discover.Result, path string) (err error) {
	var status error
	for _, t := range found.Sources {
		if t.Error != "" {
			printError(problem.Harnessf("%s: %s", t.Source, t.Error).WithHint("%s", t.Hint))
			status = exitHarness
		}
	}
	if path != "" {
		if status != nil && exists(path) {
			path += ".partial" // An incomplete list must not replace one that may be complete.
		}
		if err := writeOutput(path, []byte(found.List())); err != nil {
			return err
		}
		progress(fmt.Sprintf("wrote %s to %s", safetext.Count(len(found.Servers), "server"), path))
	}
	if *asJSON {
		err = printJSON(found)
	} else if path == "" {
		_, err = fmt.Print(found.List())
	}
	return cmp.Or(err, status)
}
