package manual

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"testing"
)

// shippedText returns all that the program can say: its string literals, one a line, and the templates of `tatara init`.
func shippedText(t *testing.T) string {
	var shipped strings.Builder
	err := fs.WalkDir(project, "internal", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == "internal/dev" || entry.Name() == "testdata":
			return fs.SkipDir
		case path.Dir(name) == "internal/scaffold/templates":
			shipped.WriteString(read(t, name))
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			shipped.WriteString(stringLiterals(read(t, name)))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return shipped.String()
}

// stringLiterals returns a Go file's strings, one a line. Those that + joins stay on one line.
func stringLiterals(source string) string {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	var literals strings.Builder
	for {
		_, kind, literal := tokens.Scan()
		switch kind {
		case token.EOF:
			return literals.String()
		case token.STRING:
			value, _ := strconv.Unquote(literal) // the file compiles, so its literals are well formed
			literals.WriteString(value)
		case token.ADD:
		default:
			literals.WriteString("\n")
		}
	}
}
