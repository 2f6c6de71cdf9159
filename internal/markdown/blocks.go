package markdown

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// rewriteBlocks writes a text's blocks out again with none of the forms on which parsers disagree:
// no lazy line, no tab in a margin, no empty item, no indented code and no open fence.
func rewriteBlocks(body string) string {
	source := []byte(body + "\n")
	document := parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(containerParser{parser.NewListParser()}, 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		util.Prioritized(containerParser{parser.NewBlockquoteParser()}, 8),
		util.Prioritized(detailsParser{parser.NewThematicBreakParser()}, 9),
		util.Prioritized(parser.NewParagraphParser(), 10),
	)).Parse(text.NewReader(source))
	w := blockWriter{source: source}
	w.keepsDetails = w.detailsPairUp(document)
	return w.children(document)
}

type blockWriter struct {
	source       []byte
	keepsDetails bool
}

func (w blockWriter) children(parent ast.Node) string {
	var out strings.Builder
	position := 0
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if position > 0 {
			out.WriteString(w.gapBefore(node))
		}
		out.WriteString(w.block(node, position))
		position++
	}
	return out.String()
}

func (w blockWriter) block(node ast.Node, position int) string {
	switch node := node.(type) {
	case *ast.List:
		return w.children(node)
	case *ast.ListItem:
		marker := itemMarker(node.Parent().(*ast.List), position)
		return indented(w.children(node), marker, strings.Repeat(" ", len(marker)))
	case *ast.Blockquote:
		return indented(w.children(node), "> ", "> ")
	case *ast.Heading:
		return heading(node.Level, w.lines(node))
	case *ast.ThematicBreak:
		if position == 0 {
			return "___" // dashes would open front matter, or join an item's bullet
		}
		return "---"
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return w.code(node)
	case *ast.HTMLBlock:
		if w.keepsDetails {
			return withoutClosing(w.lines(node))
		}
	}
	return paragraph(w.lines(node))
}

// lines returns the text of a block without its indentation.
func (w blockWriter) lines(node ast.Node) string {
	var lines []string
	for line := range strings.Lines(string(node.Lines().Value(w.source))) {
		lines = append(lines, strings.TrimLeft(line, " \t"))
	}
	return strings.TrimRight(strings.Join(lines, ""), " \t\n")
}

func (w blockWriter) code(node ast.Node) string {
	info := ""
	if fence, ok := node.(*ast.FencedCodeBlock); ok && fence.Info != nil {
		info = string(fence.Info.Segment.Value(w.source))
	}
	code := string(node.Lines().Value(w.source))
	if node.Parent().Kind() == ast.KindDocument {
		return Fence(info, code)
	}
	return fenced(info, code)
}

// gapBefore keeps a blank line where the source has one, since that decides whether a list is tight.
// It adds one wherever a parser could take the block for more of the one before it.
func (w blockWriter) gapBefore(node ast.Node) string {
	before := w.source[:max(0, bytes.LastIndexByte(w.source[:min(node.Pos(), len(w.source))], '\n'))]
	lineBefore := before[bytes.LastIndexByte(before, '\n')+1:]
	if len(bytes.Trim(lineBefore, " \t>")) > 0 && w.mayTouch(node.PreviousSibling(), node) {
		return "\n"
	}
	return "\n\n"
}

func (w blockWriter) mayTouch(first, second ast.Node) bool {
	if first.Kind() == ast.KindHTMLBlock || second.Kind() == ast.KindHTMLBlock {
		// Only a blank line ends a block of HTML, in which neither escapes nor code spans would work.
		return w.keepsDetails && first.Kind() == second.Kind()
	}
	if list, ok := second.(*ast.List); ok {
		return !list.IsOrdered() || list.Start == 1
	}
	return second.Kind() == ast.KindListItem || second.Kind() == ast.KindBlockquote || hasClearEdges(first) || hasClearEdges(second)
}

// hasClearEdges reports whether a block is a fence or a heading of one line.
func hasClearEdges(node ast.Node) bool {
	return node.Kind() == ast.KindFencedCodeBlock || node.Kind() == ast.KindHeading && node.Lines().Len() <= 1
}

func itemMarker(list *ast.List, position int) string {
	const highest = 999_999_999
	if list.IsOrdered() {
		return fmt.Sprintf("%d%c ", min(list.Start+position, highest), list.Marker)
	}
	return fmt.Sprintf("%c ", list.Marker)
}

// indented puts a marker before the first line of a container's content, and a margin before the others.
func indented(content, marker, margin string) string {
	if content == "" {
		return marker + Joiner
	}
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		switch {
		case i == 0:
			lines[i] = marker + line
		case isBlank(line):
			lines[i] = strings.TrimRight(margin, " ")
		default:
			lines[i] = margin + line
		}
	}
	return strings.Join(lines, "\n")
}

func heading(level int, title string) string {
	if level == 2 && strings.Contains(title, "\n") && hasTable(title) { // the dashes below a table are a rule, and underline nothing
		return paragraph(title) + "\n\n---"
	}
	title = rewriteInline(strings.ReplaceAll(title, "\n", " "), inParagraph)
	if strings.HasSuffix(title, "#") {
		title += Joiner
	}
	return strings.TrimRight(strings.Repeat("#", level)+" "+title, " ")
}

var (
	// blockStart matches a line that opens a block to some parser: one of CommonMark's, or GitLab's
	// quick action, description list, include or alert with a title.
	blockStart = pattern(`^(?:(?:#+|[-+*:~]|\d+[.)])(?:\s|$)|[-=_* \t]+(?:\n|$)|[/>]|~~~|\x60{3}|::include|<br|\[![^\]\n]*\][ \t\x{2060}]*[^\s\x{2060}])`)
	// definitionStart matches what may define a link, which can hide text or turn a ticked "[x]" into a link.
	definitionStart = pattern(`^\[(?:\\(?s:.)|[^\\\[\]])*(?:\]:|\\?$)`)
	// plainDefinition is the one form of definition that stays.
	plainDefinition = pattern(`^\[(?:[\w.-][\w .-]*[\w.-]|[0-9A-WYZa-wyz])\]: +<?https?://`)
	checkbox        = pattern(`^\[[ xX~]\][ \t]+`)
	// A table needs no syntax of its own here: its rows are written out as the lines of a paragraph.
	delimiterRow = pattern(`(?m)^[ \t|:-]*(?:-[ \t]*[|:]|[|:][ \t]*-)[ \t|:-]*$`)
)

func hasTable(paragraph string) bool { return delimiterRow().MatchString(paragraph) }

func opensBlock(text string) bool {
	return blockStart().MatchString(text) || definitionStart().MatchString(text)
}

// paragraph writes lines of which none can open a block, not even after a task's checkbox.
func paragraph(source string) string {
	context := inParagraph
	if hasTable(source) {
		context = inTable
	}
	rest := rewriteInline(source, context)
	var out strings.Builder
	for line := range strings.Lines(rest) {
		box := checkbox().FindString(line)
		out.WriteString(box)
		if opensBlock(rest[len(box):]) && !plainDefinition().MatchString(line) {
			out.WriteString(Joiner)
		}
		out.WriteString(line[len(box):])
		rest = rest[len(line):]
	}
	return out.String()
}

// containerParser opens no list or quote so deep that goldmark would slow down, and takes ">>>",
// with which GitLab fences a quote, for text.
type containerParser struct{ parser.BlockParser }

func (p containerParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	const deepest = 24
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	line, _ := reader.PeekLine()
	if depth > deepest || bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte(">>>")) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// detailsLine is a line of the only block HTML that stays: <details> and <summary>, around text
// that holds no other syntax.
var detailsLine = pattern(`^ *(?:</details>|<details(?: open)?>|(?:<details(?: open)?> *)?<summary>` +
	`(?:[^<>&@\x60\\\[\]]|` + simpleElement + `)*</summary>)\s*$`)

// detailsParser reads a detailsLine outside lists and quotes. Like a rule, it is a block of one line.
type detailsParser struct{ parser.BlockParser }

func (detailsParser) Trigger() []byte { return []byte{'<'} }

func (detailsParser) Open(parent ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	if parent.Kind() != ast.KindDocument || !detailsLine().Match(line) {
		return nil, parser.NoChildren
	}
	node := ast.NewHTMLBlock(ast.HTMLBlockType6)
	node.Lines().Append(segment)
	reader.AdvanceToEOL()
	return node, parser.NoChildren
}

// detailsPairUp reports whether each <details> is closed, and each <summary> stands in one.
func (w blockWriter) detailsPairUp(document ast.Node) bool {
	depth := 0
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != ast.KindHTMLBlock {
			continue
		}
		switch line := w.lines(node); {
		case strings.HasPrefix(line, "<details"):
			depth++
		case depth == 0:
			return false
		case line == "</details>":
			depth--
		}
	}
	return depth == 0
}
