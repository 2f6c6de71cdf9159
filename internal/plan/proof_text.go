package plan

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"tatara/internal/markdown"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

const (
	proofHeading = "\n## Proof\n"
	proofEnd     = "</details>\n"
	stillFails   = "**still fails**"
	noProof      = proofHeading + "\nNothing was run: this proposal rests on reading the code.\n"
)

var plainWord = regexp.MustCompile(`^\w+$`)

// renderProof writes the section that readProof reads back: four kinds of fenced block, in a fixed order.
func renderProof(p Proof, seen Observation) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%s\n\n%s\n\n", proofHeading, marker.ProofLead, markdown.Fence("sh", p.Command))
	fmt.Fprintf(&b, "It failed, with exit status %d:\n\n%s\n\n", seen.Exit, markdown.Fence("text", seen.Output))
	fmt.Fprintf(&b, "<details><summary>What it takes to run it</summary>\n\nWhile the fault is there, it prints:\n\n%s\n\n", markdown.Fence("text", p.Expect))
	for _, file := range p.Files {
		language := plainWord.FindString(strings.TrimPrefix(path.Ext(file.Path), "."))
		fmt.Fprintf(&b, "It needs the file `%s`:\n\n%s\n\n", file.Path, markdown.Fence(language, file.Content))
	}
	return b.String() + proofEnd
}

var proofFileLine = regexp.MustCompile("(?m)^It needs the file `(.+)`:\r?$")

func readProof(appendix string) (Proof, bool) {
	const commandBlock, expectBlock, firstFileBlock = 0, 2, 3
	_, section, _ := strings.Cut(strings.ReplaceAll(appendix, "\r\n", "\n"), proofHeading)
	section = section[:max(0, strings.LastIndex(section, proofEnd))]
	blocks := markdown.Fences(section)
	paths := proofFileLine.FindAllStringSubmatch(section, -1)
	files := len(blocks) - firstFileBlock
	if strings.HasPrefix(proofHeading+section, noProof) || files < 0 || len(paths) < files {
		return Proof{}, false
	}
	paths = paths[len(paths)-files:] // any before them are lines of the output
	content := func(block int) string { return blocks[block].Content }
	p := Proof{Command: content(commandBlock), Expect: content(expectBlock)}
	for i, match := range paths {
		p.Files = append(p.Files, ProofFile{Path: match[1], Content: content(firstFileBlock + i)})
	}
	return p.Tidy(), true
}

// ProofOf reads a proposal's proof. It has none unless tatara wrote the issue and only people with write access edited it.
func ProofOf(a survey.Assignment) (Proof, bool) {
	if a.Marker().Kind != marker.Proposal {
		return Proof{}, false
	}
	for _, edit := range a.History.Edits {
		if !isTrusted(a, edit.Actor) {
			return Proof{}, false
		}
	}
	_, appendix := marker.Split(a.Body)
	return readProof(appendix)
}

// Retest is an issue's proof, run before and after the change for it.
type Retest struct {
	// NotRun says why there are no results.
	NotRun string `json:"notRun,omitempty"`
	// Before and After are the results. Showed is set when Before is the failure that the proof expects.
	Before Observation `json:"before"`
	After  Observation `json:"after"`
	Showed bool        `json:"showed"`
}

// StillFails reports whether the change leaves the proof failing.
func (r *Retest) StillFails() bool { return r != nil && r.NotRun == "" && r.After.Exit != 0 }

func renderRetest(r Retest) string {
	if r.NotRun != "" {
		return "## Proof\n\nThe issue's proof was not run: " + markdown.InertLine(r.NotRun) + ".\n\n"
	}
	before := "failed as the issue says"
	switch {
	case r.Before.Exit == 0:
		before = "passed already, so it says nothing about this change"
	case !r.Showed:
		before = "failed, but not as the issue says"
	}
	after := "passes"
	if r.StillFails() {
		after = stillFails
	}
	var b strings.Builder
	fmt.Fprintf(&b, "## Proof\n\ntatara ran the issue's proof.\n\n- Before the change it %s (exit status %d).\n- After the change it %s (exit status %d).\n\n",
		before, r.Before.Exit, after, r.After.Exit)
	fmt.Fprintf(&b, "<details><summary>Its output</summary>\n\nBefore:%s\n\nAfter:%s\n\n</details>\n\n",
		renderOutput(r.Before.Output), renderOutput(r.After.Output))
	return b.String()
}

func renderOutput(output string) string {
	if strings.TrimSpace(output) == "" {
		return " no output."
	}
	return "\n\n" + markdown.Fence("text", output)
}
