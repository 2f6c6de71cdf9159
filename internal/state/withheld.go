package state

import (
	"os"
	"time"
)

const withheldExt = ".withheld-1"

// Withheld notes that a plan waits for the right to file a finding privately. It outlasts a plan that
// could not be kept or decrypted, and is stored in the clear: it tells only what the run's log has told.
type Withheld struct {
	// Made is the plan's time.
	Made time.Time `json:"made"`
	// Tokens has a digest of the token's account and of what it lacked, by a digest of each repository's address.
	Tokens map[string]string `json:"tokens"`
}

// Withheld returns the activity's notes.
func (s *Store) Withheld() []Withheld {
	var notes []Withheld
	for _, path := range s.list(s.projectName(), withheldExt) {
		notes = append(notes, load[Withheld](path))
	}
	return notes
}

// SetWithheld keeps a note, in place of any earlier one for its plan.
func (s *Store) SetWithheld(note Withheld) error {
	return save(s, s.stampedPath("", note.Made, withheldExt), note, false)
}

// DropWithheld forgets the note for the plan of some time.
func (s *Store) DropWithheld(made time.Time) { _ = os.Remove(s.stampedPath("", made, withheldExt)) }
