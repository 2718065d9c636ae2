// Technocore-signer-mcp is an MCP server, on standard input and output, that signs technocore-chat writes with a key
// that the model never sees. See docs/signer.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"saydo/internal/mcp/stdio"
	"saydo/internal/problem"
	"saydo/internal/technocore/signer"
	"saydo/internal/version"
)

const usage = `Usage: technocore-signer-mcp [--version]

An MCP server that signs technocore-chat writes. Your MCP client starts it.
Make its key first, with technocore-signer-keygen.

Environment:
  TECHNOCORE_KEY_FILE        the key (default ~/.technocore/key.json)
  TECHNOCORE_KEY_PASSPHRASE  its passphrase, if it is encrypted
  TECHNOCORE_URL             the instance (default: the public one)
  TECHNOCORE_ALLOWED_ROOMS   the only rooms that may be written, such as lobby,d-team-*
`

func main() {
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	showVersion := flag.Bool("version", false, "")
	flag.Parse()
	if *showVersion {
		fmt.Println("technocore-signer-mcp", version.Version)
		return
	}
	if err := serve(); err != nil {
		os.Exit(signer.Report(os.Stderr, "technocore-signer-mcp", err))
	}
}

func serve() error {
	if flag.NArg() > 0 {
		return problem.Inputf("this program takes no arguments").WithHint("--help lists its environment variables")
	}
	config, err := signer.ConfigFromEnv()
	if err != nil {
		return err
	}
	s, err := signer.New(config)
	if err != nil {
		return err
	}
	if warning := s.Warning(); warning != "" {
		fmt.Fprintln(os.Stderr, "technocore-signer-mcp: warning:", warning)
	}
	return s.Server().Run(context.Background(), stdio.Transport{})
}
