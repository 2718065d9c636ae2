package clues

import (
	"fmt"
	"strings"
	"testing"
)

func manualOf(text string) Manual {
	return ReadManual([]string{text}, "@acme/notes", []string{"notes"})
}

func TestSampleCommandLinesAreFound(t *testing.T) {
	checkTable(t, func(text string) [][]string { return manualOf(text).Commands }, map[string]string{
		"$ npx -y @acme/notes@latest serve 'a' # comment\r\n": "[[serve a]]",
		"notes --dir x\nnotes":                                "[[--dir x]]",
		`"args": ["-y", "@acme/notes", "--key=K"]`:            "[[--key=K]]",
		"npx other serve\nTake notes daily":                   "[]",
	})
}

func TestAManualsVariablesAreFound(t *testing.T) {
	m := manualOf("A_KEY: optional\nB_URL=http://localhost\nB_URL <C_TOKEN> D_URL\n" +
		`"env": {"E_ID": "${x}", "f": "YOUR_KEY"} "env": {"g": ""}`)
	for _, c := range []struct{ got, want string }{
		{fmt.Sprint(m.Variables), "[B_URL A_KEY C_TOKEN D_URL E_ID YOUR_KEY]"},
		{fmt.Sprint(m.Shown), "[E_ID f]"},
		{fmt.Sprint(m.LocalAddresses()), "[B_URL]"},
		{fmt.Sprint(m.IsOptional("A_KEY"), m.IsOptional("B_URL")), "true false"},
		{fmt.Sprint(m.IsPlaceholder("C_TOKEN"), m.IsPlaceholder("YOUR_KEY")), "true true"},
		{fmt.Sprint(m.IsPlaceholder("A_KEY")), "false"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func TestARegistryEntryGivesOnlyWhatIsRequiredOrFixed(t *testing.T) {
	m := manualOf(`{"packages":[{
		"environmentVariables":[
			{"name":"A","isRequired":true},{"name":"B"},{"name":"C","isRequired":true,"default":"c"}],
		"packageArguments":[{"value":"serve"},{"type":"named","name":"dir","isRequired":true},{"name":"x"}]}]}`)
	if got := fmt.Sprint(m.Required, m.Commands); got != "[A] [[serve --dir <dir>]]" {
		t.Errorf("got %s", got)
	}
}

func TestTheWordsOfASampleCommandAreToldApart(t *testing.T) {
	read := func(line string) string {
		words, ok := ReadCommand(strings.Fields(line))
		if !ok {
			return "refused"
		}
		return fmt.Sprint(words)
	}
	checkTable(t, read, map[string]string{
		"serve ~/notes a/b.db": "[{literal serve  false} {folder ~/notes  false} {file a/b.db  false}]",
		"--token abc <team>":   "[{flag --token  false} {credential abc --token false} {placeholder <team>  false}]",
		"--db=x://y":           "[{url x://y --db true}]",
		"--transport=stdio":    "[{literal stdio --transport true}]",
		"--transport=http":     "refused",
		"--port 80":            "refused",
		"--no-telemetry":       "refused",
		"serve | tee":          "refused",
	})
}

func TestAToolsParametersAreReadFromItsOwnSection(t *testing.T) {
	checkTable(t, func(text string) string { return string(manualOf(text).InputSchema("push")) }, map[string]string{
		"1. `push`\n - `n` (optional number)\n2. `pull`\n - `m` (string)": `{"properties":{"n":{"type":"number"}}}`,

		"## push\n- `t` (string[])": `{"properties":{"t":{"items":{"type":"string"},"type":"array"}},"required":["t"]}`,

		"## push\n- `k` (optional string): 'a' 'b'": `{"properties":{"k":` +
			`{"description":"'a' 'b'","enum":["a","b"],"type":"string"}}}`,

		"## push\n- `f` (optional array): `name`": `{"properties":{"f":` +
			"{\"description\":\"`name`\"," + `"items":{"required":["name"]},"type":"array"}}}`,

		"## push_all\n- `n` (number)": "",
	})
}
