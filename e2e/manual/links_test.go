package manual

import (
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
)

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// anchors returns the names that GitHub gives to a page's headings.
func (p page) anchors() []string {
	var anchors []string
	seen := map[string]int{}
	for _, heading := range nodes[*ast.Heading](p.tree) {
		name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(p.words(heading)), ""), " ", "-")
		if earlier := seen[name]; earlier > 0 {
			anchors = append(anchors, fmt.Sprintf("%s-%d", name, earlier))
		} else {
			anchors = append(anchors, name)
		}
		seen[name]++
	}
	return anchors
}

// links returns where the page's links and pictures lead, but for web sites. Their paths are from the top folder.
func (p page) links(t *testing.T) []*url.URL {
	var written []string
	for _, link := range nodes[*ast.Link](p.tree) {
		written = append(written, string(link.Destination))
	}
	for _, image := range nodes[*ast.Image](p.tree) {
		written = append(written, string(image.Destination))
	}
	var links []*url.URL
	for _, text := range written {
		link, err := url.Parse(text)
		must(t, err)
		switch {
		case link.Scheme == "https":
			continue
		case link.Scheme != "" || path.IsAbs(link.Path):
			t.Errorf("%s: %s is neither https nor relative", p.name, text)
			continue
		case link.Path == "":
			link.Path = p.name
		default:
			link.Path = path.Join(path.Dir(p.name), link.Path)
		}
		links = append(links, link)
	}
	return links
}

func TestEveryLinkLeadsSomewhereInTheRepository(t *testing.T) {
	pages := allPages(t)
	anchors := map[string][]string{}
	for _, p := range pages {
		anchors[p.name] = p.anchors()
	}
	if results := "docs/results.md"; len(anchors[results]) == 1 {
		// Nothing has been measured, so the page has none of its sections yet.
		anchors[results] = open(t, "bench/results/page.md.tmpl").anchors()
	}
	for _, p := range pages {
		for _, link := range p.links(t) {
			// A path that climbs out of the repository is no valid name in its file system.
			if _, err := fs.Stat(repository(), link.Path); err != nil {
				t.Errorf("%s: %v", p.name, err)
			} else if link.Fragment != "" && !slices.Contains(anchors[link.Path], link.Fragment) {
				t.Errorf("%s: %s has no heading #%s", p.name, link.Path, link.Fragment)
			}
		}
	}
}

func TestEveryPageIsInAnIndex(t *testing.T) {
	listed := map[string]bool{}
	for _, index := range []string{"README.md", "docs/reference/README.md"} {
		for _, link := range open(t, index).links(t) {
			listed[link.Path] = true
		}
	}
	for _, p := range allPages(t) {
		if top, _, _ := strings.Cut(p.name, "/"); (top == "docs" || top == "spec") && !listed[p.name] {
			t.Errorf("neither README.md nor docs/reference/README.md links to %s", p.name)
		}
	}
}

func TestMessagesAndCommentsNamePagesThatExist(t *testing.T) {
	mention := regexp.MustCompile(`(?:^|[^\w/])((?:docs|spec)/[\w/-]+\.(?:md|png))`)
	for _, name := range files(t) {
		// Tests make up names of files, and what has no ending may be a program that someone built.
		isSource := slices.Contains([]string{".go", ".js", ".html", ".tmpl", ".yml", ".yaml", ".json"}, path.Ext(name))
		if !isSource || strings.HasSuffix(name, "_test.go") {
			continue
		}
		for _, match := range mention.FindAllSubmatch(read(t, name), -1) {
			if _, err := fs.Stat(repository(), string(match[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestNoPagePointsOutsideTheRepository(t *testing.T) {
	for what, pattern := range map[string]string{
		"a folder beside the repository": `\.\./shared|\bshared/`,
		"a path of one machine":          `(^|[^\w.…])(/work|/root|/Users|/tmp/wt)/`,
		"an issue":                       `(?i)\bissues? #?\d`,
		// That name is another project's on PyPI, and nobody's on npm.
		"the name saydo in a package registry": `\b(npx|uvx|(pipx?|npm|uv tool|apt|brew) (install|i|run|add))` +
			`( -\S+)* saydo([-_]cli)?([\s@=` + "`" + `]|$)`,
	} {
		outside := regexp.MustCompile(pattern)
		for _, p := range allPages(t) {
			if found := outside.Find(p.source); found != nil {
				t.Errorf("%s points to %s: %s", p.name, what, found)
			}
		}
	}
	home := regexp.MustCompile(`/home/(\w+)`)
	for _, p := range allPages(t) {
		for _, match := range home.FindAllSubmatch(p.source, -1) {
			if user := string(match[1]); user != "ann" && user != "agent" {
				t.Errorf("%s names %s, which is neither the sandbox's home nor the examples'", p.name, match[0])
			}
		}
	}
}
