package manual

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"saydo/internal/testenv"
)

// A page is a Markdown file of the repository.
type page struct {
	// name is its path from the top folder.
	name   string
	source []byte
	tree   ast.Node
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func repository() fs.FS { return os.DirFS(testenv.Root()) }

// files returns the names of the repository's own files, without test data and what builds leave.
func files(t *testing.T) []string {
	var names []string
	must(t, fs.WalkDir(repository(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata", "dist"}, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular():
			names = append(names, name)
		}
		return nil
	}))
	return names
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	content, err := fs.ReadFile(repository(), name)
	must(t, err)
	return content
}

func open(t *testing.T, name string) page {
	t.Helper()
	source := read(t, name)
	parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	return page{name, source, parser.Parse(text.NewReader(source))}
}

func allPages(t *testing.T) []page {
	var pages []page
	for _, name := range files(t) {
		if path.Ext(name) == ".md" {
			pages = append(pages, open(t, name))
		}
	}
	return pages
}

// taskPages returns the README and whatever stands at the top of docs, but for the two generated pages.
func taskPages(t *testing.T) []page {
	return slices.DeleteFunc(allPages(t), func(p page) bool {
		generated := p.name == "docs/results.md" || p.name == "docs/limits.md"
		return generated || p.name != "README.md" && path.Dir(p.name) != "docs"
	})
}

// nodes returns the nodes of one type below a node, in the order of the text.
func nodes[N ast.Node](top ast.Node) []N {
	var found []N
	for child := top.FirstChild(); child != nil; child = child.NextSibling() {
		if n, ok := child.(N); ok {
			found = append(found, n)
		}
		found = append(found, nodes[N](child)...)
	}
	return found
}

// words returns the text of a node without its markup.
func (p page) words(n ast.Node) string {
	var b strings.Builder
	for _, part := range nodes[*ast.Text](n) {
		b.Write(part.Segment.Value(p.source))
		if part.SoftLineBreak() {
			b.WriteByte(' ')
		}
	}
	return b.String()
}

// A block is a block of code.
type block struct {
	// language is "sh" for an indented block.
	language string
	lines    []string
}

func (p page) blocks() []block {
	var blocks []block
	for _, n := range nodes[ast.Node](p.tree) {
		language := "sh"
		if fenced, ok := n.(*ast.FencedCodeBlock); ok {
			language = string(fenced.Language(p.source))
		} else if n.Kind() != ast.KindCodeBlock {
			continue
		}
		lines := strings.FieldsFunc(string(n.Lines().Value(p.source)), func(r rune) bool { return r == '\n' })
		blocks = append(blocks, block{language, lines})
	}
	return blocks
}

func TestTheManualStaysShort(t *testing.T) {
	const most = 8000
	total := 0
	for _, p := range taskPages(t) {
		count := len(strings.Fields(string(p.source))) // as wc -w counts
		t.Logf("%5d %s", count, p.name)
		total += count
	}
	if total > most {
		t.Errorf("the README and the pages at the top of docs have %d words, and may have %d: "+
			"move some to docs/reference", total, most)
	}
}
