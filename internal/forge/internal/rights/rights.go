// Package rights holds what a token can lack on either forge, and the advice for each lack.
// An adapter only finds out which of them apply.
package rights

import (
	"strings"

	"tatara/internal/forge"
)

// set is some of the things that tatara does in a repository.
type set uint8

const (
	fileIssues set = 1 << iota
	label
	push
	filePrivately

	inPublic   = fileIssues | label | push
	everything = inPublic | filePrivately
)

// Lack is something that takes rights from a token, or leaves them in doubt.
type Lack struct {
	denies, doubts set
	advice         string
}

// Advice says how to remedy the lack.
func (l Lack) Advice() string { return l.advice }

// Lacks are those of one token in one repository, in the order in which to remedy them.
type Lacks []Lack

// Add records a lack if it applies.
func (l *Lacks) Add(applies bool, lack Lack) {
	if applies {
		*l = append(*l, lack)
	}
}

// Rights returns what the lacks leave.
func (l Lacks) Rights() forge.Rights {
	rights := forge.Rights{
		FileIssues: l.right(fileIssues), Label: l.right(label), Push: l.right(push), Advice: l.advice(inPublic),
		FilePrivately: l.right(filePrivately), PrivateAdvice: l.advice(filePrivately),
	}
	for _, lack := range l {
		if rights.PrivateAdvice == "" && lack.doubts&filePrivately != 0 {
			rights.PrivateAdvice = lack.advice
		}
	}
	return rights
}

func (l Lacks) right(wanted set) forge.Right {
	right := forge.Allowed
	for _, lack := range l {
		if lack.denies&wanted != 0 {
			return forge.Denied
		}
		if lack.doubts&wanted != 0 {
			right = forge.Untold
		}
	}
	return right
}

// advice leaves out a lack that denies nothing beyond what those before it do.
func (l Lacks) advice(wanted set) string {
	var steps []string
	for _, lack := range l {
		if lack.denies&wanted != 0 {
			steps = append(steps, lack.advice)
			wanted &^= lack.denies
		}
	}
	return strings.Join(steps, "; ")
}
