package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
)

// maxVisible bounds the work on one body. It is more than any prompt quotes.
const maxVisible = 256 << 10

// Visible returns a body without what either forge keeps off the rendered page, except for a link's
// target that is a plain URL, and a diagram's source. The rest stays as written, but for its line ends.
func Visible(body string) string { return visible(body, maxVisible, nil, GitHub, GitLab) }

// Visible is for a body whose forge is known. It keeps what only the other forge hides,
// such as the text after a stray <script>, which GitHub shows.
func (f Forge) Visible(body string) string { return visible(body, maxVisible, nil, f) }

// markup holds a character of each kind of syntax that can hide text.
const markup = "<[|$`~"

func visible(body string, limit int, home *Home, forges ...Forge) string {
	source := withUnixLines(opening(body, limit))
	var hidden cuts
	if home != nil || strings.ContainsAny(source, markup) || frontMatter().MatchString(source) {
		for _, forge := range forges {
			p := parsePage(forge, source)
			p.home = home
			hidden = append(hidden, p.hidden()...)
		}
	}
	return withoutMarks(hidden.merged().apply(source, span{0, len(source) - 1}))
}

// withoutMarks also takes out the joiners that make a text inert.
func withoutMarks(text string) string { return strings.ReplaceAll(withoutInvisible(text), Joiner, "") }

// opening cuts a body that is over the limit. The last paragraph may have lost what closes its
// markup, so it ends before any.
func opening(body string, limit int) string {
	if len(body) <= limit {
		return body
	}
	body = strings.ToValidUTF8(body[:limit], "")
	last := max(0, strings.LastIndex(body, "\n\n"), strings.LastIndex(body, "\n\r\n"))
	if at := strings.IndexAny(body[last:], markup); at >= 0 {
		body = body[:last+at]
	}
	return body + ellipsis
}

// hidden returns the cuts that leave what the page shows.
func (p *page) hidden() cuts {
	hidden, leftOpen := p.hiddenBelow(p.root)
	if match := frontMatter().FindStringSubmatchIndex(p.source); match != nil && p.forge == GitLab {
		hidden.replace(match[2], match[3], knownLanguage(p.source[match[2]:match[3]]))
	}
	// Footnotes come last on the page, so HTML that is left open swallows them.
	used := p.usedFootnotes(hidden.merged())
	for _, index := range used {
		inside, open := p.hiddenBelow(p.footnotes[index].node)
		hidden = append(hidden, inside...)
		leftOpen = leftOpen || open
	}
	for index, note := range p.footnotes {
		_, isUsed := slices.BinarySearch(used, index)
		if isUsed && !leftOpen {
			hidden.replace(note.start, note.start+strings.IndexByte(p.source[note.start:], ']'), "["+footnoteLabelOf(index))
		} else {
			hidden.drop(note.start, note.end)
		}
	}
	return hidden
}

// footnoteLabelOf stands for a footnote's label, which the page replaces by a number too.
func footnoteLabelOf(index int) string { return fmt.Sprintf("^%d", index+1) }

// usedFootnotes returns, in order, the footnotes that shown text refers to. It leaves out a label
// that is defined twice, since the page shows only one of the two.
func (p *page) usedFootnotes(hidden cuts) []int {
	var used []int
	walk(p.root, func(node ast.Node) bool {
		if link, ok := node.(*extast.FootnoteLink); ok {
			label := strings.ToLower(string(p.footnotes[link.Index].node.Ref))
			if len(p.footnotesByLabel[label]) == 1 && !hidden.covers(p.linkTails[link].start) {
				used = append(used, link.Index)
			}
		}
		return node.Kind() != extast.KindFootnote
	})
	slices.Sort(used)
	return slices.Compact(used)
}

// hiddenBelow returns the cuts for the body or for one footnote, and whether it leaves HTML open.
func (p *page) hiddenBelow(root ast.Node) (hidden cuts, leftOpen bool) {
	hidden, leftOpen = p.rawHTML(root).hidden(p.target)
	walk(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *extast.Footnote:
			return node == root
		case *ast.LinkReferenceDefinition:
			hidden.drop(extent(node).start, extent(node).end)
		case *ast.FencedCodeBlock:
			p.cutFence(&hidden, node)
		case *extast.TableRow:
			p.cutExtraCells(&hidden, node)
		case *ast.Paragraph, *ast.TextBlock, *ast.Heading, *extast.TableCell:
			p.cutProse(&hidden, node)
		case *ast.HTMLBlock:
			if node.HTMLBlockType != ast.HTMLBlockType1 {
				p.cutProse(&hidden, node)
			}
		case *extast.FootnoteLink:
			hidden.replace(p.linkTails[node].start+len("["), p.linkTails[node].end, footnoteLabelOf(node.Index)+"]")
		case *ast.Link:
			p.cutLink(&hidden, node)
		case *ast.Image:
			p.cutImage(&hidden, node)
			return false
		}
		return true
	})
	return hidden, leftOpen
}

// cutExtraCells takes out the cells for which the table's header has no column.
func (p *page) cutExtraCells(hidden *cuts, row *extast.TableRow) {
	last := row.LastChild()
	if last.Lines().Len() == 0 {
		return
	}
	start := extent(last).end
	end := p.lineEnd(start)
	if pipe := strings.IndexByte(p.source[start:end], '|'); pipe >= 0 && !isBlank(p.source[start+pipe+1:end]) {
		hidden.drop(start+pipe+1, end)
	}
}

// cutLink leaves a link with no title or label. One with no text has nothing to hover over.
func (p *page) cutLink(hidden *cuts, link *ast.Link) {
	tail := p.linkTails[link]
	if strings.TrimSpace(withoutMarks(p.source[link.Pos()+1:tail.start-1])) == "" {
		hidden.drop(link.Pos(), tail.end)
		return
	}
	hidden.replace(tail.start-1, tail.end, "]("+p.target(string(link.Destination))+")")
}

// GitLab reads an image's size from braces that follow it.
var imageSize = pattern(`^\{[^{}\n]*\}`)

func (p *page) cutImage(hidden *cuts, image *ast.Image) {
	end := p.linkTails[image].end
	hidden.replace(image.Pos(), end, "![]("+p.target(string(image.Destination))+")")
	if p.forge == GitLab {
		hidden.drop(end, end+len(imageSize().FindString(p.source[end:])))
	}
}

// target returns what stays of a link's or an image's target.
func (p *page) target(address string) string {
	if p.home != nil {
		return p.home.target(address)
	}
	return plainURL(address)
}

var urlForm = pattern(`^(?:https?://[\w.-]+(?::\d+)?(?:[/?#]|$)|mailto:|\.{0,2}/\w)[\pL\pN_\-./?#&=%+~:@!$,;()*]*$`)

// plainURL returns a target that a reader would take in at a glance, and nothing for any other.
func plainURL(target string) string {
	const longest, mostSpaces = 300, 2
	spaces := strings.Count(target, "%20") + strings.Count(target, "+")
	if len(target) > longest || spaces > mostSpaces || !urlForm().MatchString(target) {
		return ""
	}
	return target
}
