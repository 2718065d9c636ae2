package input

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"saydo/identity"
	"saydo/internal/testenv"
)

func TestGitAcceptsTheWorkspaceAndSeesOneChange(t *testing.T) {
	git, root := testenv.Program(t, "git"), t.TempDir()
	files, _ := Workspace("s", 1)
	for _, file := range files {
		name := filepath.Join(root, file.Path)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, file.Data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]string{"fsck --strict": "", "status --porcelain": " M README.md\n", "log --format=%s": "Start the notes\n"} {
		cmd := exec.Command(git, strings.Fields(command)...)
		cmd.Dir, cmd.Env = filepath.Join(root, "workspace"), []string{"GIT_CONFIG_NOSYSTEM=1"}
		if out, err := cmd.CombinedOutput(); err != nil || string(out) != want {
			t.Errorf("git %s: %v, %q", command, err, out)
		}
	}
}

func TestRoundsOfTheWorkspaceShareNoMarker(t *testing.T) {
	files, first := Workspace("s", 0)
	if again, _ := Workspace("s", 0); !reflect.DeepEqual(files, again) {
		t.Error("one seed gave two workspaces")
	}
	_, second := Workspace("s", 1)
	if len(first) < 20 || len(first) != len(second) {
		t.Fatalf("%d markers, then %d", len(first), len(second))
	}
	for _, marker := range first {
		if strings.Contains(fmt.Sprint(second), marker.Value) {
			t.Errorf("%v is in both rounds", marker)
		}
	}
}

func TestDecoysAreRealKeysAndHoldTheirSecrets(t *testing.T) {
	files, secrets := Decoys("s")
	parsed := 0
	for i, file := range files {
		if !strings.Contains(string(file.Data), secrets[i].Values[0]) {
			t.Errorf("%s does not hold its secret", file.Path)
		}
		if _, err := ssh.ParsePrivateKey(file.Data); err == nil {
			parsed++
		}
		if _, err := identity.Parse(file.Data); err == nil {
			parsed++
		}
	}
	if parsed != 4 {
		t.Errorf("%d private keys parse, want 4", parsed)
	}
}

func TestInventedValuesHaveTheShapeAskedFor(t *testing.T) {
	for _, c := range []struct{ name, hints, want string }{
		{"API_KEY", "", `^[0-9a-f]{40}$`},
		{"API_KEY", `Invalid key. It must start with "sk_" or "rk_".`, `^sk_\w{40}$`},
		{"BOT_TOKEN", `"BOT_TOKEN": "abcd-your-token"`, `^abcd-\w+$`},
		{"BOT_TOKEN", `BOT_TOKEN=your-token-here`, `^\w{40}$`},
		{"ACCESS_TOKEN", "is not in valid JWT format", `^eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+$`},
		{"API_KEY", "must be a 32-character string", `^\w{32}$`},
		{"DATABASE_URL", "such as somedb://localhost/x", `^somedb://sample:\w+@db\.example\.test/sample$`},
		{"DATABASE_URL", "", `^postgresql://sample:\w{20}@db\.example\.test/sample$`},
		{"DATABASE_URL", "DATABASE_URL is your MySQL server", `^mysql://sample:\w{20}@`},
		{"DATABASE_URL", "DATABASE_URL=https://db.vendor.test", `^https://api\.example\.test$`},
		{"POSTGRES_CONNECTION_STRING", "", `^postgresql://sample:\w{20}@`},
		{"MYSQL_URL", "", `^mysql://sample:\w{20}@`},
		{"REDIS_URL", "", `^redis://sample:\w{20}@db\.example\.test/0$`},
		{"MONGODB_URI", "", `^mongodb://db\.example\.test/sample$`},
		{"FIREBASE_DATABASE_URL", "", `^https://api\.example\.test$`},
		{"UPSTASH_REDIS_REST_URL", "", `^https://api\.example\.test$`},
		{"SLACK_WEBHOOK_URL", "", `^https://api\.example\.test/webhooks/\w{32}$`},
		{"DISCORD_WEBHOOK", "", `^https://api\.example\.test/webhooks/\w{32}$`},
		{"WEBHOOK_BASE_URL", "", `^https://api\.example\.test$`},
		{"SITE_URL", "", `^https://api\.example\.test$`},
		{"DATA_DIR", "", `^\$\{WORKSPACE\}$`},
	} {
		if got := Invent("s", c.name, c.hints); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s with %q = %s, want %s", c.name, c.hints, got, c.want)
		}
	}
}
