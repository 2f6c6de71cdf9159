package similar

import (
	"slices"
	"strings"
)

// ownLines returns the lines of a body that its form doesn't mark as template text. It leaves out
// headings, checklists and labels, unless a checklist is all that the body has.
func ownLines(body string) []string {
	var own, items []string
	for line := range strings.Lines(body) {
		switch line = strings.TrimSpace(line); {
		case line == "", isHeading(line), line == "_No response_":
		case isChecklistItem(line):
			items = append(items, line[len("- [ ]"):])
		default:
			own = append(own, line)
		}
	}
	if own == nil {
		return items
	}
	return own
}

func isHeading(line string) bool {
	const longest = 80
	rest := strings.TrimLeft(line, "#")
	isBold := strings.HasPrefix(line, "**") && strings.HasSuffix(strings.TrimSuffix(line, ":"), "**")
	return len(line) <= longest && (isBold || rest != line && strings.HasPrefix(rest, " "))
}

func isChecklistItem(line string) bool {
	return len(line) >= len("- [ ]") && strings.ContainsRune("-*+", rune(line[0])) && line[1:3] == " [" && line[4] == ']'
}

// A template is the set of lines, by hash, that issues with several different titles share.
type template map[uint64]bool

// findTemplate counts titles and not issues, since one issue may be filed in many repositories.
func findTemplate(profiles []profile) template {
	found := template{}
	firstTitles := map[uint64][2]uint32{}
	for _, p := range profiles {
		title := uint32(hashOf(p.title)) | 1
		for _, line := range p.body {
			hash := hashOf(line)
			switch seen := firstTitles[hash]; {
			case seen[0] == title, seen[1] == title:
			case seen[1] == 0:
				firstTitles[hash] = [2]uint32{title, seen[0]}
			default:
				found[hash] = true
			}
		}
	}
	return found
}

// strip returns a body without the template's lines.
func (t template) strip(body [][]term) [][]term {
	return slices.DeleteFunc(body, func(line []term) bool { return t[hashOf(line)] })
}
