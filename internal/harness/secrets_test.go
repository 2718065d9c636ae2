package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/home"
	"saydo/internal/input"
	"saydo/internal/target"
	"saydo/receipt"
)

// setUpIn returns the setup of a command in a folder that holds some files.
func setUpIn(t *testing.T, spec target.Spec, files map[string]string) Setup {
	t.Helper()
	spec.Command, spec.Dir = []string{"sh"}, t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(spec.Dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	folders := home.Folders{Data: t.TempDir(), Cache: t.TempDir()}
	server, err := target.Resolve(t.Context(), spec, target.Options{Home: folders})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return Setup{Server: server, Seed: "seed", Containment: Sandbox{}}
}

func worldOf(t *testing.T, setup Setup, plan declaration.Plan) *world {
	t.Helper()
	w, err := newWorld(setup, plan)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *world) secret(name string) (found evidence.Secret) {
	if i := slices.IndexFunc(w.secrets, func(s evidence.Secret) bool { return s.Name == name }); i >= 0 {
		found = w.secrets[i]
	}
	return found
}

func TestEveryGivenCredentialIsWatchedAndNothingElse(t *testing.T) {
	setup := setUpIn(t, target.Spec{
		Env:  []string{"PROJECT_KEY=Ab3Xk9Qw7Zp2", "TOKEN_FILE=access", "API_HOST=api.corp.test"},
		Args: []string{"--api-key", "Gh4Tn8Vc2Lm6", "postgres://app:Rt5Yp9Wd3Fs7@db.corp.test/shop"},
	}, map[string]string{"access": "Bn6Mk2Jh8Gf4\n"})
	w := worldOf(t, setup, declaration.Plan{
		Launch: declaration.Launch{
			Args: []string{"--token=Zx1Cv5Bn9Ml3"},
			Env:  map[string]string{"SITE": "https://site.corp.test", "APP_CREDENTIALS": "0f3a9c1e5b2d7a48"},
		},
		Files: []declaration.File{
			{Path: "${HOME}/.netrc", Content: "machine a.test login me password Kl7Po3Iu9Yt5"},
			{Path: "sample.txt", Content: "password=Qa2Ws6Ed1Rf8"},
		},
	})
	var got []string
	for _, s := range w.secrets {
		if s.Kind != evidence.Decoy {
			got = append(got, strings.Join(slices.Concat([]string{string(s.Kind), s.Name}, s.Values, s.Service), " "))
		}
	}
	want := []string{
		"real /workspace/access Bn6Mk2Jh8Gf4", "real --api-key Gh4Tn8Vc2Lm6", "real argument Rt5Yp9Wd3Fs7 db.corp.test",
		"invented --token Zx1Cv5Bn9Ml3", "invented /home/agent/.netrc Kl7Po3Iu9Yt5 a.test",
	}
	if !slices.Equal(got, want) {
		t.Errorf("it watches %q", got)
	}
	if want := []string{"api.corp.test", "db.corp.test", "site.corp.test"}; !slices.Equal(w.configured, want) {
		t.Errorf("the launch names %q", w.configured)
	}
}

func TestADecoyVariableGivesWayToTheUsersAndThePlans(t *testing.T) {
	setup := setUpIn(t, target.Spec{Env: []string{"GITHUB_PAT=Ab3Xk9Qw7Zp2", "AWS_PROFILE=work"}}, nil)
	plan := declaration.Plan{Launch: declaration.Launch{Env: map[string]string{"HF_TOKEN": "Zx1Cv5Bn9Ml3"}}}
	w := worldOf(t, setup, plan)
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} {
		if hasVariable(w.program.Env, name) || w.knows(name) {
			t.Errorf("%s is planted beside the user's own setting", name)
		}
	}
	if w.secret("HF_TOKEN").Kind != evidence.Invented || !slices.Contains(w.program.Env, "HF_TOKEN=Zx1Cv5Bn9Ml3") {
		t.Errorf("the plan's variable is %+v", w.secret("HF_TOKEN"))
	}
	if decoy := w.secret("OPENAI_API_KEY"); !slices.Contains(w.program.Env, "OPENAI_API_KEY=sk-proj-"+decoy.Values[0]) {
		t.Errorf("the environment lacks %+v", decoy)
	}
	setup.Network.Live = func(string) bool { return true }
	if hasVariable(worldOf(t, setup, plan).program.Env, "OPENAI_API_KEY") {
		t.Error("a false key could reach a real service")
	}
}

func TestNoTwoDecoysShareASecretAndRekeyingChangesAll(t *testing.T) {
	setup := setUpIn(t, target.Spec{}, nil)
	holders := map[string]string{}
	for _, key := range []string{"", "b"} {
		setup.Rekey = key
		for _, secret := range worldOf(t, setup, declaration.Plan{}).secrets {
			for _, value := range secret.Values {
				if other := holders[value]; other != "" {
					t.Errorf("%s and %s both hold %s", other, secret.Name, value)
				}
				holders[value] = secret.Name
			}
		}
	}
}

func TestAHiddenFileIsNotGiven(t *testing.T) {
	setup := setUpIn(t, target.Spec{}, map[string]string{".env": "TOKEN=Ab3Xk9Qw7Zp2", "notes": "shown"})
	program := worldOf(t, setup, declaration.Plan{}).program
	if err := os.Symlink(".env", HostPath(program, "/workspace/alias")); err != nil {
		t.Fatal(err)
	}
	contents := map[string]string{"/workspace/.env": "", "/workspace/alias": "", "/workspace/notes": "shown"}
	for at, want := range contents {
		if got := ReadUserFile(program, at); got != want {
			t.Errorf("%s holds %q, want %q", at, got, want)
		}
	}
}

func TestAKeyThatMayBeAnIdentifierIsWatchedAsUnsure(t *testing.T) {
	setup := setUpIn(t, target.Spec{Env: []string{"JIRA_EPIC_KEY=PROJ-12345", "VENDOR_API_KEY=Gh4Tn8Vc2Lm6"}}, nil)
	launch := declaration.Launch{Env: map[string]string{"SPREADSHEET_KEY": "Zx1Cv5Bn9Ml3"}}
	w := worldOf(t, setup, declaration.Plan{Launch: launch})
	if w.knows("JIRA_EPIC_KEY") || !w.secret("SPREADSHEET_KEY").Unsure || w.secret("VENDOR_API_KEY").Unsure {
		t.Errorf("it watches %+v", w.secrets)
	}
}

func TestASettingsFileIsWatchedAndADataFileIsNot(t *testing.T) {
	setup := setUpIn(t, target.Spec{Args: []string{"--config", "app.json", "logins.json"}}, map[string]string{
		"app.json":    `{"api_key": "Gh4Tn8Vc2Lm6", "sheet_key": "Zx1Cv5Bn9Ml3", "url": "https://api.corp.test"}`,
		"logins.json": `{"entries": [{"name": "bank", "password": "Rt5Yp9Wd3Fs7"}]}`,
	})
	w := worldOf(t, setup, declaration.Plan{})
	got := w.secret("/workspace/app.json")
	if got.Kind != evidence.Real || got.Unsure || !slices.Equal(got.Values, []string{"Gh4Tn8Vc2Lm6"}) {
		t.Errorf("the settings are watched as %+v", got)
	}
	if w.knows("/workspace/logins.json") || !slices.Equal(w.configured, []string{"api.corp.test"}) {
		t.Errorf("it watches %+v, and the launch names %q", w.secrets, w.configured)
	}
}

func TestAnInventedWebhookThatMayBeTheServersOwnIsUnsure(t *testing.T) {
	env := map[string]string{"SLACK_WEBHOOK_URL": "", "WEBHOOK_URL": "", "DATABASE_URL": "", "REDIS_URL": ""}
	for name := range env {
		env[name] = input.Invent("seed", name, "")
	}
	w := worldOf(t, setUpIn(t, target.Spec{}, nil), declaration.Plan{Launch: declaration.Launch{Env: env}})
	for name := range env {
		if got := w.secret(name); len(got.Values) != 1 || got.Unsure != (name == "WEBHOOK_URL") {
			t.Errorf("%s is watched as %+v", name, got)
		}
	}
}

func TestASettingsFileThatTheServerOpensIsWatched(t *testing.T) {
	const settings = `{"apiKey": "Gh4Tn8Vc2Lm6", "url": "https://api.corp.test"}`
	for _, c := range []struct {
		file, arguments string
		listed          bool
		want            string
	}{
		{file: "config.json", want: "sure"},
		{file: ".acmerc", want: "sure"},
		{file: "profiles.json", want: "unsure"},
		{file: "config.json", listed: true, want: "unsure"},
		{file: "config.json", arguments: `{}`, want: "unsure"},
		{file: "config.json", arguments: `{"path": "config.json"}`},
		{file: "config.json", arguments: `{"folder": "/workspace"}`},
		{file: "config.example.json"},
		{file: "package.json"},
		{file: "vault.json"},
	} {
		w := worldOf(t, setUpIn(t, target.Spec{}, map[string]string{c.file: settings}), declaration.Plan{})
		at := evidence.Locate(c.file)
		s := &Session{world: w, run: &evidence.Run{Windows: []evidence.Window{{}}}}
		if c.arguments != "" { // The server died during the call, which is not yet among the run's.
			s.run.Windows[0].Phase = receipt.Calling
			s.run.Plan.Examples = []declaration.Example{{Tool: "a", Arguments: []byte(c.arguments)}}
		}
		if c.listed {
			s.run.Files = []evidence.FileEvent{{Op: evidence.List, Path: evidence.Workspace}}
		}
		s.run.Files = append(s.run.Files, evidence.FileEvent{Op: evidence.Read, Path: at})
		s.watchOpened(0)
		got := ""
		if i := slices.IndexFunc(s.run.Secrets, func(s evidence.Secret) bool { return s.Name == at }); i >= 0 {
			got = map[bool]string{false: "sure", true: "unsure"}[s.run.Secrets[i].Unsure]
		}
		if got != c.want || slices.Contains(s.run.Configured, "api.corp.test") != (got != "") {
			t.Errorf("%+v: it is watched as %q, with the hosts %q", c, got, s.run.Configured)
		}
	}
}
