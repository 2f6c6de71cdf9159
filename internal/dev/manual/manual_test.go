// Package manual tests that the README and the pages under docs/ agree with each other and with the source.
package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

var project = os.DirFS("../../..")

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := fs.ReadFile(project, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func pageNames() []string {
	names, _ := fs.Glob(project, "docs/*.md") // only a malformed pattern fails
	return append(names, "README.md", "CHANGELOG.md")
}

type page struct {
	source []byte
	root   ast.Node
}

func parse(t *testing.T, name string) page {
	source := []byte(read(t, name))
	return page{source, goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))}
}

// nodes returns the nodes of one type below a root, in the page's order.
func nodes[T ast.Node](root ast.Node) []T {
	var found []T
	for child := root.FirstChild(); child != nil; child = child.NextSibling() {
		if node, ok := child.(T); ok {
			found = append(found, node)
		}
		found = append(found, nodes[T](child)...)
	}
	return found
}

func (p page) words(node ast.Node) string {
	var words strings.Builder
	for _, part := range nodes[*ast.Text](node) {
		words.Write(part.Value(p.source))
	}
	return words.String()
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// anchors returns the names that both forges give to the page's headings.
func (p page) anchors() []string {
	var anchors []string
	for _, heading := range nodes[*ast.Heading](p.root) {
		kept := notInAnchor.ReplaceAllString(strings.ToLower(p.words(heading)), "")
		anchors = append(anchors, strings.ReplaceAll(kept, " ", "-"))
	}
	return anchors
}

// destinations returns where the page's links and pictures lead, apart from other sites.
func (p page) destinations() []string {
	var destinations []string
	for _, link := range nodes[*ast.Link](p.root) {
		destinations = append(destinations, string(link.Destination))
	}
	for _, picture := range nodes[*ast.Image](p.root) {
		destinations = append(destinations, string(picture.Destination))
	}
	return slices.DeleteFunc(destinations, func(destination string) bool { return strings.Contains(destination, "://") })
}

func TestLinksResolve(t *testing.T) {
	for _, name := range pageNames() {
		for _, destination := range parse(t, name).destinations() {
			file, anchor, _ := strings.Cut(destination, "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := fs.Stat(project, target); err != nil {
				t.Errorf("%s links to %s, which doesn't exist", name, destination)
			} else if anchor != "" && !slices.Contains(parse(t, target).anchors(), anchor) {
				t.Errorf("%s links to %s, and that page has no such heading", name, destination)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	listed := parse(t, "README.md").destinations()
	for _, name := range pageNames() {
		if path.Dir(name) == "docs" && !slices.Contains(listed, name) {
			t.Errorf("README.md has no link to %s", name)
		}
	}
}

func TestPagesThatTheProgramNamesExist(t *testing.T) {
	named := regexp.MustCompile(`(?:"([^"\n]+)" in )?tatara's ((?:docs/)?[\w-]+\.md)`).FindAllStringSubmatch(shippedText(t), -1)
	if len(named) == 0 {
		t.Fatal("the source names no page")
	}
	for _, match := range named {
		heading := match[1]
		content := read(t, match[2])
		if heading != "" && !strings.Contains(content, "# "+heading+"\n") {
			t.Errorf("the program says %s, and that page has no such heading", match[0])
		}
	}
}

// quotedMessages returns the code spans in the first column of each table whose heading is "Message".
func (p page) quotedMessages() []string {
	var messages []string
	for _, table := range nodes[*east.Table](p.root) {
		if p.words(table.FirstChild().FirstChild()) != "Message" {
			continue
		}
		for _, row := range nodes[*east.TableRow](table) {
			for _, span := range nodes[*ast.CodeSpan](row.FirstChild()) {
				messages = append(messages, p.words(span))
			}
		}
	}
	return messages
}

func TestQuotedMessagesAreInTheSource(t *testing.T) {
	messages := parse(t, "docs/troubleshooting.md").quotedMessages()
	if len(messages) == 0 {
		t.Fatal("docs/troubleshooting.md quotes no message")
	}
	shipped := shippedText(t)
	for _, message := range messages {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(message), " … ", ".+")
		if !regexp.MustCompile(pattern).MatchString(shipped) {
			t.Errorf("docs/troubleshooting.md quotes %q, which the program no longer says", message)
		}
	}
}
