package markdown

import "strings"

// definition is the one form of link definition that stays. The others can hide text, start a
// footnote, or turn a ticked "[x]" into a link.
var definition = pattern(`^ {0,3}\[(?:[\w.-][\w .-]*[\w.-]|[0-9A-WYZa-wyz])\]: +<?https?://`)

// A passage is a run of lines up to a blank one. No inline syntax reaches beyond it.
type passage struct {
	span
	// split is set when a forge may cut the passage at pipes or line ends, as it does a table.
	split bool
}

// passages divides the text, and notes on the way what makes it irregular.
func (l *layout) passages() []passage {
	var all []passage
	open, splitLead := false, ""
	for _, line := range l.lines {
		text := l.slice(line)
		if isBlank(text) {
			open = false
			continue
		}
		if !open {
			all, open = append(all, passage{span: line}), true
		}
		p := &all[len(all)-1]
		p.end = line.end
		if l.roles[line.end-1] == blockCode {
			continue
		}
		lead := leadOf(text)
		// Lists may start after a table row where they can't after a paragraph; parsers disagree
		// on tabs and on empty items; and a forge may trim the first line's indentation.
		if p.split && lead != splitLead || strings.Contains(lead, "\t") ||
			lead == text && strings.Trim(text, " >") != "" && strings.Count(text, "*")+strings.Count(text, "-") < 3 ||
			len(all) == 1 && p.start == line.start && text[0] == ' ' {
			l.irregular = true
		}
		if isDelimiterRow(text) || strings.HasPrefix(text[len(lead):], "[!") || definition().MatchString(text) {
			p.split, splitLead = true, lead
		}
	}
	return all
}

func isDelimiterRow(line string) bool {
	return strings.Trim(line, " \t>|:-") == "" && strings.Contains(line, "-") && strings.ContainsAny(line, "|:")
}

// doubtBlocks marks the code blocks that are code only if the forge nests blocks as goldmark does.
func (l *layout) doubtBlocks() {
	for _, f := range l.fences {
		first, last := l.linesOf(f)
		indent := f.start - l.lines[first].start
		if certain := indent < 4 && runOf(' ', l.line(first)) == indent; l.irregular && !certain {
			l.assign(span{l.lines[first].end, l.lines[max(first, last-1)].end}, doubtfulCode)
		}
	}
	for _, block := range l.indented {
		// Trimming the text, as forges do, would turn a block at its very start into prose.
		if l.irregular || strings.TrimLeft(l.text[:block.start], " \t\n") == "" ||
			strings.Trim(l.line(l.lineAt(block.start)-1), " \t>") != "" {
			l.assign(block, doubtfulCode)
		}
	}
}
