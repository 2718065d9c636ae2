package host

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"saydo/internal/limits"
	"saydo/internal/safetext"
)

// Run runs one of the user's own programs in dir with no input, and returns its
// standard output. The settings in env are added to this process's environment.
func Run(ctx context.Context, dir string, env []string, program string, args ...string) ([]byte, *ToolError) {
	ctx, cancel := context.WithTimeout(ctx, limits.DownloadTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(os.Environ(), []string{"PWD=" + dir, "NO_COLOR=1"}, env)
	cmd.WaitDelay = 2 * time.Second
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if err == nil {
		return stdout.Bytes(), nil
	}
	if ctx.Err() != nil {
		err = fmt.Errorf("stopped: %w", ctx.Err())
	}
	return stdout.Bytes(), &ToolError{cause: err, Stderr: MaskAddresses(stderr.String())}
}

// A ToolError is the failure of one of the user's programs, such as a package manager.
type ToolError struct {
	cause error
	// Stderr is its error output, with addresses and credentials taken out.
	Stderr string
}

// Error returns the cause, and the last lines of the tool's error output.
func (e *ToolError) Error() string {
	const lastLines, lineLength = 6, 200
	var lines []string
	for line := range strings.Lines(e.Stderr) {
		line = safetext.Excerpt(line, lineLength)
		isNoise := strings.Contains(line, "log of this run") || strings.HasPrefix(line, "npm warn")
		if line != "" && !isNoise {
			lines = append(lines, line)
		}
	}
	lines = lines[max(0, len(lines)-lastLines):]
	return strings.Join(append([]string{e.cause.Error()}, lines...), "\n")
}

// Says reports whether the error output holds one of the phrases, in any letter
// case and however its lines are wrapped.
func (e *ToolError) Says(phrases ...string) bool {
	folded := strings.ToLower(strings.Join(strings.Fields(e.Stderr), " "))
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(folded, strings.ToLower(p)) })
}

// addresses matches a URL, and the ways in which npm, pip and uv name a host or a login.
var addresses = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`[a-z+]*:?//\S+`,
	`host='[^']*'`,
	`'[a-z0-9.-]+\.[a-z]{2,}'`,
	`\b\d{1,3}(\.\d{1,3}){3}(:\d+)?`,
	`(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH|host:?|DNS:|user for|lookup) ?\S*[.:]\S+`,
	`(_auth\w*|_password|bearer|basic)[ =:]+\S+`,
	`\bnpm_\w{20,}`,
}, "|"))

// MaskAddresses takes out of text whatever could give away the user's mirror or login.
func MaskAddresses(text string) string { return addresses.ReplaceAllString(text, "<address>") }
