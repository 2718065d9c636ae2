package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// A block is one const declaration.
type block struct {
	about string
	rows  []row
}

// A row is a comment, and the constants that it speaks of.
type row struct {
	comment       string
	names, values []string
}

// readLimits returns the blocks of each file that has any, by the file's name.
func readLimits(dir string) (map[string][]block, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(positions, path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	pkg, err := (&types.Config{Importer: importer.Default()}).Check("limits", positions, files, nil)
	if err != nil {
		return nil, err
	}
	blocks := map[string][]block{}
	for i, file := range files {
		name := filepath.Base(paths[i])
		for _, decl := range file.Decls {
			constants, ok := decl.(*ast.GenDecl)
			if !ok || constants.Tok != token.CONST {
				continue
			}
			b, err := readBlock(constants, pkg.Scope())
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if len(b.rows) > 0 {
				blocks[name] = append(blocks[name], b)
			}
		}
	}
	return blocks, nil
}

func readBlock(decl *ast.GenDecl, scope *types.Scope) (block, error) {
	b := block{about: oneLine(decl.Doc)}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		for i, name := range spec.Names {
			switch {
			case !name.IsExported():
				continue
			case spec.Doc != nil && i == 0:
				b.rows = append(b.rows, row{comment: oneLine(spec.Doc)})
			case len(b.rows) == 0 && b.about == "":
				return b, fmt.Errorf("%s needs a comment", name)
			case len(b.rows) == 0:
				b.rows, b.about = []row{{comment: b.about}}, ""
			}
			last := &b.rows[len(b.rows)-1]
			last.names = append(last.names, name.Name)
			last.values = append(last.values, value(scope.Lookup(name.Name).(*types.Const)))
		}
	}
	return b, nil
}

func oneLine(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}

type unit struct {
	size int64
	name string
}

var (
	sizes = []unit{{1 << 30, "GiB"}, {1 << 20, "MiB"}, {1 << 10, "KiB"}, {1, "bytes"}}
	times = []unit{
		{int64(365 * 24 * time.Hour), "years"}, {int64(24 * time.Hour), "days"}, {int64(time.Hour), "h"},
		{int64(time.Minute), "min"}, {int64(time.Second), "s"}, {int64(time.Millisecond), "ms"},
		{int64(time.Microsecond), "µs"}, {1, "ns"},
	}
)

// value writes a constant in the largest unit that divides it. Its name says whether it counts bytes.
func value(c *types.Const) string {
	if c.Val().Kind() != constant.Int {
		return c.Val().String()
	}
	n, _ := constant.Int64Val(c.Val())
	var units []unit
	if c.Type().String() == "time.Duration" {
		units = times
	} else if countsBytes(c.Name()) {
		units = sizes
	}
	for _, u := range units {
		// A unit with a plural is passed over for a count of one, which then needs no singular.
		if n%u.size == 0 && (n != u.size || len(u.name) <= 3) {
			return humanize.Comma(n/u.size) + "\u00a0" + u.name
		}
	}
	return humanize.Comma(n)
}
