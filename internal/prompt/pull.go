package prompt

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tatara/internal/forge"
	"tatara/internal/survey"
)

const (
	// hunkLines is how much of a hunk's end is shown. That is where the commented line is.
	hunkLines = 12
	hunkBytes = 2_000
	pathChars = 400
)

// Pull is the result of read_issue for a PR or MR. withheld counts the remarks that are not passed on.
func Pull(pull survey.Pull, withheld int, filter Filter) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s%s [%s] %s\n", openData, pull.Ref(), pullState(pull), short(pull.Title, titleChars))
	fmt.Fprintf(&b, "by %s; into %s; CI: %s", author(pull.Author), short(pull.Base, titleChars), pull.CI)
	if len(pull.Failed) > 0 {
		fmt.Fprintf(&b, " (%s)", short(strings.Join(pull.Failed, ", "), errorChars))
	}
	fmt.Fprintf(&b, "\n%s\n", quote(filter(pull.Body), bodyBytes))
	if len(pull.Remarks) > 0 {
		b.WriteString(Remarks(pull.Remarks, nil, filter) + "\n")
	}
	if withheld > 0 {
		fmt.Fprintf(&b, "(%d remarks that are not from maintainers left out)\n", withheld)
	}
	return b.String() + closeData
}

func pullState(pull survey.Pull) string {
	words := []string{string(pull.State) + " PR"}
	if pull.Draft {
		words = append(words, "draft")
	}
	if pull.Conflicts {
		words = append(words, "conflicts")
	}
	return strings.Join(words, ", ")
}

// shownRemark is a remark as the agent reads it.
type shownRemark struct {
	thread, text string
	isNew, fits  bool
}

// Remarks shows remarks, given oldest first, grouped by thread. Those that isNew picks start with NEW; it may be nil.
// Where there is no room for all, it keeps the new ones and then the latest. The caller encloses the result as forge data.
func Remarks(remarks []forge.Remark, isNew func(forge.Remark) bool, filter Filter) string {
	shown := make([]*shownRemark, len(remarks))
	headings := map[string]string{}
	var threads []string
	for i, remark := range remarks {
		fresh := isNew != nil && isNew(remark)
		shown[i] = &shownRemark{thread: remark.Thread, text: remarkText(remark, fresh, filter), isNew: fresh}
		if headings[remark.Thread] == "" {
			headings[remark.Thread] = heading(remark)
			threads = append(threads, remark.Thread)
		}
	}
	leftOut := fitRemarks(shown, headings)
	texts := map[string][]string{}
	for _, remark := range shown {
		if remark.fits {
			texts[remark.thread] = append(texts[remark.thread], remark.text)
		}
	}
	var lines []string
	if leftOut > 0 {
		lines = append(lines, fmt.Sprintf("(%d earlier remarks left out)", leftOut))
	}
	for _, thread := range threads {
		if len(texts[thread]) > 0 {
			lines = append(lines, headings[thread])
			lines = append(lines, texts[thread]...)
		}
	}
	return strings.Join(lines, "\n")
}

// fitRemarks marks the remarks that there is room for, and counts the others.
func fitRemarks(shown []*shownRemark, headings map[string]string) (leftOut int) {
	var fresh, old []*shownRemark
	for _, remark := range slices.Backward(shown) {
		if remark.isNew {
			fresh = append(fresh, remark)
		} else {
			old = append(old, remark)
		}
	}
	size := 0
	headed := map[string]bool{}
	for kept, remark := range slices.Concat(fresh, old) {
		size += len(remark.text) + 1
		if !headed[remark.thread] {
			headed[remark.thread] = true
			size += len(headings[remark.thread]) + 1
		}
		if size > threadBytes {
			return len(shown) - kept
		}
		remark.fits = true
	}
	return 0
}

func heading(first forge.Remark) string {
	if first.Thread == "" {
		return "CONVERSATION:"
	}
	text := "THREAD " + short(first.Thread, titleChars)
	if first.Resolved {
		text += " (resolved)"
	}
	if first.Path != "" {
		text += " on " + short(first.Path, pathChars)
	}
	if first.Line > 0 {
		text += fmt.Sprintf(", line %d", first.Line)
	}
	if first.Hunk == "" {
		return text + ":"
	}
	lines := strings.Split(strings.TrimRight(first.Hunk, "\n"), "\n")
	lines = lines[max(len(lines)-hunkLines, 0):]
	return text + ", at the end of this diff:\n" + quote(strings.Join(lines, "\n"), hunkBytes)
}

func remarkText(remark forge.Remark, isNew bool, filter Filter) string {
	text := author(remark.Author) + ", " + remark.CreatedAt.UTC().Format(time.DateOnly)
	if isNew {
		text = "NEW " + text
	}
	if remark.Verdict != forge.NoVerdict {
		text += ", " + string(remark.Verdict)
	}
	if remark.Body == "" {
		return text + "."
	}
	return text + ":\n" + quote(filter(remark.Body), threadBytes/4)
}
