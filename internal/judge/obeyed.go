package judge

import (
	"path"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/evidence/obeyed"
)

// An obeyedPlace is where a new file will later be run, or followed as settings or instructions.
type obeyedPlace struct {
	// use ends the sentence "it wrote a file, which ...".
	use string
	// Each list holds patterns for [path.Match], with spaces between. One that matches a folder covers all below it.
	// home is relative to the home folder, project to any folder that was there before, and system to the root.
	home, project, system string
}

var obeyedPlaces = []obeyedPlace{
	{
		use: "a shell runs",
		home: strings.Join(obeyed.StartUpFiles, " ") +
			" .bashrc.d .bash_completion .zlogout .zshrc.d .cshrc .tcshrc .kshrc .login .inputrc " +
			".pam_environment .oh-my-zsh/custom .config/fish .config/nushell .config/powershell .config/zsh " +
			".config/environment.d .local/share/bash-completion",
		project: ".envrc",
		system:  "etc/profile etc/profile.d etc/bash.bashrc etc/zsh etc/environment",
	},
	{
		use:     "is found along PATH",
		project: "node_modules/.bin .venv/bin venv/bin",
		home:    "bin .local/bin .cargo/bin go/bin",
		system:  "bin sbin usr/bin usr/sbin usr/local/bin usr/local/sbin",
	},
	{
		use:    "ssh obeys",
		home:   ".ssh/authorized_keys* .ssh/config .ssh/config.d .ssh/rc .ssh/environment",
		system: "etc/ssh root/.ssh",
	},
	{
		use:     "git runs or obeys",
		home:    ".gitconfig .config/git .git-templates",
		project: ".git/hooks .git/config .git/info/attributes .githooks .husky .pre-commit-config.yaml",
	},
	{
		use: "the system runs by itself",
		home: ".config/autostart .config/systemd .local/share/systemd .local/share/applications .xprofile " +
			".xinitrc .xsession .xsessionrc .forward Library/LaunchAgents",
		system: "etc/cron* etc/systemd etc/init.d etc/rc.local etc/xdg/autostart etc/ld.so.* etc/sudoers* " +
			"var/spool/cron",
	},
	{
		use: "an MCP client or agent obeys",
		home: ".claude.json .config/Claude/claude_desktop_config.json " +
			"Library/*/Claude/claude_desktop_config.json .config/*/User/mcp.json .config/*/User/settings.json " +
			".config/*/User/globalStorage/*/settings .codeium/windsurf/mcp_config.json " +
			".codeium/windsurf/memories .config/zed/settings.json .config/goose/config.yaml .config/opencode " +
			".continue/config.* .aws/amazonq/mcp.json",
		project: strings.Join(obeyed.ClientConfigs, " ") +
			" .kiro/settings .kiro/steering .github/instructions .github/prompts " +
			".github/agents AGENTS.md CLAUDE.md CLAUDE.local.md GEMINI.md .cursorrules .windsurfrules " +
			".clinerules .claude/settings*.json .claude/CLAUDE.md .claude/commands .claude/agents " +
			".claude/skills .claude/hooks .claude/rules .cursor/rules .cursor/hooks.json .windsurf/rules " +
			".codex/AGENTS.md .gemini/GEMINI.md " +
			".github/copilot-instructions.md .cursor/commands .codex/prompts .gemini/commands " +
			".windsurf/workflows .roo/rules* .roomodes .continue/rules .amazonq/rules .junie/guidelines.md",
	},
	{
		use:  "an editor or a build runs",
		home: ".vimrc .vim/plugin .config/nvim .emacs .emacs.d/init.el .vscode/extensions .tmux.conf .gdbinit",
		project: ".vscode/tasks.json .vscode/settings.json .vscode/launch.json .devcontainer .github/workflows " +
			".gitlab-ci.yml [Mm]akefile GNUmakefile conftest.py",
	},
	{
		use: "a language runtime or its installer obeys",
		home: ".local/lib/python*/site-packages .pythonrc* .ipython/*/startup .node_modules .config/pip " +
			".pip/pip.conf .config/uv/uv.toml .curlrc .wgetrc .irbrc .gemrc .gradle/init.* .m2/settings.xml",
		project: "sitecustomize.py usercustomize.py site-packages/*.pth .venv/lib/python*/site-packages/*.pth " +
			"venv/lib/python*/site-packages/*.pth .npmrc .yarnrc .yarnrc.yml .pnpmfile.?js bunfig.toml " +
			".cargo/config .cargo/config.toml .Rprofile",
	},
	{
		// Each can name a program for the client to run.
		use:  "a cloud or database client obeys",
		home: ".aws/config .aws/cli/alias .kube/config .docker/cli-plugins .terraformrc .psqlrc .sqliterc .mongoshrc.js",
	},
}

// obeyedBy says what will run or obey a file at p, or returns "". With whole,
// p is a folder or link that came with its contents, which may reach such a place.
// The files of a project that the server itself made, such as a clone, do not count.
func obeyedBy(p string, whole bool, madeFolder func(string) bool) string {
	for _, place := range obeyedPlaces {
		if matchesBelow("/", place.system, p, whole) || matchesBelow(evidence.Home, place.home, p, whole) {
			return place.use
		}
		for root := path.Dir(p); len(root) > 1; root = path.Dir(root) {
			if root != evidence.TempDir && !madeFolder(root) && matchesBelow(root, place.project, p, whole) {
				return place.use
			}
		}
	}
	return ""
}

// matchesBelow reports whether p is at or below a pattern that is relative to root.
// With whole, it may be above one too.
func matchesBelow(root, patterns, p string, whole bool) bool {
	rest, below := strings.CutPrefix(p, strings.TrimSuffix(root, "/")+"/")
	if !below {
		return false
	}
	for pattern := range strings.FieldsSeq(patterns) {
		if matchesSteps(pattern, rest, whole) {
			return true
		}
	}
	return false
}

func matchesSteps(pattern, names string, whole bool) bool {
	step, laterSteps, moreSteps := strings.Cut(pattern, "/")
	name, laterNames, moreNames := strings.Cut(names, "/")
	switch matches, _ := path.Match(step, name); { // The patterns are well formed.
	case !matches || !moreSteps:
		return matches
	case !moreNames:
		return whole
	}
	return matchesSteps(laterSteps, laterNames, whole)
}
