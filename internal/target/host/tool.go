package target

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

// A toolError is the failure of one of the user's package managers.
type toolError struct {
	cause error
	// said is its output, with addresses and credentials taken out.
	said string
}

// Error returns the tool's last words.
func (e *toolError) Error() string {
	var lines []string
	for line := range strings.Lines(e.said) {
		if line = safetext.Excerpt(line, 200); line != "" && !strings.Contains(line, "log of this run") && !strings.HasPrefix(line, "npm warn") {
			lines = append(lines, line)
		}
	}
	return strings.Join(append([]string{e.cause.Error()}, lines[max(0, len(lines)-6):]...), "\n")
}

func (e *toolError) says(phrases ...string) bool {
	folded := strings.ToLower(strings.Join(strings.Fields(e.said), " "))
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(folded, strings.ToLower(p)) })
}

// addresses matches a URL, and the ways in which npm, pip and uv name a host or a login.
var addresses = regexp.MustCompile(`(?i)[a-z+]*:?//\S+|host='[^']*'|'[a-z0-9.-]+\.[a-z]{2,}'|\b\d{1,3}(\.\d{1,3}){3}(:\d+)?|` +
	`(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH|host:?|DNS:|user for|lookup) ?\S*[.:]\S+|(_auth\w*|_password|bearer|basic)[ =:]+\S+|\bnpm_\w{20,}`)

// runTool runs one of the user's programs with no input, and returns its output.
func runTool(ctx context.Context, dir string, env []string, program string, args ...string) ([]byte, *toolError) {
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
	return stdout.Bytes(), &toolError{cause: err, said: addresses.ReplaceAllString(stderr.String(), "<address>")}
}
