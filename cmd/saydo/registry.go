package main

import (
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/registry"
	"saydo/internal/registry/status"
	"saydo/internal/registry/web"
	"saydo/internal/safetext"
)

// An ownRegistry is the user's registry, with the keys that they trust.
type ownRegistry struct {
	*registry.Registry
	home    home.Folders
	trusted []identity.DID
}

// withRegistry returns a command's function that opens the user's registry for do, and closes it afterwards.
func withRegistry(do func(*cobra.Command, []string, ownRegistry) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		folders, err := home.Open()
		if err != nil {
			return err
		}
		trusted, err := folders.Trusted()
		if err != nil {
			return err
		}
		opened, err := registry.Open(cmd.Context(), folders)
		if err != nil {
			return err
		}
		defer opened.Close()
		return do(cmd, args, ownRegistry{Registry: opened, home: folders, trusted: trusted})
	}
}

func init() {
	cmd := &cobra.Command{
		Use:   "registry",
		Short: "Browse, host and check your registry",
		Args:  cobra.NoArgs,
		RunE:  withRegistry(listRegistry),
	}
	list := &cobra.Command{
		Use:   "list [TEXT]",
		Short: "List each subject, or those that match a purl, a name or some words",
		Long:  "List each subject that matches, at the version in TEXT, or else at its newest.",
		Args:  cobra.ArbitraryArgs,
		RunE:  withRegistry(listRegistry),
	}
	cmd.AddCommand(list, registryServeCommand(), registryAuditCommand())
	register(groupRegistry, cmd)
}

func listRegistry(cmd *cobra.Command, args []string, own ownRegistry) error {
	reader, all := registry.Reader{Trusted: own.trusted, Now: time.Now()}, []status.Status{}
	err := own.Read(cmd.Context(), func(v *registry.View) error {
		for after := ""; ; {
			page, next, err := reader.List(cmd.Context(), v, strings.Join(args, " "), after, limits.RegistryPage)
			all, after = append(all, page...), next
			if err != nil || next == "" {
				return err
			}
		}
	})
	switch {
	case err != nil:
		return err
	case *asJSON:
		return printJSON(struct {
			Subjects []status.Status `json:"subjects"`
		}{all})
	case len(all) == 0 && len(args) > 0:
		fmt.Fprintln(os.Stderr, "Nothing matches. That is neither a pass nor an accusation.")
	case len(all) == 0:
		fmt.Fprintln(os.Stderr, "Nothing to list. `saydo publish RECEIPT` adds a run.")
	}
	for _, s := range all {
		ran, remark := "", ""
		if s.Run != nil {
			ran = s.Receipt.RanAt.UTC().Format(time.DateOnly)
			if !s.Vouched() {
				remark = "  (untrusted issuer)"
			}
		}
		fmt.Printf("%-12s  %-10s  %s%s\n", s.Verdict, ran, safetext.Line(s.Subject.PURL), remark)
	}
	return nil
}

func registryServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the registry read-only: pages, badges and a JSON API",
		Args:  cobra.NoArgs,
	}
	address := cmd.Flags().String("listen", "127.0.0.1:8377",
		"the `ADDRESS` and port to listen on; port 0 picks a free one")
	hosts := cmd.Flags().StringArray("host", nil,
		"a `NAME` under which a proxy on this machine passes requests on (repeatable)")
	cmd.RunE = withRegistry(func(cmd *cobra.Command, _ []string, own ownRegistry) error {
		listener, err := net.Listen("tcp", *address)
		if err != nil {
			return problem.Inputf("%w", err).WithHint("give a free address and port, such as --listen 127.0.0.1:0")
		}
		defer listener.Close()
		url := "http://" + listener.Addr().String()
		if *asJSON {
			serving := struct {
				Key identity.DID `json:"key"`
				URL string       `json:"url"`
			}{own.Key(), url}
			if err := printJSON(serving); err != nil {
				return err
			}
		} else {
			fmt.Printf("Serving at %s\nThe log's key is %s\n", url, own.Key())
		}
		return web.Site{
			Registry: own.Registry, Hosts: *hosts, Now: time.Now, Failed: printError,
			Trusted: func() ([]identity.DID, error) { return own.home.Trusted() },
		}.Serve(cmd.Context(), listener)
	})
	return cmd
}

func registryAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Check every event and receipt against the signed checkpoint",
		Long: "Rebuild the log's tree, verify every receipt, and compare the derived tables.\n\n" +
			"The exit status is 0 if all is intact, and 1 if not.",
		Args: cobra.NoArgs,
	}
	paths := cmd.Flags().StringArray("checkpoint", nil,
		"also require the log to extend the checkpoint saved in this `FILE` (repeatable)")
	cmd.RunE = withRegistry(func(cmd *cobra.Command, _ []string, own ownRegistry) error {
		saved := make([]registry.Checkpoint, len(*paths))
		for i, path := range *paths {
			data, err := jsontree.ReadFile(path, limits.AnchorBytes)
			if err == nil {
				saved[i], err = registry.OpenSavedCheckpoint(data, own.Key())
			}
			if err != nil {
				return problem.Inputf("%s: %w", path, err).
					WithHint("give a copy of the file named checkpoint in %s", registry.Dir(own.home))
			}
		}
		audit, err := own.Audit(cmd.Context(), saved...)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printAnswer(audit, audit.Intact)
		case audit.Intact:
			fmt.Printf("INTACT  events: %d  ·  signed by %s\n", audit.Events, audit.Key)
			return nil
		}
		fmt.Printf("DAMAGED  events: %d  ·  faults: %d\n", audit.Events, audit.FaultCount)
		for _, fault := range audit.Faults {
			fmt.Println(" ", safetext.Line(fault))
		}
		folder := registry.Dir(own.home)
		printLines("hint: ", "restore all of "+folder+" from a copy, or move it away to start a new log")
		return exitNo
	})
	return cmd
}
