package protect

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/home"
	"saydo/internal/jobs/approve"
	"saydo/internal/target/clientconfig"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

var configs = map[string]string{
	"a.json": "// mine\n{\"mcpServers\": {\n  \"one\": {\"command\": \"x\", \"args\": [\"--token\", \"hunter2\"]},\n" +
		"  \"two\": {\"command\": \"y\", \"env\": {\"A\": \"b\"}}\n}}\n",
	"b.toml": "[mcp_servers.three]\ncommand = 'z' # mine\n",
}

func optionsIn(root string) Options {
	return Options{
		Home: home.Folders{Data: filepath.Join(root, "saydo")}, Dir: filepath.Join(root, "elsewhere"),
		Configs: []string{filepath.Join(root, "a.json"), filepath.Join(root, "b.toml")},
	}
}

func newSetup(t *testing.T) (root string) {
	root = t.TempDir()
	for name, text := range configs {
		check(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	return root
}

// planned is [Prepare] with no verification, which the command's own test has. Each permit is an empty file.
func planned(o Options) (*Plan, error) {
	found := o.read()
	p := newPlan(found, o)
	p.program = &program{path: "/bin/saydo"}
	for _, entry := range found.Entries {
		s, permit := &Server{Entry: entry, Status: Planned}, permitPath(o, entry, nil)
		s.approval = &approve.Result{Write: func() error { return writeOwn(permit, nil, 0o600) }}
		if err := p.redirect(s, permit); err != nil {
			return nil, err
		}
		p.Servers = append(p.Servers, s)
	}
	return p, nil
}

func protectIn(root string) error {
	p, err := planned(optionsIn(root))
	if err != nil {
		return err
	}
	return p.Apply(context.Background())
}

func undoIn(root string) error {
	p := PrepareUndo(optionsIn(root))
	err := p.Apply(context.Background())
	if len(p.Problems) > 0 || p.Count(Restored) != len(p.Servers) {
		return errors.New("a config is not whole, or an entry cannot be put back")
	}
	return err
}

func TestAConfigThatIsEditedMeanwhileKeepsTheEdit(t *testing.T) {
	root := newSetup(t)
	path := filepath.Join(root, "a.json")
	p, err := planned(optionsIn(root))
	check(t, err)
	edited := strings.NewReplacer(`"b"`, `"c"`, "// mine", "// newer").Replace(configs["a.json"])
	check(t, os.WriteFile(path, []byte(edited), 0o600))
	// The client saves it once more, between the last reading and the writing.
	write, saves := p.Servers[0].approval.Write, 0
	p.Servers[0].approval.Write = func() error {
		if saves++; saves == 1 {
			edited += "// newest\n"
			check(t, os.WriteFile(path, []byte(edited), 0o600))
		}
		return write()
	}
	check(t, p.Apply(t.Context()))
	if one, two := p.Servers[0], p.Servers[1]; one.Status != Protected || !strings.Contains(two.Reason, "edited") {
		t.Errorf("got %+v and %+v", one, two)
	}
	check(t, undoIn(root))
	if got := read(t, path); got != edited {
		t.Errorf("got %s", got)
	}
}

func TestAConfigKeepsItsModeAndItsLinks(t *testing.T) {
	root := newSetup(t)
	link, target := filepath.Join(root, "a.json"), filepath.Join(root, "dotfile")
	check(t, errors.Join(os.Rename(link, target), os.Symlink("dotfile", link), os.Chmod(target, 0o664)))
	check(t, protectIn(root))
	info, err := os.Stat(target)
	check(t, err)
	if to, _ := os.Readlink(link); to != "dotfile" || info.Mode() != 0o664 || !strings.Contains(read(t, target), "saydo") {
		t.Errorf("the link leads to %q, and the file has the mode %v", to, info.Mode())
	}
	check(t, os.Chmod(target, 0o444))
	if s := PrepareUndo(optionsIn(root)).Servers[0]; s.Status != Failed || !strings.Contains(s.Reason, "read-only") {
		t.Errorf("got %+v", s)
	}
}

func TestAnEntryWithNoRecordIsLeftAlone(t *testing.T) {
	root := newSetup(t)
	check(t, protectIn(root))
	entries := optionsIn(root).read().Entries
	check(t, os.Remove(recordPath(entries[0].Permit)))
	check(t, os.WriteFile(recordPath(entries[1].Permit), []byte(`{"changes": hunter2`), 0o600))
	p := PrepareUndo(optionsIn(root))
	check(t, p.Apply(t.Context()))
	if !strings.HasSuffix(p.Servers[0].Reason, "is gone") || !strings.HasSuffix(p.Servers[1].Reason, "is damaged") ||
		p.Servers[2].Status != Restored {
		t.Errorf("got %+v, %+v and %+v", p.Servers[0], p.Servers[1], p.Servers[2])
	}
}

func TestANewEntryNeverTakesThePermitOfARenamedOne(t *testing.T) {
	o, entry := optionsIn("/"), clientconfig.Entry{Name: "../notes"}
	first := permitPath(o, entry, nil)
	if first != permitPath(o, entry, nil) || first == permitPath(o, entry, []string{first}) || filepath.Dir(first) != folder(o.Home) {
		t.Errorf("got %s", first)
	}
}

func TestEntriesNeverStartAProgramThatAToolWillRemove(t *testing.T) {
	environment := t.TempDir()
	if err := os.WriteFile(filepath.Join(environment, "pyvenv.cfg"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	conda := t.TempDir()
	if err := os.Mkdir(filepath.Join(conda, "conda-meta"), 0o700); err != nil {
		t.Fatal(err)
	}
	for path, gone := range map[string]bool{
		conda + "/bin/saydo": true,
		"/home/ann/.asdf/installs/nodejs/22.1.0/bin/saydo":   true,
		"/opt/mise/installs/node/22.1.0/bin/saydo":           true,
		"/home/ann/.pyenv/versions/3.12.1/bin/saydo":         true,
		"/tmp/go-build123/b001/exe/saydo":                    true,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/saydo": true,
		environment + "/bin/saydo":                           true,
		"/home/ann/.npm/_npx/0f/node_modules/.bin/saydo":     true,
		"/home/ann/.nvm/versions/node/v22.1.0/bin/saydo":     true,
		"/run/user/1000/fnm_multishells/12_34/bin/saydo":     true,
		"/home/ann/.local/bin/saydo":                         false,
		"/home/ann/go/bin/saydo":                             false,
	} {
		if mayNotLast(path) != gone {
			t.Errorf("%s: want %t", path, gone)
		}
	}
}
