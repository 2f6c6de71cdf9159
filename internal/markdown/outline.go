package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// LineKind says how the page shows a line.
type LineKind int

// The kinds of line.
const (
	// ProseLine is a line of a paragraph, or a table's cell.
	ProseLine LineKind = iota
	// ItemLine starts a list item. Its text starts after the bullet or the number, with any checkbox.
	ItemLine
	HeadingLine
	RuleLine
	// LiteralLine is quoted, or is a line of code or of raw HTML.
	LiteralLine
	// CommentLine is an HTML comment on a line of its own. The page doesn't show it, and its text is as written.
	CommentLine
)

// OutlineLine is a line of a text, with its place on the rendered page.
type OutlineLine struct {
	Kind LineKind
	// Number counts the text's lines from 1.
	Number int
	// Level is a heading's level, and for any other line the number of lists around it.
	Level int
	// Text is the line's Markdown, without the marks of the blocks around it and without what the page hides.
	Text string
}

// Outline returns a body's lines in order, as a forge renders them. It leaves out blank and hidden lines.
func Outline(forge Forge, body string) []OutlineLine {
	p := parsePage(forge, withUnixLines(body))
	o := outliner{page: p, hidden: p.hidden().merged()}
	for offset, c := range []byte(p.source) {
		if c == '\n' {
			o.lineEnds = append(o.lineEnds, offset)
		}
	}
	o.addBlock(p.root, 0, false)
	return o.lines
}

type outliner struct {
	page     *page
	hidden   cuts
	lineEnds []int
	lines    []OutlineLine
}

func (o *outliner) addBlock(block ast.Node, lists int, quoted bool) {
	kind := ProseLine
	level := lists
	segments := block.Lines().Sliced(0, block.Lines().Len())
	switch block := block.(type) {
	case *ast.List:
		lists++
	case *ast.Blockquote, *extast.Footnote:
		quoted = true
	case *ast.Heading:
		kind = HeadingLine
		level = block.Level
	case *ast.ThematicBreak:
		kind = RuleLine
		segments = []text.Segment{text.NewSegment(block.Pos(), o.page.lineEnd(block.Pos()))}
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		kind = LiteralLine
	case *ast.HTMLBlock:
		kind = LiteralLine
		segments = htmlLines(block)
		if block.HTMLBlockType == ast.HTMLBlockType2 && len(segments) == 1 && !quoted {
			o.add(CommentLine, level, segments[0].Start, o.page.source[segments[0].Start:segments[0].Stop])
		}
	}
	for i, segment := range segments {
		lineKind := kind
		if quoted {
			lineKind = LiteralLine
		} else if kind == ProseLine && i == 0 && block.PreviousSibling() == nil && block.Parent().Kind() == ast.KindListItem {
			lineKind = ItemLine
		}
		o.add(lineKind, level, segment.Start, withoutInvisible(o.hidden.apply(o.page.source, span{segment.Start, segment.Stop})))
	}
	for child := block.FirstChild(); child != nil && child.Type() == ast.TypeBlock; child = child.NextSibling() {
		o.addBlock(child, lists, quoted)
	}
}

func (o *outliner) add(kind LineKind, level, offset int, text string) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	before, _ := slices.BinarySearch(o.lineEnds, offset)
	o.lines = append(o.lines, OutlineLine{Kind: kind, Number: before + 1, Level: level, Text: text})
}

// FencedCode is a fenced block of code.
type FencedCode struct {
	// Language is the first word of the info string.
	Language string
	// Content ends in a newline, unless it is empty.
	Content string
}

// Fences returns, in order, the fenced blocks that both forges show as code. Their content is exact
// but for its line ends and the invisible marks that Fence adds.
func Fences(body string) []FencedCode {
	source := withUnixLines(body)
	p := parsePage(GitHub, source)
	hidden := append(p.hidden(), parsePage(GitLab, source).hidden()...).merged()
	bytes := []byte(source)
	var fences []FencedCode
	walk(p.root, func(node ast.Node) bool {
		fence, ok := node.(*ast.FencedCodeBlock)
		if !ok {
			return node.Type() != ast.TypeInline
		}
		code := extent(fence)
		if !hidden.covers(fence.Pos()) && hidden.apply(source, code) == source[code.start:code.end] {
			content := string(fence.Lines().Value(bytes))
			fences = append(fences, FencedCode{Language: p.languageOf(fence), Content: strings.ReplaceAll(content, Joiner, "")})
		}
		return false
	})
	return fences
}
