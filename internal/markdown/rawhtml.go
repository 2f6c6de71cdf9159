package markdown

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var (
	// shownElements are those that the forges let through. The tags of any other vanish.
	shownElements = strings.Fields(`a abbr b bdo blockquote br caption cite code dd del details dfn div dl dt em figcaption figure
		h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q rt ruby s samp small span strike strong sub summary sup
		table tbody td tfoot th thead time tr tt ul var wbr`)
	// hidingElements lose their content to a forge's sanitizer, or a browser doesn't show it.
	hidingElements = strings.Fields(`audio iframe math noembed noframes noscript plaintext rp script style svg template textarea title video xmp`)
	voidElements   = strings.Fields(`area base br col embed hr img input link meta source track wbr`)
	// GitHub shows these tags as text.
	filteredTag = pattern(`(?i)</?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)(?:[\s>]|/>)`)
)

// An htmlStream is the HTML that a text holds, with a made-up <p> element for each Markdown block.
// It is read as a whole, since a comment or an element can open in one block and close in another.
type htmlStream struct {
	html []byte
	// origins gives each byte's offset in the source.
	origins []int
	madeUp  []bool
	// reached is how far the source has been read, and end is where it ends.
	reached, end int
}

// rawHTML returns the stream of the body or of one footnote.
func (p *page) rawHTML(root ast.Node) *htmlStream {
	s := &htmlStream{end: len(p.source)}
	s.addNode(p, root)
	return s
}

func (s *htmlStream) addNode(p *page, parent ast.Node) {
	// A footnote and the text of a tight list's item have no element of their own.
	hasElement := parent.Type() == ast.TypeBlock && parent.Kind() != ast.KindTextBlock && parent.Kind() != extast.KindFootnote
	if hasElement {
		s.addMadeUp("<p>")
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Image, *extast.Footnote:
		case *ast.RawHTML:
			s.addSource(p, node.Segments.Sliced(0, node.Segments.Len()))
		case *ast.HTMLBlock:
			s.addSource(p, htmlLines(node))
		default:
			s.addNode(p, node)
		}
	}
	if parent.Type() == ast.TypeBlock {
		s.reached = max(s.reached, extent(parent).end)
	}
	if hasElement {
		s.addMadeUp("</p>")
	}
}

func htmlLines(block *ast.HTMLBlock) []text.Segment {
	lines := slices.Clone(block.Lines().Sliced(0, block.Lines().Len()))
	if block.HasClosure() {
		lines = append(lines, block.ClosureLine)
	}
	return lines
}

func (s *htmlStream) addSource(p *page, segments []text.Segment) {
	start := len(s.html)
	for _, segment := range segments {
		s.html = append(s.html, p.source[segment.Start:segment.Stop]...)
		for offset := segment.Start; offset < segment.Stop; offset++ {
			s.origins = append(s.origins, offset)
			s.madeUp = append(s.madeUp, false)
		}
		s.reached = segment.Stop
	}
	if p.forge == GitHub {
		for _, tag := range filteredTag().FindAllIndex(s.html[start:], -1) {
			s.html[start+tag[0]] = '&'
		}
	}
}

func (s *htmlStream) addMadeUp(tag string) {
	s.html = append(s.html, tag...)
	for range tag {
		s.origins = append(s.origins, s.reached-1)
		s.madeUp = append(s.madeUp, true)
	}
}

// An htmlToken is a token of the stream, with its span in the source.
type htmlToken struct {
	html.Token
	span
	raw string
	// madeUp is set when the token holds a made-up byte, and unfinished when the stream ends inside it.
	madeUp, unfinished bool
}

func (s *htmlStream) tokens(yield func(htmlToken) bool) {
	tokenizer := html.NewTokenizer(bytes.NewReader(s.html))
	for at := 0; at < len(s.html); {
		kind := tokenizer.Next()
		end := at + len(tokenizer.Raw())
		if kind == html.ErrorToken {
			end = len(s.html)
		}
		if end == at {
			continue
		}
		token := htmlToken{
			Token: tokenizer.Token(), span: span{s.origins[at], s.origins[end-1] + 1},
			raw: string(s.html[at:end]), madeUp: slices.Contains(s.madeUp[at:end], true),
		}
		switch {
		case kind == html.ErrorToken, token.isComment() && !strings.HasSuffix(token.raw, "-->") && !strings.HasSuffix(token.raw, "--!>"):
			token.unfinished = true
		case kind != html.TextToken && !token.isComment():
			// Where a tag that outlasts its block ends depends on the forge's own markup.
			token.unfinished = !s.madeUp[at] && (token.madeUp || !strings.HasSuffix(token.raw, ">"))
		}
		if token.unfinished {
			token.end = s.end
		}
		if !yield(token) {
			return
		}
		at = end
	}
}

func (t htmlToken) isComment() bool {
	return t.Type == html.CommentToken && strings.HasPrefix(t.raw, "<!--")
}

// opens reports whether the token starts an element that has content. Only outside HTML proper
// does "/>" close one.
func (t htmlToken) opens() bool {
	switch t.Type {
	case html.StartTagToken:
		return !slices.Contains(voidElements, t.Data)
	case html.SelfClosingTagToken:
		return !slices.Contains(voidElements, t.Data) && t.DataAtom != 0 && t.DataAtom != atom.Svg && t.DataAtom != atom.Math
	}
	return false
}

func (t htmlToken) hides() bool {
	return slices.Contains(hidingElements, t.Data) || slices.ContainsFunc(t.Attr, func(a html.Attribute) bool {
		isLanguage := t.Data == "pre" && strings.HasSuffix(a.Key, "lang")
		return a.Key == "hidden" || a.Key == "data-math-style" || isLanguage && (isDrawn(a.Val) || slices.Contains(drawnByKroki, a.Val))
	})
}

// bareTag is what stays of a tag: the name of a shown element, and what stays of its target.
func (t htmlToken) bareTag(target func(string) string) string {
	switch {
	case t.Type == html.CommentToken, t.Type == html.DoctypeToken, !slices.Contains(shownElements, t.Data):
		return ""
	case t.Type == html.EndTagToken:
		return "</" + t.Data + ">"
	}
	// A browser goes by the first of two attributes with one name.
	at := slices.IndexFunc(t.Attr, func(a html.Attribute) bool {
		return t.Data == "a" && a.Key == "href" || t.Data == "img" && a.Key == "src"
	})
	if at >= 0 && target(t.Attr[at].Val) != "" {
		return fmt.Sprintf(`<%s %s="%s">`, t.Data, t.Attr[at].Key, target(t.Attr[at].Val))
	}
	return "<" + t.Data + ">"
}

// hidden returns the cuts for what the HTML hides, and whether it hides all that follows. A hiding
// element ends only where its tags nest properly, since a browser may ignore any other end tag.
func (s *htmlStream) hidden(target func(string) string) (hidden cuts, leftOpen bool) {
	var open []string // a hiding element, and those inside it
	start := 0
	// An element that is the first tag in a Markdown block, with no tag inside it, ends with that block.
	var atBlockStart, endsWithBlock bool
	for token := range s.tokens {
		switch {
		case token.unfinished:
			if len(open) == 0 {
				start = token.start
			}
			hidden.drop(start, s.end)
			return hidden, true
		case len(open) > 0 && token.opens():
			open = append(open, token.Data)
			endsWithBlock = false
		case len(open) > 0:
			if token.Type == html.EndTagToken && (token.Data == open[len(open)-1] || token.madeUp && endsWithBlock) {
				open = open[:len(open)-1]
			}
			if len(open) == 0 {
				hidden.drop(start, token.end)
			}
		case token.opens() && token.hides():
			open = append(open, token.Data)
			start = token.start
			endsWithBlock = atBlockStart && token.Data != "template"
		case token.isComment(), token.Type != html.TextToken && !token.madeUp:
			hidden.replace(token.start, token.end, token.bareTag(target))
		}
		if token.Type != html.TextToken {
			atBlockStart = token.madeUp && token.Type == html.StartTagToken
		}
	}
	if len(open) > 0 {
		hidden.drop(start, s.end)
	}
	return hidden, len(open) > 0
}

// WithoutComments returns a text without the HTML comments that stand outside code. All else stays
// as written, so it suits a text that will be posted, such as a filled-in template.
func WithoutComments(body string) string {
	if !strings.Contains(body, "<!--") {
		return body
	}
	p := parsePage(GitHub, body+"\n")
	roots := []ast.Node{p.root}
	for _, note := range p.footnotes {
		roots = append(roots, note.node)
	}
	var comments cuts
	for _, root := range roots {
		for token := range p.rawHTML(root).tokens {
			if token.isComment() {
				comments.drop(token.start, token.end)
			}
		}
	}
	return comments.merged().apply(p.source, span{0, len(body)})
}
