package clientconfig

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"saydo/internal/problem"
)

func newMachine(t testing.TB, files map[string]string) machine {
	root := t.TempDir()
	m := machine{home: filepath.Join(root, "home"), app: filepath.Join(root, "app"), dir: filepath.Join(root, "project")}
	m.managed = filepath.Join(root, "managed")
	m.lookupEnv = func(name string) (string, bool) {
		value, ok := map[string]string{"MY_TOKEN": "hunter2-from-env"}[name]
		return value, ok
	}
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

// only reads one entry from the user's own config.
func only(t *testing.T, entry string) Entry {
	t.Helper()
	r := newMachine(t, map[string]string{"home/.cursor/mcp.json": `{"mcpServers":{"s":` + entry + `}}`}).discover()
	if len(r.Entries) != 1 {
		t.Fatalf("got %+v", r)
	}
	return r.Entries[0]
}

func invented(Credential) string { return "invented" }

func own(c Credential) string {
	value, _ := c.Real()
	return value
}

const plainEntry = `{"s":{"command":"npx","args":["-y","pkg"]}}`

func TestEveryClientIsFoundAndRead(t *testing.T) {
	files := map[string]string{
		"app/Claude/claude_desktop_config.json":             `{"mcpServers":` + plainEntry + `}`,
		"home/.claude.json":                                 `{"mcpServers":` + plainEntry + `,"projects":{"/a":{"mcpServers":` + plainEntry + `},"/b":7}}`,
		"home/.cursor/mcp.json":                             `{"mcpServers":{"s":{"command":"npx -y pkg","args":null}}}`,
		"app/Code/User/mcp.json":                            `{"inputs":[],"servers":` + plainEntry + `}`,
		"app/Code/User/settings.json":                       `{"mcp":{"servers":` + plainEntry + `}}`,
		"home/.codeium/windsurf/mcp_config.json":            `{"mcpServers":` + plainEntry + `}`,
		"home/.codex/config.toml":                           "\ufeff# mine\r\n[mcp_servers.s]\r\ncommand = 'npx'\r\nargs = ['-y', 'pkg',]\r\n",
		"home/.gemini/settings.json":                        `{"mcp":{"allowed":["s"]},"mcpServers":` + plainEntry + `}`,
		"app/zed/settings.json":                             `{"context_servers":{"s":{"command":{"path":"npx","args":["-y","pkg"]}}}}`,
		"home/.config/opencode/opencode.jsonc":              `{"mcp":{"s":{"type":"local","command":["npx","-y","pkg"]}}}`,
		"project/.mcp.json":                                 `{"mcpServers":` + plainEntry + `}`,
		"project/.roo/mcp.json":                             `{"mcpServers":` + plainEntry + `}`,
		"project/.opencode/opencode.jsonc":                  `{"mcp":{"servers":{"s":{"command":["npx","-y","pkg"]}}}} // mine`,
		"project/.continue/mcpServers/a.yaml":               "name: A\nmcpServers:\n  - {name: s, command: npx, args: [-y, pkg]}",
		"project/.continue/mcpServers/s.json":               `{"command":"npx","args":["-y","pkg"]}`,
		"home/.continue/config.yaml":                        "mcpServers:\n- name: s\n  command: npx\n  args:\n  - -y\n  - pkg\n",
		"home/.config/goose/config.yaml":                    "extensions:\n  developer: {type: builtin}\n  s: {type: stdio, cmd: npx, args: [-y, pkg], enabled: true}",
		"managed/managed-mcp.json":                          `{"mcpServers":` + plainEntry + `}`,
		"app/Code/User/profiles/-1a/mcp.json":               `{"servers":` + plainEntry + `}`,
		"home/.cline/data/settings/cline_mcp_settings.json": `{"mcpServers":{"s":{"transport":{"type":"stdio","command":"npx -y pkg"}}}}`,

		"app/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json": `{"mcpServers":` + plainEntry + `}`,
		"app/Cursor/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json": `{"mcpServers":` + plainEntry + `}`,
		"project/.vscode/settings.json": `{"mcp.servers":` + plainEntry + `}`,
	}
	r := newMachine(t, files).discover()
	if len(r.Problems) > 0 || len(r.Files) != len(files) || len(r.Entries) != len(files)+1 {
		t.Fatalf("%d files, %d entries, problems %v", len(r.Files), len(r.Entries), r.Problems)
	}
	for _, e := range r.Entries {
		if e.Command != "npx" || e.NotCovered != "" || !slices.Equal(e.Spec(invented).Command, []string{"npx", "-y", "pkg"}) {
			t.Errorf("%s: %+v", e.Client, e)
		}
	}
}

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	clean := "{\n\"mcpServers\": {\n\"s\": {\"command\": \"node\", \"args\": [\"a//b\", \"80\"]}\n}\n}"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	m := newMachine(t, nil)
	want, _ := m.parse(source{path: "c.json"}, []byte(clean))
	for name, text := range map[string]string{
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":          utf16,
		"comments":        "/* a */ " + strings.ReplaceAll(clean, "\n", " // b\n") + " // no newline",
		"trailing commas": strings.NewReplacer("]", ",]", "}\n", "},\n").Replace(clean),
		"a number":        strings.Replace(clean, `"80"`, "80", 1),
		"letter case":     strings.NewReplacer("mcpServers", "McpServers", "command", "Command").Replace(clean),
	} {
		got, err := m.parse(source{path: "c.json"}, []byte(text))
		for _, e := range got.entries {
			e.at[0] = strings.Replace(e.at[0], "M", "m", 1) // Its place is as the file spells it.
		}
		if err != nil || len(got.entries) != 1 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestABrokenEntryOrFileHidesNoOther(t *testing.T) {
	r := newMachine(t, map[string]string{
		"home/.claude.json":          "{\n\"mcpServers\": {\"s\": {\"env\": {\"KEY\": hunter2}}}}",
		"home/.codex/config.toml":    "[mcp_servers.s]\ncommand = hunter2",
		"home/.gemini/settings.json": "// nothing yet",
		"home/.cursor/mcp.json":      `{"mcpServers":{"a":7,"b":{"command":"x","args":"y"},"c":{},"d":{"command":"x 'y"},"good":{"command":"x"}}}`,
	}).discover()
	if len(r.Problems) != 2 || len(r.Entries) != 5 {
		t.Fatalf("%+v", r)
	}
	for _, err := range r.Problems {
		if !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "hunter2") || problem.HintOf(err) == "" {
			t.Error(err)
		}
	}
	for _, e := range r.Entries {
		if broken := e.Name != "good"; e.Broken != broken || (e.NotCovered != "") != broken {
			t.Errorf("%+v", e)
		}
	}
}

func TestAPastingAccidentIsNamed(t *testing.T) {
	for text, cause := range map[string]string{"```json\n{}\n```": "code fence", "{“a”: 1}": "curly quotes", "{\u00a0}": "no-break"} {
		if _, err := decode("c.json", []byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestANamedFileThatIsNoConfigIsAProblem(t *testing.T) {
	r := newMachine(t, map[string]string{"project/package.json": `{"name":"x"}`}).readPaths([]string{"package.json", "absent.json", "."})
	if len(r.Problems) != 3 {
		t.Errorf("%+v", r)
	}
}

func TestWhatCannotBeCoveredSaysWhy(t *testing.T) {
	for entry, want := range map[string]string{
		`{"url":"ws://a.test/mcp"}`:                                               "only over HTTP",
		`{"url":"https://${input:host}/mcp"}`:                                     "its address depends on HOST",
		`{"command":"docker","args":["compose","run","x"]}`:                       "its image is not known",
		`{"command":"cmd /c docker.exe exec -i x"}`:                               "its image is not known",
		`{"command":"wsl docker run x"}`:                                          "through wsl",
		`{"command":"npx pkg","env":{"npm_config_registry":"${input:registry}"}}`: "npm_config_registry, which chooses the code",
		`{"command":"npx pkg@${VERSION}"}`:                                        "depends on VERSION",
		`{"command":"npx pkg","env":{"NODE_OPTIONS":"--require ./hook.js"}}`:      "loads other code",
		`{"command":"node","args":["${input:folder}/server.js"]}`:                 "variable",
		`{"command":"docker run -i --rm -e A ${OWNER}/notes"}`:                    "its image is named by a variable",
		`{"uses":"acme/notes"}`:                                                   "hub",
		`{"command":"x","disabled":true}`:                                         "disabled",
		`{"command":"x","enabled":false}`:                                         "disabled",
		`{"source":"extension","settings":{}}`:                                    "extension",
		`{"command":"${input:program}"}`:                                          "variable",
	} {
		if e := only(t, entry); !strings.Contains(e.NotCovered, want) || e.Broken {
			t.Errorf("%s: %q", entry, e.NotCovered)
		}
	}
}

func TestCredentialsAreKeptApart(t *testing.T) {
	for _, args := range [][]string{
		{"--api-key", "hunter2"}, {"--access-token=hunter2 x"}, {"postgres://me:hunter2@db.test:5432/app"},
		{"postgres://me:hunter2@x/y@db.test/app"}, {"https://hunter2@a.test/"}, {"https://a.test/?a=1&apiKey=hunter2"},
		{"--header", "Authorization: Bearer hunter2"}, {"--header", "X-Api-Key: hunter2"}, {"-e", "ANYTHING=hunter2"},
		{`{"nested":{"password":"hunter2"}}`}, {"Server=a;Password=hunter2;"}, {"ghp_hunter2abcdefghijk"},
		{"https://a.test/s/hunter2Zx81Kq93Lm02Pa7/mcp"}, {"-c", "run --token hunter2"},
	} {
		encoded, _ := json.Marshal(args)
		e := only(t, `{"command":"x","args":`+string(encoded)+`,"env":{"PLAIN":"hunter2","FROM":"${env:MY_TOKEN}","LEVEL":"debug"}}`)
		shown, _ := json.Marshal(e)
		if all := fmt.Sprintf("%s %+v %#v %v", shown, e, e, e.Spec(invented)); strings.Contains(all, "hunter2") {
			t.Errorf("%q shows as %q", args, e.Args)
		}
		spec := e.Spec(own)
		if !slices.Equal(spec.Command[1:], args) || !slices.Equal(spec.Env, []string{"FROM=hunter2-from-env", "LEVEL=debug", "PLAIN=hunter2"}) {
			t.Errorf("%q comes back as %+v", args, spec)
		}
	}
}

func TestOrdinaryArgumentsStayAsTheyAre(t *testing.T) {
	args := []string{"-y", "-p", "@scope/server-key-value@1.2.3", "mcp-server-sequential-thinking", "--author", "ann", "--no-auth", "serve",
		"/tmp/a1b2c3d4e5f6a7b8c9d0e1f2/server.js", "postgres://db.test:5432/app", "https://a.test:8080/@me", "--max-tokens=100", `C:\Users\me`}
	encoded, _ := json.Marshal(args)
	if e := only(t, `{"command":"npx","args":`+string(encoded)+`}`); !slices.Equal(e.Args, args) {
		t.Errorf("%q", e.Args)
	}
}

func TestAProgramIsToldFromItsArguments(t *testing.T) {
	for entry, want := range map[string]string{
		`{"command":"C:\\Program Files\\nodejs\\npx.cmd"}`:        `C:\Program Files\nodejs\npx.cmd`,
		`{"command":"/Applications/My App/server","args":["-v"]}`: "/Applications/My App/server",
		`{"command":"\"/opt/my app/node\" a.js"}`:                 "/opt/my app/node",
		`{"command":" uvx  pkg ","args":["-v"]}`:                  "uvx",
	} {
		if e := only(t, entry); e.Command != want {
			t.Errorf("%s: %q", entry, e.Command)
		}
	}
}

func TestAProjectsConfigGrantsNoVariableOrFolder(t *testing.T) {
	m := newMachine(t, map[string]string{"home/private/file": "", "project/.mcp.json": `{"mcpServers":{"s":{"command":"node",
		"args":["${workspaceFolder}/s.js","${MY_TOKEN}","${MY_TOKEN:-fallback}"],"cwd":"${userHome}/private",
		"env":{"A":"${env:MY_TOKEN}","B":"$MY_TOKEN","PATH":"/elsewhere"},"env_vars":["MY_TOKEN"]}}}`})
	for _, r := range []Result{m.discover(), m.readPaths([]string{".mcp.json"})} {
		spec := r.Entries[0].Spec(own)
		if !slices.Equal(spec.Command, []string{"node", m.dir + "/s.js", "", "fallback"}) || !slices.Equal(spec.Env, []string{"A=", "B=", "MY_TOKEN="}) ||
			spec.Dir != m.dir || !spec.Untrusted || spec.Mounts != nil {
			t.Errorf("%+v", spec)
		}
	}
}

func TestANamedConfigsFolderIsTheProjectOfTheCodeInIt(t *testing.T) {
	for command, want := range map[string]string{
		`"node","args":["${userHome}/notes/src/s.js"]`: "notes",
		`"${userHome}/notes/server"`:                   "notes",
		`"node","args":["${userHome}/other/s.js"]`:     "",
		`"npx","args":["a","${userHome}/notes/a.db"]`:  "",
	} {
		m := newMachine(t, map[string]string{
			"home/notes/mcp.json": `{"mcpServers":{"s":{"command":` + command + `}}}`,
			"home/notes/src/s.js": "", "home/notes/server": "", "home/notes/a.db": "", "home/other/s.js": "",
		})
		m.dir = filepath.Join(m.home, "notes")
		spec := m.readPaths([]string{"mcp.json"}).Entries[0].Spec(own)
		if spec.Dir != filepath.Join(m.home, want) || !spec.Untrusted {
			t.Errorf("%s: %+v", command, spec)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"mcpServers":{"s":{"command":"a ${B:-c}","args":["--key=${input:k}","x://u:${MY_TOKEN}@h?token={env:A}"],"env":{"A":1}}},}`, false)
	f.Add(`{"mcp":{"s":{"command":["\u0000"]}}}`, false)
	f.Add(`{"s":{"command":"npx mcp-remote https://a.test/${MY_TOKEN} --header A:${B}","env":{"B":"$MY_TOKEN"}}}`, false)
	f.Add(`{"s":{"command":"env UV_INDEX=${MY_TOKEN} docker run -e MY_TOKEN --env-file=a x"}}`, false)
	f.Add("[mcp_servers.s]\ncommand='x'\nenv_vars=['A']", true)
	m := newMachine(f, nil)
	f.Fuzz(func(t *testing.T, text string, toml bool) {
		s := source{path: map[bool]string{true: "c.toml", false: "c.json"}[toml], untrusted: true}
		c, _ := m.parse(s, []byte(text))
		for _, e := range c.entries {
			spec := e.Spec(own)
			if all := strings.Join(slices.Concat(spec.Command, spec.Env, spec.InstallerEnv, spec.Headers, []string{spec.URL}), " "); strings.Contains(all, slotMark) || strings.Contains(all, "hunter2-from-env") {
				t.Errorf("%q", all)
			}
		}
	})
}
