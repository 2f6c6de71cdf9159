package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Forge names whose rules a text is rendered by. Its values are those of forge.Kind.
type Forge string

// The forges whose pages are known.
const (
	GitHub Forge = "github"
	GitLab Forge = "gitlab"
)

// A page is a text as one forge parses it, with the positions that goldmark's tree leaves out.
type page struct {
	forge  Forge
	source string // ends in a newline
	root   ast.Node
	// home is set where the page is read for an agent that edits code.
	home *Home
	// linkTails gives what follows the text of each link or image, and the whole of each use of a footnote.
	linkTails map[ast.Node]span
	footnotes []footnote
	// footnotesByLabel gives positions in footnotes, by lower-case label.
	footnotesByLabel map[string][]int
}

type footnote struct {
	span
	node *extast.Footnote
}

// withUnixLines returns a body with the line ends that a forge's parser sees, and one more at its end.
func withUnixLines(body string) string {
	body = strings.ReplaceAll(strings.TrimPrefix(body, "\uFEFF"), "\r\n", "\n")
	return strings.ReplaceAll(body, "\r", "\n") + "\n"
}

// GitLab shows front matter as a block of code, whatever Markdown it holds.
var frontMatter = pattern(`\A(?:.*coding:.*\n)?(?:\s*\n)?(?:---|\+\+\+|;;;)[ \t]*(\S*)\n(?s:.*?\n)??(?:---|\+\+\+|;;;|\.\.\.)[ \t]*\n`)

func parsePage(forge Forge, source string) *page {
	p := &page{forge: forge, source: source, linkTails: map[ast.Node]span{}, footnotesByLabel: map[string][]int{}}
	parsed := []byte(source)
	blocks := append(parser.DefaultBlockParsers(), util.Prioritized(footnoteParser{extension.NewFootnoteBlockParser(), p}, 999))
	if forge == GitLab {
		blocks = append(blocks, util.Prioritized(fencedQuoteParser{parser.NewBlockquoteParser()}, 799))
		copy(parsed, strings.Repeat("\n", len(frontMatter().FindString(source))))
	}
	p.root = parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(footnoteLinkParser{p}, 101),
			util.Prioritized(linkParser{parser.NewLinkParser(), p}, 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewRawHTMLParser(), 400),
			util.Prioritized(extension.NewLinkifyParser(), 999),
		),
		parser.WithParagraphTransformers(
			util.Prioritized(parser.LinkReferenceParagraphTransformer, 100),
			util.Prioritized(tableTransformer{extension.NewTableParagraphTransformer()}, 200),
		),
	).Parse(text.NewReader(parsed))
	return p
}

// walk calls visit for root and each node below it, and leaves out the children where visit returns false.
func walk(root ast.Node, visit func(ast.Node) bool) {
	if !visit(root) {
		return
	}
	for child := root.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

// extent is the span from a block's first line to its last.
func extent(block ast.Node) span {
	lines := block.Lines()
	if lines.Len() == 0 {
		return span{}
	}
	return span{lines.At(0).Start, lines.At(lines.Len() - 1).Stop}
}

func (p *page) lineStart(offset int) int { return strings.LastIndexByte(p.source[:offset], '\n') + 1 }

func (p *page) lineEnd(offset int) int {
	return offset + max(0, strings.IndexByte(p.source[offset:], '\n'))
}

// linkParser notes where each link's target stands.
type linkParser struct {
	parser.InlineParser
	page *page
}

func (l linkParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	_, before := block.Position()
	node := l.InlineParser.Parse(parent, targetReader{block}, pc)
	switch node.(type) {
	case *ast.Link, *ast.Image:
		_, after := block.Position()
		l.page.linkTails[node] = span{before.Start + 1, after.Start}
	}
	return node
}

func (l linkParser) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	l.InlineParser.(parser.CloseBlocker).CloseBlock(parent, block, pc)
}

// targetReader ends a line where the forges give up on a link's target. goldmark would read on,
// which takes seconds on a line of many unfinished links.
type targetReader struct{ text.Reader }

func (r targetReader) PeekLine() ([]byte, text.Segment) {
	const deepest = 33
	line, segment := r.Reader.PeekLine()
	if len(line) == 0 || oneOf(line[0], "![]") && r.PrecendingCharacter() != '(' {
		return line, segment
	}
	depth := 0
	for i := 1; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case line[0] == '<':
			if c == '<' || c == '>' {
				return line[:i+1], segment
			}
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
		if depth > deepest || depth < -1 {
			return line[:i], segment
		}
	}
	return line, segment
}

// The forges take no label with a space in it for a footnote's, though goldmark does.
var footnoteLabel = pattern(`^ {0,3}\[\^([^\[\]\s]{1,999})\]`)

// footnoteParser leaves each footnote where it was written, and notes its span.
type footnoteParser struct {
	parser.BlockParser
	page *page
}

func (f footnoteParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	if !footnoteLabel().Match(line) {
		return nil, parser.NoChildren
	}
	return f.BlockParser.Open(parent, reader, pc)
}

func (f footnoteParser) Close(node ast.Node, reader text.Reader, _ parser.Context) {
	note := node.(*extast.Footnote)
	_, position := reader.Position()
	end := f.page.lineStart(min(position.Start, len(f.page.source)))
	label := strings.ToLower(string(note.Ref))
	f.page.footnotesByLabel[label] = append(f.page.footnotesByLabel[label], len(f.page.footnotes))
	f.page.footnotes = append(f.page.footnotes, footnote{span{node.Pos(), end}, note})
}

// footnoteLinkParser reads a use of a footnote. The node's Index is a position in page.footnotes.
type footnoteLinkParser struct{ page *page }

func (footnoteLinkParser) Trigger() []byte { return []byte{'['} }

func (f footnoteLinkParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, position := block.PeekLine()
	if !bytes.HasPrefix(line, []byte("[^")) {
		return nil
	}
	match := footnoteLabel().FindSubmatch(line)
	if match == nil || bytes.HasPrefix(line[len(match[0]):], []byte("(")) {
		return nil
	}
	defined := f.page.footnotesByLabel[strings.ToLower(string(match[1]))]
	if len(defined) == 0 {
		return nil
	}
	block.Advance(len(match[0]))
	node := extast.NewFootnoteLink(defined[0])
	f.page.linkTails[node] = span{position.Start, position.Start + len(match[0])}
	return node
}

// fencedQuoteParser reads GitLab's quote between two lines of ">>>".
type fencedQuoteParser struct{ parser.BlockParser }

var quoteFence = pattern(`^ {0,3}>{3,}\s*$`)

func skipQuoteFence(reader text.Reader) bool {
	line, _ := reader.PeekLine()
	if !bytes.Contains(line, []byte(">>>")) || !quoteFence().Match(line) {
		return false
	}
	reader.AdvanceToEOL()
	return true
}

func (fencedQuoteParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	if !skipQuoteFence(reader) {
		return nil, parser.NoChildren
	}
	return ast.NewBlockquote(), parser.HasChildren
}

func (fencedQuoteParser) Continue(_ ast.Node, reader text.Reader, _ parser.Context) parser.State {
	if skipQuoteFence(reader) {
		return parser.Close
	}
	return parser.Continue | parser.HasChildren
}

// tableTransformer makes no table whose header has too few cells. goldmark fills such a header up,
// where the forges see a paragraph.
type tableTransformer struct{ parser.ParagraphTransformer }

func (t tableTransformer) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	trial := ast.NewParagraph()
	trial.Lines().AppendAll(paragraph.Lines().Sliced(0, paragraph.Lines().Len()))
	holder := ast.NewDocument()
	holder.AppendChild(holder, trial)
	t.ParagraphTransformer.Transform(trial, reader, pc)
	table, found := holder.LastChild().(*extast.Table)
	if found && table.FirstChild().LastChild().Lines().Len() > 0 {
		t.ParagraphTransformer.Transform(paragraph, reader, pc)
	}
}
