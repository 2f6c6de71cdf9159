package prompt

import (
	"slices"
	"time"

	"tatara/internal/learn"
	"tatara/internal/survey"
)

// Lens is one more question that a brainstorm asks of its target. It changes daily.
type Lens struct{ Name, Question string }

var security = Lens{"security", "where does outside input gain trust, and what holds more privilege than it needs?"}

var lenses = []Lens{
	{"failure modes", "what happens on a timeout, a retry, a half-finished write or bad input?"},
	{"simplification", "is the same logic written twice, and do the copies disagree?"},
	{"operability", "which failure would nobody notice, or be unable to trace or undo?"},
	{"tests", "which behaviour that matters has no test, and is it right?"},
	security,
	{"users' needs", "what do people keep asking for or working around?"},
	{"dependencies", "what does the code assume of a library or a service that is not so?"},
}

// LensOn returns a day's lens. The lenses take turns, and one whose proposals the maintainers decline
// loses some of its turns to the others. Security is left out unless a weakness could be filed privately.
func LensOn(now time.Time, verdicts learn.Verdicts, canKeepSecrets func() bool) Lens {
	day := survey.Day(now)
	pick := func(among []Lens, turn int) Lens {
		var weights []float64
		for _, lens := range among {
			weights = append(weights, verdicts.On(lens.Name).Weight(now))
		}
		return among[learn.Pick(weights, turn, day)]
	}
	lens := pick(lenses, survey.Turn(day, len(lenses)))
	if lens == security && !canKeepSecrets() {
		return pick(slices.DeleteFunc(slices.Clone(lenses), func(l Lens) bool { return l == security }), 0)
	}
	return lens
}
