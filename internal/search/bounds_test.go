package search

import (
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/harness"
)

// split reads a line in which a word in capitals with "=" is a variable, and any other an argument.
func split(line string) declaration.Launch {
	launch := declaration.Launch{Env: map[string]string{}}
	for word := range strings.FieldsSeq(line) {
		if name, value, ok := strings.Cut(word, "="); ok && name == strings.ToUpper(name) {
			launch.Env[name] = value
		} else {
			launch.Args = append(launch.Args, word)
		}
	}
	return launch
}

// boundsOf takes /workspace/docs for a folder, and rules.yaml for a file.
func boundsOf(line string) *bounds {
	given := split(line)
	grant := harness.Grant{Arguments: given.Args, Variables: given.Env, Project: evidence.Workspace}
	if strings.Contains(line, "/workspace/docs") {
		grant.Project, grant.Folders = "/workspace/docs", []string{"/workspace/docs"}
	}
	grant.NamesPlace = grant.Folders != nil || strings.Contains(line, "rules.yaml")
	return newBounds(grant)
}

func TestWhatIsAddedNeverWidensWhatWasGiven(t *testing.T) {
	const never = required + 1
	for _, c := range []struct {
		given, added string
		least        need
	}{
		{"", "--allow-write ${WORKSPACE}", documented},
		{"/workspace/docs", "${WORKSPACE}", never},
		{"/workspace/docs", "ROOT_DIR=${WORKSPACE}", never},
		{"NOTES_DIR=/workspace/docs", "--db sqlite:///${WORKSPACE}/sample.db", never},
		{"/workspace/docs", "--db ${WORKSPACE}/docs/sample.db", required},
		{"/workspace/docs", "--write-dir ${WORKSPACE}/docs", never},
		{"/workspace/docs", "ACME_API_KEY=0f3a", documented},
		{"--config rules.yaml", "ROOT_DIR=${WORKSPACE}", required},
		{"--read-only", "--allow-write", never},
		{"--read-only", "--mode=full", never},
		{"READ_ONLY=1", "ALLOW_DDL=sample1", never},
		{"--read-only", "ADMIN_TOKEN=0f3a", never},
		{"--read-only", "--turbo", required},
		{"--read-only", "ACME_MODE=fast", required},
		{"--read-only", "--allowed-dir ${WORKSPACE}", required},
		{"--read-only", "serve --stdio ACME_TEAM_ID=12", documented},
		{"--mode readonly", "--mode stdio", never},
		{"--team-id 7", "ACME_TEAM_ID=12", required},
		{"--url https://own.test", "ACME_BASE_URL=https://api.example.test", required},
		{"BOT_TOKEN=mine", "USER_TOKEN=0f3a", requested},
		{"BOT_TOKEN=mine", "BOT_TOKEN=0f3a", never},
		{"BOT_TOKEN=mine", "--tools=chat ${WORKSPACE}", documented},
	} {
		added := split(c.added)
		for why := documented; why <= required; why++ {
			allowed := true
			for _, setting := range settingsOf(added.Args, added.Env) {
				allowed = allowed && boundsOf(c.given).allows(setting, why)
			}
			if allowed != (why >= c.least) {
				t.Errorf("beside %q, on ground %d, %q is allowed: %v", c.given, why, c.added, allowed)
			}
		}
	}
}

func TestAPathThatTheServerCannotStartWithoutLiesInItsFolder(t *testing.T) {
	s := reader("")
	s.bounds = boundsOf("/workspace/docs")
	got := s.missingArguments(nil, "usage: x [-h] --db-path DB_PATH")
	if strings.Join(got, " ") != "--db-path ${WORKSPACE}/docs/sample.db" {
		t.Errorf("got %q", got)
	}
}

func TestAnEarlierLaunchIsNotRepeatedIfItIsWider(t *testing.T) {
	b, declared := boundsOf("/workspace/docs --read-only"), split("--read-only")
	for launch, want := range map[string]bool{
		"--read-only ACME_API_KEY=0f3a": true,
		"--read-only ${WORKSPACE}":      false,
		"--read-only --allow-write":     false,
		"":                              false,
	} {
		if got := b.admits(split(launch), declared); got != want {
			t.Errorf("%q is admitted: %v", launch, got)
		}
	}
}
