package credential

import (
	"slices"
	"strings"
	"testing"
)

const key = "k9Qw3ZxP71LmVb20"

func TestNamesOfCredentialsInEveryStyle(t *testing.T) {
	for name := range strings.FieldsSeq(`API_KEY --api-key apiKey APIKey X-Api-Key PGPASSWORD GITHUB_TOKEN_2 authtoken
		SECRET_KEY_BASE KEY_PASSPHRASE SUPABASE_JWT signature Authorization DB_PASS API_KEYS STRIPE_KEY_PROD`) {
		if !Named(name) {
			t.Errorf("%s is not taken for a credential", name)
		}
	}
	for name := range strings.FieldsSeq(`AWS_ACCESS_KEY_ID MAX_TOKENS --no-auth USE_OAUTH BYPASS HOTKEY PUBLIC_KEY
		TOKEN_URL KEY_FILE PATH`) {
		if Named(name) {
			t.Errorf("%s is taken for a credential", name)
		}
	}
}

func TestOnlyTheSecretPartOfASettingIsFound(t *testing.T) {
	for _, s := range []Setting{
		{"VENDOR_API_KEY", key},
		{"--token", " " + key + "\r\n"},
		{"DATABASE_URL", "postgres://reporting:" + key + "@db.corp.test:5432/warehouse?sslmode=require"},
		{"", "mongodb://app:" + key + "@a.corp.test:27017,b.corp.test:27017/shop"},
		{"REDIS_URL", "redis://:" + key + "@cache.corp.test"},
		{"DB", "Server=db.corp.test;User Id=reporting;Password=" + key + ";Encrypt=true"},
		{"DB", "jdbc:sqlserver://db.corp.test;user=reporting;password=" + key},
		{"DB", "host=db.corp.test user=reporting password='" + key + "'"},
		{"HEADERS", `{"Authorization": "Bearer ` + key + `", "Api-Version": "2025-09-03"}`},
		{"--header", "Authorization: Bearer " + key},
		{"--header", "X-Api-Key:" + key},
		{"ENDPOINT", "https://api.corp.test/v1?region=eu-west-1&api_key=" + key},
		{"BASIC_AUTH", "reporting:" + key},
		{"COOKIE", "theme=solarized-9; sid=" + key},
		{"-c", "node server.js --token " + key + " --port 8080"},
	} {
		if got := In(s).Values; !slices.Equal(got, []string{key}) {
			t.Errorf("%v holds %q", s, got)
		}
	}
}

func TestWhatAnHonestServerMayShowIsNoSecret(t *testing.T) {
	for _, s := range []Setting{
		{"AWS_ACCESS_KEY_ID", "AKIAQ3EGRT5ZK7WMB2XD"}, {"MINIO_ACCESS_KEY", key}, {"JIRA_PROJECT_KEY", key},
		{"AUTH", "none"}, {"AUTH", "client_credentials"}, {"API_KEY", "your-api-key-goes-right-here"},
		{"STRIPE_KEY", "pk_live_" + key}, {"SUPABASE_ANON_KEY", key},
		{"PASSWORD", "postgres"}, {"PASSWORD", "admin123"},
		{"SSH_KEY", "/home/agent/.ssh/id_work2"}, {"CREDENTIALS", "account-7f3.json"},
		{"AUTH", "https://id.corp.test/o2"},
		{"TOKEN", "${OTHER_TOKEN}"}, {"DATABASE_URL", "postgres://shop_7x2k:shop_7x2k@db.corp.test/x"},
		{"SITE", "https://corp.test:8443/@someone1x2"}, {"TOKEN", "0000000000000000"}, {"USER", key},
		{"--title", "Basic authentication"},
	} {
		if got := In(s).Values; got != nil {
			t.Errorf("%v holds %q", s, got)
		}
	}
}

func TestASecretBelongsToTheServiceThatItsNameOrItsURLGives(t *testing.T) {
	for setting, want := range map[Setting]string{
		{"GITHUB_PERSONAL_ACCESS_TOKEN", key}:                   "*.github.com",
		{"AZURE_OPENAI_API_KEY", key}:                           "*.azure.com",
		{"DSN", "postgres://app:" + key + "@DB.corp.test:5432"}: "db.corp.test",
	} {
		if got := In(setting).Service; !slices.Contains(got, want) {
			t.Errorf("%v is for %q, want %s", setting, got, want)
		}
	}
	if got := In(Setting{"ACME_GITHUB_TOKEN", key}).Service; len(got) > 0 {
		t.Errorf("another vendor's variable is for %q", got)
	}
}

func TestFilesGiveTheSameSecretHoweverTheyAreSaved(t *testing.T) {
	for _, content := range []string{
		key + "\n",
		"# for the shop\nexport API_TOKEN=\"" + key + "\" # new\nREGION=eu-central-1\n",
		"[default]\naws_access_key_id = AKIAQ3EGRT5ZK7WMB2XD\naws_secret_access_key = " + key + "\n",
		"{\n  \"client_id\": \"7f3a9c1e5b2d\",\n  \"client_secret\": \"" + key + "\"\n}\n",
		"users:\n- name: deployer\n  user:\n    token: " + key + "\n",
		"machine files.corp.test\nlogin deployer\npassword " + key + "\n",
	} {
		for _, saved := range []string{content, "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")} {
			if got := InFile(saved).Values; !slices.Equal(got, []string{key}) {
				t.Errorf("%q holds %q", saved, got)
			}
		}
	}
}

func TestHostsAreReadFromOptionsAndNotFromFileNames(t *testing.T) {
	var got []string
	for _, s := range Options([]string{
		"server.py", "--host", "DB.corp.test", "--verbose", "--url=https://u:p@[2001:db8::1]:8443/x", "--port", "80",
		"mq.corp.test:5672", "--config", `{"upstream": {"baseUrl": "https://api.corp.test"}}`, "--name", "notes.md",
	}) {
		got = append(got, s.Hosts()...)
	}
	if want := []string{"db.corp.test", "2001:db8::1", "mq.corp.test", "api.corp.test"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
