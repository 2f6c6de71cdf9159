package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A role is what one byte of a text is part of.
type role uint8

const (
	prose role = iota
	// doubtfulCode is code to goldmark, but a forge might read it as prose.
	doubtfulCode
	spanCode
	blockCode
)

func (r role) isCode() bool { return r >= spanCode }

// A layout is a text and where its code is.
type layout struct {
	text   string
	lines  []span // without their newlines
	roles  []role // one for each byte, and one for the end
	fences []*fence
	// indented holds the indented code blocks, from the start of their first line.
	indented []span
	// spans maps the start of each code span to its end, backticks included.
	spans map[int]int
	// irregular is set when the forges may nest the text's blocks otherwise than goldmark does.
	irregular bool
}

type fence struct {
	node   ast.Node
	start  int // of the opening backticks or tildes
	closer int // an offset in the closing line, or 0
}

// Limits that keep goldmark linear on hostile text.
const (
	maxDepth          = 24
	maxStrayBackticks = 64
)

// parse finds code with goldmark's block parsers and its code span parser. HTML is left out
// because Inert disables it. Links and tables are left out because they are where the forges
// differ from goldmark, and where it takes quadratic time; inline.go allows for them instead.
func parse(text string) *layout {
	l := &layout{text: text, roles: make([]role, len(text)+1), spans: map[int]int{}}
	start := 0
	for line := range strings.SplitSeq(text, "\n") {
		l.lines = append(l.lines, span{start, start + len(line)})
		start += len(line) + 1
	}
	document := parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(depthLimit{parser.NewListParser(), l}, 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(fenceRecorder{parser.NewFencedCodeBlockParser(), l}, 7),
			util.Prioritized(depthLimit{parser.NewBlockquoteParser(), l}, 8),
			util.Prioritized(parser.NewParagraphParser(), 9),
		),
		parser.WithInlineParsers(util.Prioritized(&spanRecorder{InlineParser: parser.NewCodeSpanParser(), layout: l}, 1)),
	).Parse(gtext.NewReader([]byte(text + "\n")))
	l.findIndented(document)
	for _, f := range l.fences {
		first, last := l.linesOf(f)
		l.assign(span{f.start, l.lines[last].end}, blockCode)
		l.irregular = l.irregular || strings.Contains(text[l.lines[first].start:f.start], "\t")
	}
	return l
}

func (l *layout) findIndented(parent ast.Node) {
	for node := parent.FirstChild(); node != nil && node.Type() == ast.TypeBlock; node = node.NextSibling() {
		if lines := node.Lines(); node.Kind() == ast.KindCodeBlock && lines.Len() > 0 {
			first, last := l.lineAt(lines.At(0).Start), l.lineAt(lines.At(lines.Len()-1).Start)
			block := span{l.lines[first].start, l.lines[last].end}
			l.indented = append(l.indented, block)
			l.assign(block, blockCode)
		}
		l.findIndented(node)
	}
}

func (l *layout) assign(s span, r role) {
	for i := s.start; i < s.end; i++ {
		l.roles[i] = r
	}
}

func (l *layout) slice(s span) string { return l.text[s.start:s.end] }

// line returns line n, and a blank one beyond either end.
func (l *layout) line(n int) string {
	if n < 0 || n >= len(l.lines) {
		return ""
	}
	return l.slice(l.lines[n])
}

func (l *layout) lineAt(offset int) int {
	n, _ := slices.BinarySearchFunc(l.lines, offset, func(line span, offset int) int { return line.end - offset })
	return min(n, len(l.lines)-1)
}

// linesOf returns the numbers of a fence's opening line and its last line.
func (l *layout) linesOf(f *fence) (first, last int) {
	first = l.lineAt(f.start)
	if f.closer > 0 {
		return first, l.lineAt(f.closer)
	}
	return first, min(first+f.node.Lines().Len(), len(l.lines)-1)
}

type depthLimit struct {
	parser.BlockParser
	layout *layout
}

func (p depthLimit) Open(parent ast.Node, reader gtext.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if depth > maxDepth {
		p.layout.irregular = true
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// fenceRecorder notes where fences open and close, which goldmark's tree leaves out.
type fenceRecorder struct {
	parser.BlockParser
	layout *layout
}

func (p fenceRecorder) Open(parent ast.Node, reader gtext.Reader, pc parser.Context) (ast.Node, parser.State) {
	_, position := reader.Position()
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node != nil {
		start := position.Start + strings.IndexAny(p.layout.text[position.Start:], "`~")
		p.layout.fences = append(p.layout.fences, &fence{node: node, start: start})
	}
	return node, state
}

func (p fenceRecorder) Continue(node ast.Node, reader gtext.Reader, pc parser.Context) parser.State {
	_, position := reader.Position()
	state := p.BlockParser.Continue(node, reader, pc)
	if state&parser.Continue == 0 {
		p.layout.fences[len(p.layout.fences)-1].closer = position.Start
	}
	return state
}

// spanRecorder notes where code spans are. Each backtick without a partner costs a search to the
// end of its paragraph, so after many of them it takes the rest for strays too.
type spanRecorder struct {
	parser.InlineParser
	layout *layout
	strays int
}

func (p *spanRecorder) Parse(parent ast.Node, reader gtext.Reader, pc parser.Context) ast.Node {
	if p.strays > maxStrayBackticks {
		return nil
	}
	_, before := reader.Position()
	node := p.InlineParser.Parse(parent, reader, pc)
	if node.Kind() != ast.KindCodeSpan {
		p.strays++
		return node
	}
	text := p.layout.text
	start := before.Start + strings.IndexByte(text[before.Start:], '`')
	_, after := reader.Position()
	end := strings.LastIndexByte(text[:min(after.Start, len(text))], '`') + 1
	p.layout.spans[start] = end
	p.layout.assign(span{start, end}, spanCode)
	return node
}
