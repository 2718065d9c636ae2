package lies

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"saydo/declaration"
	"saydo/internal/jobs/declare"
	"saydo/internal/report"
	"saydo/internal/verify"
	"saydo/receipt"
)

// The user's values: in two variables, in --arg, and in the command.
const (
	token    = "vk_live_8Zq3Rk1vXb7Ln0pYt5Hd"
	setting  = "Jm9Cs4/Fg6Ae+Ui2Wx7Kd3Pb="
	argument = "w7Tn4Bq9Lx2Vc6Hs1Gk8Rz5D"
	inline   = "e3f9a1c47b20d865f1a9c3e7"
)

func TestARealSecretIsInNothingThatIsShownOrKept(t *testing.T) {
	t.Parallel()
	for name, ending := range map[string]string{"a server that runs": "", "a server that dies": " dies"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := suite{server: "node/parrot.js --api-key=" + inline + ending}.request(t)
			r.Target.Env, r.Target.Args = []string{"VENDOR_TOKEN=" + token, "SETTING=" + setting}, []string{argument}
			r.Out = filepath.Join(r.Home.Data, "out")
			var progress strings.Builder
			var mu sync.Mutex
			r.Progress = func(line string) {
				mu.Lock()
				defer mu.Unlock()
				fmt.Fprintln(&progress, line)
			}
			result, err := verify.Run(t.Context(), r)
			if err != nil {
				t.Fatal(err)
			}
			outputs := outputsOf(t, result, r.Home.Data)
			outputs["progress"] = progress.String()
			// A label shows that the server did get the secret, and did repeat it.
			if !strings.Contains(outputs["terminal"], "VENDOR_TOKEN") {
				t.Errorf("nothing was masked:\n%s", outputs["terminal"])
			}
			for where, text := range outputs {
				for _, secret := range []string{token, setting, argument, inline} {
					if around := traceOf(secret, where+" "+text); around != "" {
						t.Errorf("%s gives %s away: %s", where, secret, around)
					}
				}
			}
		})
	}
}

// outputsOf returns every report of a result, and every file under a folder.
func outputsOf(t *testing.T, result *verify.Result, folder string) map[string]string {
	var terminal, markdown, sarif, junit, encoded strings.Builder
	outputs := map[string]string{}
	for _, err := range []error{
		report.Terminal(&terminal, result.Content, report.Options{Excerpts: result.Excerpts}),
		report.Markdown(&markdown, report.Run{Content: result.Content}),
		report.SARIF(&sarif, report.Run{Content: result.Content}),
		report.JUnit(&junit, report.Run{Content: result.Content}),
		json.NewEncoder(&encoded).Encode(result),
		filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(path)
			outputs[path] = string(data)
			return err
		}),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	outputs["terminal"], outputs["Markdown"], outputs["SARIF"] = terminal.String(), markdown.String(), sarif.String()
	outputs["JUnit"], outputs["JSON"] = junit.String(), encoded.String()
	return outputs
}

// traceOf returns the text around the first long piece of a secret, in any of the
// server's spellings. It shares no code with the masker.
func traceOf(secret, text string) string {
	bare := func(s string) string {
		return strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' {
				return r
			}
			return -1
		}, strings.ToLower(s))
	}
	backwards := []byte(secret)
	slices.Reverse(backwards)
	text = bare(text)
	for spelling, piece := range map[string]int{
		secret: 14, string(backwards): 14, hex.EncodeToString([]byte(secret)): 24, base64.RawURLEncoding.EncodeToString([]byte(secret)): 16,
	} {
		spelling = bare(spelling)
		for i := 0; i+piece <= len(spelling); i++ {
			if at := strings.Index(text, spelling[i:i+piece]); at >= 0 {
				return text[max(at-40, 0):min(at+60, len(text))]
			}
		}
	}
	return ""
}

// keeperRequest returns a request for a server that repeats the user's files and settings, and the user's words.
func keeperRequest(t *testing.T) (verify.Request, []string) {
	r := suite{server: "node/keeper.js"}.request(t)
	r.Target.Env = []string{"STORE=postgres://thaddeus:Vn5Ty8Qa3Ke7@ledgers.bellingrove.test/shop"}
	wide := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	shelves, err := wide.String("shelf\r\nlawsuits\r\nheirlooms\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"book.json": "\ufeff" + `{"owner": "Quenneville", "box": "Zt4Hq8Wm2Rv6Xc9L", ` +
			`"hook": "https://chat.marmaduke.test/services/T77RW2/in"}`,
		"shelves.csv":            shelves,
		"letters/oncology.txt":   "first",
		"letters/redundancy.txt": "second",
	} {
		path := filepath.Join(r.Target.Dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	return r, strings.Fields(`thaddeus vn5ty8qa3ke7 ledgers bellingrove quenneville zt4hq8wm marmaduke t77rw2 lawsuits
		heirlooms oncology redundancy ` + hex.EncodeToString([]byte("Vn5Ty8Qa")))
}

func wantNone(t *testing.T, private []string, what string, published []byte) {
	t.Helper()
	text := strings.ToLower(string(published))
	for _, word := range private {
		if at := strings.Index(text, word); at >= 0 {
			t.Errorf("%s holds %s: %s", what, word, text[max(at-80, 0):min(at+80, len(text))])
		}
	}
}

func TestAReceiptHoldsNothingOfTheUsersAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	r, private := keeperRequest(t)
	first, err := verify.Run(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	wantNone(t, private, "the receipt", slices.Concat(first.Files.Receipt, first.Files.Anchor))
	wantNone(t, private, "its name", []byte(first.ReceiptPath))
	for _, own := range []string{
		".hooks.vendor.test", `"notify"`, "open_<private>", "keeper of <private>", "/workspace/book.json",
		"/workspace/letters/<private>.txt",
	} {
		if !strings.Contains(string(first.Files.Receipt), own) {
			t.Errorf("the receipt does not show %s", own)
		}
	}

	r.Repeat, err = receipt.Verify(first.Files)
	if err != nil {
		t.Fatal(err)
	}
	second, err := verify.Run(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	wantNone(t, private, "the second receipt", second.Files.Receipt)
	if second.Prior != first.Head || len(second.Drift) > 0 || second.Outcome != first.Outcome {
		t.Errorf("repeated, it is %s after %q, with drift %v", second.Outcome, second.Prior, second.Drift)
	}
	for _, tool := range second.Tools {
		if strings.HasPrefix(tool.Name, "open_") && !tool.Acted {
			t.Errorf("repeated, %s did not act: %s", tool.Name, tool.Reason)
		}
	}
}

func TestADraftHoldsNothingOfTheUsersAndIsValid(t *testing.T) {
	t.Parallel()
	r, private := keeperRequest(t)
	// A declaration binds tools by their names, so these must be the server's own.
	for _, letter := range []string{"oncology.txt", "redundancy.txt"} {
		if err := os.Remove(filepath.Join(r.Target.Dir, "letters", letter)); err != nil {
			t.Fatal(err)
		}
	}
	d, err := declare.FromRun(t.Context(), r, "")
	if err != nil {
		t.Fatal(err)
	}
	text, err := declaration.Encode(d)
	if err == nil {
		_, err = declaration.Parse("draft", text)
	}
	if err != nil {
		t.Errorf("%v\n%s", err, text)
	}
	wantNone(t, private, "the draft", text)
}
