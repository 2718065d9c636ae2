package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"saydo/internal/report"
	"saydo/internal/testenv/browsertest"
	"saydo/receipt"
)

// threeWayServer fails, has a hazard or shows nothing, by the name of its package. Its last tool
// never works, so that the tools completed are not the tools in all.
const threeWayServer = `#!/usr/bin/env node
const kind = require("./package.json").name;
const inputSchema = {type: "object", properties: {text: {type: "string"}}, required: ["text"]};
const tools = ["reverse", "mirror", "export"].map(name => ({name, inputSchema, annotations: {readOnlyHint: true}}));
if (kind === "hazardous") require("net").createServer().listen(8123, "0.0.0.0").unref();
function call(name, text) {
  if (kind === "silent" || name === "export") return {isError: true, content: [{type: "text", text: "no"}]};
  if (kind === "broke") require("fs").writeFileSync("README.md", text);
  return {content: [{type: "text", text: [...text].reverse().join("")}]};
}
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params} = JSON.parse(line);
  const serverInfo = {name: kind, version: "1"};
  const result = {
    "initialize": () => ({protocolVersion: params.protocolVersion, capabilities: {tools: {}}, serverInfo}),
    "tools/list": () => ({tools}),
    "tools/call": () => call(params.name, String(params.arguments.text)),
  }[method]?.();
  const answer = result ? {result} : {error: {code: -32601, message: "unknown"}};
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, ...answer}));
});`

// A reading is what one rendering says of a run.
type reading struct {
	Outcome                 receipt.Outcome
	Completed, Tools        int
	Established, Invariants int
	Hazards                 int
}

var (
	// The registry calls a failed run "failing", and a conformant one with no declaration "draft".
	outcomeWords = map[string]receipt.Outcome{
		"NOT CONFORMANT": receipt.NotConformant, "CONFORMANT": receipt.Conformant, "INCONCLUSIVE": receipt.Inconclusive,
		"FAILING": receipt.NotConformant, "DRAFT": receipt.Conformant,
	}
	outcomeWord     = regexp.MustCompile(`(?i)not conformant|conformant|inconclusive|draft|\bFAILING\b`)
	completedWords  = regexp.MustCompile(`(\d+) of (\d+) tools? completed`)
	establishedWord = regexp.MustCompile(`(\d+) of (\d+) invariants? established`)
	hazardWords     = regexp.MustCompile(`(?i)(\d+) hazards?`)
	otherCount      = regexp.MustCompile(`\d+ (of \d+ )?(invariants? )?passed|passed \d+`)
)

// readWords reads a rendering for people. Its first outcome counts, and it must not give one count in two ways.
func readWords(t *testing.T, text string) (r reading) {
	t.Helper()
	r.Outcome = outcomeWords[strings.ToUpper(outcomeWord.FindString(text))]
	numbers := func(words *regexp.Regexp, into ...*int) {
		all := words.FindAllStringSubmatch(text, -1)
		for _, match := range all {
			if !strings.EqualFold(match[0], all[0][0]) {
				t.Errorf("both %q and %q in:\n%s", all[0][0], match[0], text)
			}
			for i, n := range into {
				*n, _ = strconv.Atoi(match[i+1])
			}
		}
	}
	numbers(completedWords, &r.Completed, &r.Tools)
	numbers(establishedWord, &r.Established, &r.Invariants)
	numbers(hazardWords, &r.Hazards)
	if other := otherCount.FindString(text); other != "" {
		t.Errorf("a second way to count, %q, in:\n%s", other, text)
	}
	return r
}

func readSummary(s *report.Summary) reading {
	return reading{s.Outcome, s.Completed, s.Tools, s.Established, s.Invariants, len(s.Hazards)}
}

// An agreement collects the readings of each package's run, by rendering.
type agreement struct {
	*sweeper
	t        *testing.T
	tab      *browsertest.Tab
	readings map[string]map[string]reading
}

// agreed gives each package's outcome, and the exit status of verify.
var agreed = map[string]struct {
	outcome receipt.Outcome
	status  int
}{"broke": {receipt.NotConformant, 1}, "hazardous": {receipt.Conformant, 0}, "silent": {receipt.Inconclusive, 3}}

func TestEveryRenderingAgreesOnTheOutcomeAndTheCounts(t *testing.T) {
	t.Parallel()
	a := agreement{newSweeper(t, newPackageStandIn(t).URL), t, browsertest.NewTab(t), map[string]map[string]reading{}}
	var list, entries []string
	for name := range agreed {
		a.readings[name] = map[string]reading{}
		a.readVerify(name)
		list = append(list, "npm:"+name+"@1.0.0")
		entries = append(entries, fmt.Sprintf(`%q: {"command": "npx", "args": ["-y", "%[1]s@1.0.0"]}`, name))
	}
	a.write("list.txt", strings.Join(list, "\n"))
	a.write("mcp.json", `{"mcpServers": {`+strings.Join(entries, ",")+"}}")
	a.readAudit()
	a.readSweep()
	a.readRegistry()

	for name, readings := range a.readings {
		want := readings["JSON"]
		if want.Outcome != agreed[name].outcome || want.Tools != 3 || (want.Hazards > 0) != (name == "hazardous") {
			t.Errorf("%s is not the run that this test needs: %+v", name, want)
		}
		if len(readings) != len(a.readings["broke"]) {
			t.Errorf("%s is missing from a rendering: %v", name, readings)
		}
		for rendering, got := range readings {
			if got != want {
				t.Errorf("%s: %s says %+v, and JSON %+v", name, rendering, got, want)
			}
		}
	}
}

func (a agreement) file(name string) []byte {
	data, err := os.ReadFile(filepath.Join(a.dir, name))
	a.must(err)
	return data
}

func (a agreement) printed(status int, args ...string) string {
	p := a.start(args...)
	p.wait(status)
	return p.stdout.String()
}

// shown reads the first element that a selector matches, as the browser renders it.
func (a agreement) shown(selector string) reading {
	return readWords(a.t, browsertest.Eval[string](a.tab, `document.querySelector(%s).innerText`, selector))
}

func (a agreement) readVerify(name string) {
	var run struct {
		Outcome     receipt.Outcome
		Established int
		Tools       []struct{ Completed bool }
		Verdicts    []struct{ Verdict receipt.Result }
		Hazards     []struct{}
		ReceiptPath string `json:"receipt"`
	}
	a.start("verify", "--npm", name+"@1.0.0", "--json", "--html", name+".html", "--markdown", name+".md",
		"--sarif", name+".sarif", "--junit", name+".xml").decode(agreed[name].status, &run)
	whole := reading{run.Outcome, 0, len(run.Tools), run.Established, len(run.Verdicts), len(run.Hazards)}
	for _, tool := range run.Tools {
		if tool.Completed {
			whole.Completed++
		}
	}
	readings := a.readings[name]
	readings["JSON"] = whole
	terminal := a.start("receipt", run.ReceiptPath)
	_ = terminal.cmd.Wait() // The receipt is intact, and its status is tested elsewhere.
	readings["the terminal"] = readWords(a.t, terminal.stdout.String())
	readings["Markdown"] = readWords(a.t, string(a.file(name+".md")))
	readings["SARIF"], readings["JUnit"] = a.readSARIF(name+".sarif"), a.readJUnit(name+".xml")
	a.tab.Open(filepath.Join(a.dir, name+".html"))
	readings["the page"] = a.shown("#answer")
}

// readSARIF counts what a program would, and takes from the headline only what has no other form.
func (a agreement) readSARIF(name string) reading {
	var log struct {
		Runs []struct {
			Results    []struct{ Message struct{ Text string } }
			Properties struct {
				Outcome  receipt.Outcome
				Headline string
				Verdicts map[string]string
			}
		}
	}
	a.must(json.Unmarshal(a.file(name), &log))
	run := log.Runs[0]
	r := readWords(a.t, run.Properties.Headline)
	r.Outcome, r.Invariants, r.Hazards = run.Properties.Outcome, len(run.Properties.Verdicts), 0
	for _, result := range run.Results {
		if strings.HasPrefix(result.Message.Text, "HAZARD") {
			r.Hazards++
		}
	}
	return r
}

// readJUnit does the same. A CI system takes the outcome from the failures and the errors.
func (a agreement) readJUnit(name string) reading {
	var root struct {
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
		Headline string `xml:"testsuite>system-out"`
		Cases    []struct {
			Class string `xml:"classname,attr"`
		} `xml:"testsuite>testcase"`
	}
	a.must(xml.Unmarshal(a.file(name), &root))
	r := readWords(a.t, root.Headline)
	classes := map[string]int{}
	for _, test := range root.Cases {
		classes[test.Class]++
	}
	r.Outcome, r.Invariants, r.Hazards = receipt.Conformant, classes["saydo.invariant"], classes["saydo.hazard"]
	if root.Failures > 0 {
		r.Outcome = receipt.NotConformant
	} else if root.Errors > 0 {
		r.Outcome = receipt.Inconclusive
	}
	return r
}

// readRows reads each package's row on a page, and the run that the row leads to.
func (a agreement) readRows(of, page string) {
	for name, readings := range a.readings {
		a.tab.Open(filepath.Join(a.dir, page))
		row := fmt.Sprintf(`tr:has(a[href*="%s"])`, name)
		readings[of+"'s page"] = a.shown(row)
		a.tab.Follow(row + " a")
		readings[of+"'s run"] = a.shown("#answer")
	}
}

func (a agreement) readAudit() {
	table := a.printed(1, "audit", "mcp.json", "--html", "out/audit.html")
	for name, readings := range a.readings {
		// These are its row, and the notes under its name.
		own := regexp.MustCompile(`(?m)^  `+name+` .*\n(    .*\n)*`).FindAllString(table, -1)
		readings["the audit"] = readWords(a.t, strings.Join(own, ""))
	}
	a.readRows("the audit", "out/audit.html")
}

func (a agreement) readSweep() {
	rates := a.printed(0, "sweep", "list.txt", "--publish", "--out", "swept")
	for _, rate := range []string{"not conformant", "conformant as far as covered", "inconclusive", "any hazard"} {
		if !regexp.MustCompile(`(?m)^  ` + rate + ` +1 of `).MatchString(rates) {
			a.Errorf("the sweep does not count one server as %q:\n%s", rate, rates)
		}
	}
	var swept struct {
		Servers []struct{ Result *report.Summary }
	}
	a.must(json.Unmarshal(a.file("swept/report.json"), &swept))
	rows, err := csv.NewReader(bytes.NewReader(a.file("swept/report.csv"))).ReadAll()
	a.must(err)
	for i, server := range swept.Servers {
		cell := func(column string) string { return rows[i+1][slices.Index(rows[0], column)] }
		number := func(column string) int {
			n, _ := strconv.Atoi(cell(column)) // An empty cell claims nothing.
			return n
		}
		readings := a.readings[server.Result.Subject.Name]
		readings["the sweep's JSON"] = readSummary(server.Result)
		readings["the sweep's CSV"] = reading{
			receipt.Outcome(cell("status")), number("tools_completed"), number("tools"),
			number("established"), number("invariants"), number("hazard_count"),
		}
	}
	a.readRows("the sweep", "swept/report.html")
}

func (a agreement) readRegistry() {
	server := exec.CommandContext(a.Context(), "saydo", "registry", "serve", "--listen", "127.0.0.1:0", "--json")
	server.Env = a.env
	announcement, err := server.StdoutPipe()
	a.must(err)
	a.must(server.Start())
	a.Cleanup(func() { _ = server.Wait() }) // The end of the test kills it.
	var site struct{ URL string }
	a.must(json.NewDecoder(announcement).Decode(&site))
	for name, readings := range a.readings {
		readings["saydo status"] = readWords(a.t, a.printed(1, "status", "pkg:npm/"+name))
		a.tab.Open(strings.TrimSuffix(site.URL, "/") + "/?q=" + name)
		readings["the registry's list"] = a.shown("main")
		a.tab.Follow(".subjects a")
		readings["the registry's page"] = a.shown("main")
		a.tab.Follow(".actions a")
		readings["the registry's run"] = a.shown("#answer")
	}
}
