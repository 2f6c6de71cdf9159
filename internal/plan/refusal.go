package plan

import (
	"errors"
	"fmt"

	"tatara/internal/fault"
	"tatara/internal/forge"
)

// Overtaken refuses an action that is sound, but that the forge's state leaves no room for.
// Between planning and writing that is nobody's fault, so it doesn't fail a run.
type Overtaken struct{ error }

func overtaken(format string, args ...any) error { return Overtaken{fmt.Errorf(format, args...)} }

// CheckMaxOpen puts off the change for an approval while too many of tatara's are open.
func CheckMaxOpen(open, maxOpen int) error {
	if open < maxOpen {
		return nil
	}
	return fault.Passing.Mark(overtaken("tatara's open PRs number %d, and pullRequests.maxOpen is %d. Merge or close one, or raise that setting", open, maxOpen))
}

// Written refuses an action that is on the forge already.
type Written struct{ URL string }

func (w Written) Error() string { return "this is already on the forge, at " + w.URL }

// Unchecked refuses an action because something that a rule needs could not be read.
type Unchecked struct{ error }

func (u Unchecked) Unwrap() error { return u.error }

// Class is passing, since a later try may read it, unless the thing is gone.
func (u Unchecked) Class() fault.Class {
	if errors.Is(u.error, forge.ErrNotFound) {
		return fault.Final
	}
	return fault.Passing
}

// Stalled refuses an approved issue until a person has done something, which needs no new approval.
type Stalled struct {
	// Cause is one word for the kind of obstacle.
	Cause string
	Err   error
}

// The causes of a stall that the issue alone shows.
const (
	CauseEdited = "edited"
	CauseTicks  = "ticks"
)

func (s Stalled) Error() string { return s.Err.Error() }
func (s Stalled) Unwrap() error { return s.Err }

// Class is final, since only a person can lift it.
func (Stalled) Class() fault.Class { return fault.Final }

// Outside refuses an action that is aimed at no repository of the project.
type Outside struct{ error }

// Faulty reports whether a refusal is for a fault in the action itself, and not for the forge's state.
func Faulty(refusal error) bool {
	return refusal != nil && !errors.As(refusal, &Written{}) && !errors.As(refusal, &Overtaken{}) && !errors.As(refusal, &Unchecked{})
}

// PutOff reports whether a refusal may be gone at a later try. Every other refusal is final.
func PutOff(refusal error) bool { return fault.Of(refusal) == fault.Passing }

// lookupError turns a failed read of ref into a refusal.
func lookupError(ref string, err error) error {
	if errors.Is(err, forge.ErrNotFound) {
		return fmt.Errorf("%s does not exist", ref)
	}
	return Unchecked{fmt.Errorf("%s could not be read: %w", ref, err)}
}
