package markdown

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

var hiddenComment = regexp.MustCompile(`(?s)<!--.*?(-->|\z)`)

// Visible returns a body without the HTML comments that a forge hides. Those in code stay.
func Visible(body string) string {
	if !strings.Contains(body, "<!--") {
		return body
	}
	var out strings.Builder
	done := 0
	drop := func(start, stop int) {
		if start >= done {
			out.WriteString(body[done:start] + hiddenComment.ReplaceAllString(body[start:stop], ""))
			done = stop
		}
	}
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader([]byte(body))), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.RawHTML:
			if entering {
				drop(node.Segments.At(0).Start, node.Segments.At(node.Segments.Len()-1).Stop)
			}
		case *ast.HTMLBlock:
			if lines := node.Lines(); entering && lines.Len() > 0 {
				drop(lines.At(0).Start, max(lines.At(lines.Len()-1).Stop, node.ClosureLine.Stop))
			}
		}
		return ast.WalkContinue, nil
	})
	return out.String() + body[done:]
}
