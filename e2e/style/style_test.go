// Package style guards the source against dense lines.
package style

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"saydo/internal/testenv"
)

// goFiles returns the content of each Go file of the project, by its path.
func goFiles(t *testing.T) map[string]string {
	files := map[string]string{}
	root := os.DirFS(testenv.Root())
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		case filepath.Ext(path) != ".go":
			return nil
		}
		content, err := fs.ReadFile(root, path)
		files[path] = string(content)
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

func TestFewSourceLinesAreLong(t *testing.T) {
	const columns, perThousand = 120, 4
	lines, long := 0, 0
	for path, content := range goFiles(t) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		for i, line := range strings.Split(strings.TrimSuffix(content, "\n"), "\n") {
			lines++
			if utf8.RuneCountInString(strings.ReplaceAll(line, "\t", "    ")) > columns {
				long++
				t.Logf("%s:%d", path, i+1)
			}
		}
	}
	if long*1000 > perThousand*lines {
		t.Errorf("%d of %d lines are over %d columns; at most %d in 1,000 may be", long, lines, columns, perThousand)
	}
}

// headerAssignments returns the fields and elements that are assigned to in the
// header of an if or a switch, or by a range, where a reader looks only for a test.
func headerAssignments(file *ast.File) (found []ast.Expr) {
	ast.Inspect(file, func(node ast.Node) bool {
		var header ast.Stmt
		var targets []ast.Expr
		switch node := node.(type) {
		case *ast.IfStmt:
			header = node.Init
		case *ast.SwitchStmt:
			header = node.Init
		case *ast.RangeStmt:
			targets = []ast.Expr{node.Key, node.Value}
		}
		switch header := header.(type) {
		case *ast.AssignStmt:
			targets = header.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{header.X}
		}
		for _, target := range targets {
			if _, isVariable := target.(*ast.Ident); target != nil && !isVariable {
				found = append(found, target)
			}
		}
		return true
	})
	return found
}

func TestNoHeaderAssignsToAFieldOrAnElement(t *testing.T) {
	positions := token.NewFileSet()
	for path, content := range goFiles(t) {
		file, err := parser.ParseFile(positions, path, content, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, target := range headerAssignments(file) {
			t.Errorf("%s: give this assignment a line of its own", positions.Position(target.Pos()))
		}
	}
}

func TestHeaderAssignmentsAreFound(t *testing.T) {
	const source = `package p; func f() {
		if a.b = 1; x {}
		if a[0]++; x {}
		for _, a.b = range x {}
		if err = g(); x {}
	}`
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	if found := headerAssignments(file); len(found) != 3 {
		t.Errorf("found %d, want the first 3", len(found))
	}
}
