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

func TestABareKeyMayBeAnIdentifier(t *testing.T) {
	for names, unsure := range map[string]bool{
		"SPREADSHEET_KEY GOOGLE_SHEET_KEY WEATHER_KEY --key formKey SPREADSHEET_TOKEN":             true,
		"VENDOR_API_KEY LICENSE_KEY STRIPE_KEY STRIPE_LIVE_KEY AZURE_OPENAI_KEY APP_KEY BOT_TOKEN": false,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := In(Setting{name, key}); len(got.Values) != 1 || (len(got.Unsure) == 1) != unsure {
				t.Errorf("%s holds %+v", name, got)
			}
		}
	}
	if got := In(Setting{"MODEL_KEY", "sk-" + key}); len(got.Values) != 1 || len(got.Unsure) > 0 {
		t.Errorf("an issued token is %+v", got)
	}
	for _, value := range []string{"PROJ-12345", "reports/2026/q1", "team-alpha-2026-eu", "2026-03-01"} {
		if got := In(Setting{"EPIC_KEY", value}).Values; got != nil {
			t.Errorf("%s is taken for a secret", value)
		}
	}
}

func TestAWebhooksPathIsASecretOfItsHost(t *testing.T) {
	for _, s := range []Setting{
		{"SLACK_WEBHOOK_URL", "https://chat.corp.test/services/T024BE7LD/B01QX7RW2KP/" + key},
		{"NOTIFY", "https://chat.corp.test/api/webhooks/112233445566778899/" + key + "?wait=true"},
	} {
		if got := In(s); !slices.Equal(got.Values, []string{key}) || !slices.Contains(got.Service, "chat.corp.test") {
			t.Errorf("%v holds %+v", s, got)
		}
	}
	for _, s := range []Setting{
		{"SHEET_URL", "https://docs.corp.test/d/" + key},
		{"WEBHOOK_CALLBACK_URL", "https://me.corp.test/hooks/" + key},
		{"WEBHOOK_URL", "https://chat.corp.test/incoming-notifications/v2"},
	} {
		if got := In(s).Values; got != nil {
			t.Errorf("%v holds %q", s, got)
		}
	}
}

func TestOnlyTheSettingsOfAFileAreSearched(t *testing.T) {
	for _, c := range []struct {
		file, content string
		found         bool
	}{
		{"settings.json", `{"api_key": "KEY", "id": "7f3a9c1e5b2d", /* note */}`, true},
		{"config.json", `{"apiKey": "KEY", "entries": [{"password": "Rt5Yp9Wd3Fs7"}]}`, true},
		{"config.json", `{"servers": {"a": {"env": {"TOKEN": "KEY"}}}}`, true},
		{"app.yaml", "vendor:\n  token: KEY\n", true},
		{"app.toml", "[vendor]\ntoken = 'KEY'\n", true},
		{"app.ini", "[vendor]\r\ntoken = KEY\r\n", true},
		{"prod", "\ufeff# ours\nexport API_TOKEN=\"KEY\" # new\n", true},
		{"config.json", `{"entries": {"bank": {"password": "KEY"}}}`, false},
		{"mine.json", `{"bank": {"password": "KEY"}, "shop": {"password": "Rt5Yp9Wd3Fs7"}}`, false},
		{"mine.json", `[{"password": "KEY"}]`, false},
		{"vault.json", `{"github_token": "KEY"}`, false},
		{"todo.txt", "Ring the bank.\npassword=KEY\n", false},
		{"server.py", "API_TOKEN = 'KEY'\n", false},
	} {
		got := InMembers(Members(Setting{Value: c.file}, strings.ReplaceAll(c.content, "KEY", key))).Values
		if c.found && !slices.Equal(got, []string{key}) || !c.found && got != nil {
			t.Errorf("%s with %q holds %q", c.file, c.content, got)
		}
	}
}

func TestKeysOfSeveralServicesInAFileAreNotHeldToOne(t *testing.T) {
	if got := InMembers([]Setting{{"api_key", key}, {"api_secret", key + "2"}}).Service; got != nil {
		t.Errorf("one service's pair is for %q", got)
	}
	got := InMembers([]Setting{{"openai_api_key", key}, {"vendor.token", key + "2"}}).Service
	if !slices.Equal(got, []string{severalServices}) {
		t.Errorf("two services' keys are for %q", got)
	}
}

func TestAnUnnamedFileHoldsSettingsOnlyIfItsPathSaysSo(t *testing.T) {
	for file, want := range map[string]bool{
		"/workspace/settings.json": true, "/workspace/config/default.json": true, "/.config/acme/main.json": true,
		"/workspace/config/users.json": false, "/workspace/test/config.json": false, "/workspace/shop.json": false,
		"/workspace/node_modules/acme/config.json": false, "/workspace/config.js": false,
	} {
		settings, _ := Unnamed(file, func() string { return `{"apiKey": "Gh4Tn8Vc2Lm6"}` })
		if got := len(settings) > 0; got != want {
			t.Errorf("%s holds settings: %v", file, got)
		}
	}
}

func TestATokenBesideAKeyMayBeForAnotherService(t *testing.T) {
	found := InMembers([]Setting{{"clientSecret", "Gh4Tn8Vc2Lm6"}, {"accessToken", "Zx1Cv5Bn9Ml3"}})
	if len(found.Service) != 1 || found.Service[0] != severalServices {
		t.Errorf("the file is for %q", found.Service)
	}
}
