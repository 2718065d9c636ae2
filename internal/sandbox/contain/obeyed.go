package contain

import (
	"regexp"
	"slices"
	"strings"

	"saydo/internal/evidence/obeyed"
)

// These tables name, in lower case, what other programs run or obey unasked. A server that could change one would
// get out of its sandbox the next time that the user opens a shell, an editor or a repository.
var (
	// StartUpFiles are those in a home folder that a shell or a login runs.
	StartUpFiles = append([]string{".xprofile"}, obeyed.StartUpFiles...)
	// ClientFiles are configs of clients that are known here only by the last element of their paths.
	ClientFiles = strings.Fields(`.claude.json mcp_config.json cline_mcp_settings.json mcp_settings.json`)
	// Obeyed holds the last elements of the paths.
	Obeyed = slices.Concat(StartUpFiles, ClientFiles, obeyed.ClientEntries(), strings.Fields(`.zlogout .cshrc
		.tcshrc .kshrc .xinitrc .xsession .vimrc .exrc .nvim.lua .envrc .gitconfig .githooks .husky
		.pre-commit-config.yaml .idea .claude .windsurf .codeium .devcontainer
		.config/autostart .config/systemd .config/environment.d .config/fish .config/git
		.config/nvim .config/claude .config/code .config/cursor .config/zed .config/goose .config/opencode
		.local/bin .local/share/applications .local/share/systemd`))
	obeyedByGit = regexp.MustCompile(`\.git/(modules/.+/|worktrees/[^/]+/)?(hooks|commondir|config(\.worktree)?)$`)
)

// IsObeyed reports whether the last element of a path with slashes is named like something that other programs
// run or obey.
func IsObeyed(path string) bool {
	path = strings.ToLower(path)
	if strings.Contains(path, ".git/") && obeyedByGit.MatchString(path) {
		return true
	}
	return slices.ContainsFunc(Obeyed, func(end string) bool {
		rest, ends := strings.CutSuffix(path, end)
		return ends && strings.HasSuffix(rest, "/")
	})
}
