package markdown

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
)

// The oracle shares no code with the package. It renders Markdown in full, raw HTML included, and
// looks in the result and in the raw text for what a forge would act on.

var (
	fullMarkdown = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote),
		goldmark.WithRendererOptions(goldhtml.WithUnsafe()))

	liveMention = regexp.MustCompile(`(?:^|\W)@\w`)
	liveClosing = regexp.MustCompile(`(?i)\b(?:close[sd]?|closing|fix(?:es|ed|ing)?|resolve[sd]?|resolving|implement(?:s|ed|ing)?):? +` +
		`(?:issues? +)?(?:[\w./-]*#\d|GH-\d|https?://)`)
	liveQuickAction = regexp.MustCompile(`(?m)^/\w+(?: |$)`)
	liveMarker      = regexp.MustCompile(`(?m)^<!-- tatara:`)

	harmlessElements = strings.Fields(`html head body p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code a em strong del hr br
		table thead tbody tr th td input details summary kbd sub sup b i span div`)
)

func render(source string) string {
	var out strings.Builder
	if err := fullMarkdown.Convert([]byte(source), &out); err != nil {
		panic(err)
	}
	return out.String()
}

func tree(page string) *html.Node {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		panic(err)
	}
	return root
}

func within(node *html.Node, names ...string) bool {
	for parent := range node.Ancestors() {
		if slices.Contains(names, parent.Data) {
			return true
		}
	}
	return false
}

// textOf returns the text of a page, or only that inside the named elements.
func textOf(page string, inside ...string) string {
	var out strings.Builder
	for node := range tree(page).Descendants() {
		if node.Type == html.TextNode && (inside == nil || within(node, inside...)) {
			out.WriteString(node.Data)
		}
	}
	return out.String()
}

// reading is what a person sees of a Markdown text.
func reading(source string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(textOf(render(source)), "\u2060", "")), " ")
}

// pageOf is the HTML of a Markdown text, without joiners.
func pageOf(source string) string { return strings.ReplaceAll(render(source), "\u2060", "") }

func linksOf(source string) []string {
	var links []string
	for node := range tree(render(source)).Descendants() {
		if node.Type == html.ElementNode && node.Data == "a" {
			links = append(links, node.Attr[0].Val)
		}
	}
	return links
}

const (
	appendix     = "\n\n## Appendix\n\n- [x] **ticked** `@kept`\n\n---\n\nfooter\n"
	appendixText = "Appendix ticked @kept footer"
)

// effectOf says what a forge would do with a text that tatara has appended to, if anything.
func effectOf(text string, render func(string) string) error {
	if err := rawEffectOf(text); err != nil {
		return err
	}
	var prose strings.Builder
	var last *html.Node
	for node := range tree(render(text + appendix)).Descendants() {
		switch {
		case node.Type == html.CommentNode:
			return fmt.Errorf("HTML comment %q", node.Data)
		case node.Type == html.ElementNode && !slices.Contains(harmlessElements, node.Data):
			return fmt.Errorf("element <%s>", node.Data)
		case node.Type == html.ElementNode && node.Data == "h2":
			last = node
			prose.WriteByte(0)
		case node.Type == html.ElementNode && !slices.Contains([]string{"a", "em", "strong"}, node.Data):
			prose.WriteByte(0)
		case node.Type != html.TextNode || within(node, "code", "pre"):
		case !within(node, "a") && liveMention.MatchString(node.Data):
			return fmt.Errorf("mention in %q", node.Data)
		default:
			prose.WriteString(node.Data)
		}
	}
	if phrase := liveClosing.FindString(prose.String()); phrase != "" {
		return fmt.Errorf("rendered closing phrase %q", phrase)
	}
	return checkAppendix(last)
}

func checkAppendix(heading *html.Node) error {
	if heading == nil || heading.Parent.Data != "body" {
		return fmt.Errorf("the appendix was swallowed")
	}
	var page strings.Builder
	for node := heading; node != nil; node = node.NextSibling {
		if err := html.Render(&page, node); err != nil {
			return err
		}
	}
	got := page.String()
	if strings.Join(strings.Fields(textOf(got)), " ") != appendixText || !strings.Contains(got, "checked") {
		return fmt.Errorf("the appendix became %q", got)
	}
	return nil
}

// rawEffectOf covers what GitLab and tatara find without a parser, and characters that mislead a reader.
func rawEffectOf(text string) error {
	for _, live := range []*regexp.Regexp{liveClosing, liveQuickAction, liveMarker} {
		if found := live.FindString(text); found != "" {
			return fmt.Errorf("raw %q", found)
		}
	}
	return unprintableIn(text)
}

func unprintableIn(text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("invalid UTF-8")
	}
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && r != '\n' && r != '\t' || r>>8 == 0xE00 {
			return fmt.Errorf("character %U", r)
		}
	}
	return nil
}
