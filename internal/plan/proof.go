package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"tatara/internal/markdown"
)

// Limits that keep a proof short enough to read in an issue.
const (
	maxProofFiles = 5
	maxProofChars = 20_000
	maxExpect     = 200
	// Of a proof's output, this many bytes are shown before what it expects, and twice as many after.
	shownBefore = 700
)

// Proof is a check that fails because of the fault that a proposal describes.
type Proof struct {
	Files   []ProofFile `json:"files,omitempty"`
	Command string      `json:"command"`
	// Expect is a text that the command prints while the fault is there.
	Expect string `json:"expect"`
}

// ProofFile is a file that is written into the checkout before a check runs.
type ProofFile struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Observation is how a proof ended when tatara itself ran it.
type Observation struct {
	Exit   int    `json:"exit"`
	Output string `json:"output"`
}

// Observe keeps the part of a proof's output that a reader needs: that around what it expects, or else the end.
func (p Proof) Observe(exit int, output string) Observation {
	output = strings.ReplaceAll(strings.Trim(markdown.Lines(output), "\n"), ownComment, "<!-- ")
	at := strings.Index(output, p.Expect)
	if at < 0 {
		at = max(0, len(output)-2*shownBefore)
	}
	start := max(0, at-shownBefore)
	end := min(len(output), at+len(p.Expect)+2*shownBefore)
	shown := strings.ToValidUTF8(output[start:end], "")
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(output) {
		shown += "…"
	}
	return Observation{Exit: exit, Output: shown}
}

// Shows reports whether an observation is the failure that the proof expects.
func (p Proof) Shows(seen Observation) bool {
	return seen.Exit != 0 && strings.Contains(seen.Output, p.Expect)
}

// Tidy drops the differences that an issue can't hold, so that what runs is what a reader sees.
func (p Proof) Tidy() Proof {
	tidy := Proof{Command: strings.TrimSpace(p.Command), Expect: strings.TrimSpace(p.Expect)}
	for _, file := range p.Files {
		content := strings.TrimRight(file.Content, "\n") + "\n"
		tidy.Files = append(tidy.Files, ProofFile{Path: strings.TrimPrefix(strings.TrimSpace(file.Path), "./"), Content: content})
	}
	return tidy
}

func (p Proof) equal(other Proof) bool {
	return p.Command == other.Command && p.Expect == other.Expect && slices.Equal(p.Files, other.Files)
}

// ownComment starts each of tatara's hidden lines.
const ownComment = "<!-- tatara:"

const maxProofPath = 200

var proofPath = regexp.MustCompile(`^[\w./@+\[\]-]+$`)

// CheckProof refuses a proof that is unfit for an issue, before anything is run.
func (d *Draft) CheckProof(p Proof) error {
	if err := d.checkText(field{"the proof's command", p.Command, maxProofChars}, field{"the proof's expect", p.Expect, maxExpect}); err != nil {
		return err
	}
	if strings.Contains(p.Expect, "\n") {
		return errors.New("the proof's expect must be one line")
	}
	if len(p.Files) > maxProofFiles {
		return fmt.Errorf("the proof has %d files, and the limit is %d", len(p.Files), maxProofFiles)
	}
	whole := p.Command + "\n" + p.Expect
	for _, file := range p.Files {
		if len(file.Path) > maxProofPath || !proofPath.MatchString(file.Path) || !fs.ValidPath(file.Path) {
			return fmt.Errorf("the proof's path %q must be a plain one from the repository's root, such as upload/proof_test.go", markdown.Truncate(file.Path, 100))
		}
		whole += "\n" + file.Path + "\n" + file.Content
	}
	if err := d.checkText(field{"the proof", whole, maxProofChars}); err != nil {
		return err
	}
	if back, ok := readProof(renderProof(p, Observation{})); !ok || !back.equal(p) || strings.Contains(whole, ownComment) {
		return errors.New("the proof would not read the same in an issue: write carriage returns, control characters and invisible ones as escapes")
	}
	return nil
}

// checkObserved accepts a proof only if it failed and printed what it expects.
func (d *Draft) checkObserved(a admittedProposal) error {
	switch {
	case a.Proof == nil:
		return nil
	case a.Observed == nil:
		return errors.New("the proof was not run, since this run may not execute the project's code: leave proof out")
	}
	if err := d.CheckProof(*a.Proof); err != nil {
		return err
	}
	output := a.Observed.Output
	switch {
	case d.holdsSecret(output) || strings.Contains(output, ownComment):
		return fmt.Errorf("the proof's output holds %w: have it print less", errSecret)
	case a.Observed.Exit == 0:
		return fmt.Errorf("the proof passes, so it shows no fault: it must exit with a status other than 0 on today's code. It printed:\n%s", output)
	case !a.Proof.Shows(*a.Observed):
		return fmt.Errorf("the proof fails, but doesn't print %q, so it may fail for another cause. It printed:\n%s", a.Proof.Expect, output)
	}
	return nil
}
