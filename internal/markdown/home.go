package markdown

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Home is the repository on whose page a body stands.
type Home struct {
	Forge Forge
	URL   string
	// Paths are its files, in sorted order.
	Paths []string
}

// Shown is Visible for an agent that edits code, which must get no word that the page doesn't print.
// So a link keeps of its target only the number of one of the repository's issues, or the path of one
// of its files. A diagram is left out, and so is what a forge cuts from an address that it shortens.
func (h Home) Shown(body string) string { return visible(body, maxVisible, &h, h.Forge) }

const lineAnchor = `#L\d{1,7}(?:-L?\d{1,7})?`

var (
	issueTarget = pattern(`^(?:-/)?(issues|work_items|pull|merge_requests)/(\d{1,9})\b`)
	fileTarget  = pattern(`^(?:(?:-/)?(?:blob|tree)/[^/]+/)?([^?#]*)(?:\?[^#]*)?(` + lineAnchor + `)?`)
)

// target returns a link's target as "#12", "!12" or "docs/a.md#L3", or nothing.
func (h Home) target(address string) string {
	address = strings.TrimPrefix(address, h.URL+"/")
	if issue := issueTarget().FindStringSubmatch(address); issue != nil {
		if issue[1] == "merge_requests" {
			return "!" + issue[2]
		}
		return "#" + issue[2]
	}
	file := fileTarget().FindStringSubmatch(address)
	name, err := url.PathUnescape(file[1])
	name = strings.TrimPrefix(path.Clean(name), "/")
	if err != nil || !h.has(name) {
		return ""
	}
	return name + file[2]
}

// has reports whether a path is one of the repository's files or folders.
func (h Home) has(name string) bool {
	_, isFile := slices.BinarySearch(h.Paths, name)
	next, _ := slices.BinarySearch(h.Paths, name+"/")
	return isFile || next < len(h.Paths) && strings.HasPrefix(h.Paths[next], name+"/")
}

const (
	// A forge prints an address as "#12", as a label or as a box of code. It hides all that follows
	// the number in the first kind, and the query and the fragment in the second.
	numberedPage = `(?:issues|work_items|incident|pull|merge_requests|discussions|epics|milestones|iterations|snippets|` +
		`alert_management|feature_flags|vulnerabilities|commit)/[0-9a-f]+`
	namedPage  = `(?:blob|compare|labels|advisories|wikis|assets)/[^\s<>?#]+`
	addressEnd = `[^\s<>]*[^\s<>.,;:)]`
)

var (
	shortenedAddress = pattern(`(?i)(?:://|www\.)[^\s<>?#]*?/(?:` + numberedPage + `([/?#]` + addressEnd + `)|` + namedPage + `([?#]` + addressEnd + `))`)
	citedLines       = pattern(lineAnchor)
)

// cutAddresses takes out of a block what a forge hides of the addresses that it shortens.
func (p *page) cutAddresses(hidden *cuts, block ast.Node) {
	offset := extent(block).start
	prose := []byte(p.withoutCode(block))
	walk(block, func(node ast.Node) bool {
		if node.Kind() == ast.KindLink || node.Kind() == ast.KindImage {
			tail := p.linkTails[node]
			copy(prose[tail.start-len("]")-offset:], strings.Repeat(" ", tail.end-tail.start+len("]")))
		}
		return true
	})
	for _, match := range shortenedAddress().FindAllSubmatchIndex(prose, -1) {
		tail := eitherGroup(match)
		hidden.replace(offset+tail.start, offset+tail.end, string(citedLines().Find(prose[tail.start:tail.end])))
	}
}
