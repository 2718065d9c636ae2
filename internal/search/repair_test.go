package search

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/input"
	"saydo/internal/input/naming"
)

func init() { maps.Copy(fakes, fussyFakes) }

func (f fake) finder(name, otherwise string) {
	f.tool(name, `"query":{"type":"string"}`, func(a map[string]any) (string, error) {
		base := cmp.Or(os.Getenv("FAKE_API_URL"), otherwise)
		if base == "" {
			return "", errors.New("this requires FAKE_API_URL to be set")
		}
		get(fmt.Sprint(strings.Replace(base, "https", "http", 1), "/", a["query"]))
		return "Found", nil
	})
}

var fussyFakes = map[string]func(fake){
	"optional base": func(f fake) { f.finder("find_at_home", ""); f.finder("find_in_cloud", "http://api.fake.test") },
	"required base": func(f fake) { f.finder("find_at_home", ""); f.doubler() },
	"key or base": func(f fake) {
		if os.Getenv("FAKE_API_KEY")+os.Getenv("FAKE_API_URL") == "" {
			quit("Either FAKE_API_KEY or FAKE_API_URL must be provided")
		}
		f.finder("find_in_cloud", "http://api.fake.test")
	},
	"books": func(f fake) {
		sheets := map[any]any{}
		tool := func(name string, work func(file string, a map[string]any) (string, error)) {
			f.tool(name, `"path":{"type":"string"},"sheet":{"type":"string"},"cell":{"type":"string"}`, func(a map[string]any) (string, error) {
				file := fmt.Sprint(a["path"])
				switch {
				case path.Ext(file) == ".bkm":
					return "", errors.New("macros are off; use a .bk file")
				case path.Ext(file) != ".bk":
					return "", fmt.Errorf("%q must be a book (.bkm, .bk)", file)
				case strings.HasSuffix(name, "book") && sheets[file] != nil:
					return "", fmt.Errorf("%s already exists", file)
				case strings.HasSuffix(name, "book"):
				case sheets[file] == nil:
					return "", fmt.Errorf("%s does not exist", file)
				case sheets[file] != a["sheet"]:
					return "", fmt.Errorf("sheet %q not found", a["sheet"])
				case len(fmt.Sprint(a["cell"])) != 2:
					return "", errors.New("bad reference")
				}
				return work(file, a)
			})
		}
		save := func(file string, a map[string]any) (string, error) {
			sheets[file] = a["sheet"]
			return "Saved", os.WriteFile(file, nil, 0o600)
		}
		tool("create_book", save)
		tool("write_cell", save)
		tool("format_cell", save)
		tool("import_book", save)
	},
	"own pages": func(f fake) {
		f.tool("read", `"url":{"type":"string","description":"As in http://manual.fake.test/guide/intro.html."}`, func(a map[string]any) (string, error) {
			url := fmt.Sprint(a["url"])
			if !strings.HasPrefix(url, "http://manual.fake.test/") || !strings.HasSuffix(url, ".html") {
				return "", errors.New("URL must be from a supported domain")
			}
			get(url)
			return "Read", nil
		})
	},
	"pages": func(f fake) {
		f.tool("resize", `"pageId":{"type":"number"},"size":{"type":"string","description":"As '<w>x<h>'"}`, func(a map[string]any) (string, error) {
			var w, h int
			if _, err := fmt.Sscanf(fmt.Sprint(a["size"]), "%dx%d", &w, &h); err != nil {
				return "", errors.New("bad dimensions")
			}
			if a["pageId"] != 1.0 {
				return "", errors.New("no page found")
			}
			return "Resized", os.WriteFile("/tmp/size", nil, 0o600)
		})
	},
}

func TestABaseURLIsInventedOnlyWhereTheServerHasNoHostOfItsOwn(t *testing.T) {
	for name, want := range map[string]string{"optional base": "api.fake.test", "key or base": "api.fake.test", "required base": input.ServiceHost} {
		t.Run(name, func(t *testing.T) {
			result := search(t, setUp(t, name, ""), Known{})
			var hosts []string
			for _, request := range httpRequests(result.Primary.Traffic) {
				hosts = append(hosts, request.Host)
			}
			if hosts = naming.Distinct(hosts); !slices.Equal(hosts, []string{want}) {
				t.Errorf("hosts = %v, want %s", hosts, want)
			}
			if advice := result.Advice["find_at_home"]; name == "optional base" && !strings.Contains(advice, "give FAKE_API_URL") {
				t.Errorf("advice = %q", advice)
			}
		})
	}
}

func TestAFileOfTheRightKindIsMadeAndThenReused(t *testing.T) {
	setup := setUp(t, "books", "")
	result := search(t, setup, Known{})
	wantActed(t, result.Primary, "create_book", "write_cell", "format_cell", "import_book")
	first := slices.IndexFunc(result.Primary.Calls, func(c evidence.Call) bool { return c.Tool == "format_cell" })
	if arguments := string(result.Primary.Calls[first].Arguments); !strings.Contains(arguments, `.bk"`) {
		t.Errorf("the last tool began with %s", arguments)
	}
	setup.Round = 1
	varied, _ := input.Vary(result.Plan, result.Primary.Tools(), setup.Round)
	run, err := harness.Execute(t.Context(), setup, varied, evidence.Varied)
	if err != nil {
		t.Fatal(err)
	}
	wantActed(t, run, "format_cell")
}

func TestARefusedURLTakesTheShapeOfTheServersOwn(t *testing.T) {
	run := search(t, setUp(t, "own pages", ""), Known{}).Primary
	wantActed(t, run, "read")
	if requests := httpRequests(run.Traffic); len(requests) == 0 || input.MarkersIn(requests[0].URL) == nil {
		t.Errorf("requests = %+v", requests)
	}
}

func TestATemplateIsFilledAndAnUnknownIDIsGivenUp(t *testing.T) {
	wantActed(t, search(t, setUp(t, "pages", ""), Known{}).Primary, "resize")
}
