package plan

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"tatara/internal/markdown"
)

// The lower of the two forges' limits, so that a text fits on either.
const (
	maxTitle = 255
	maxBody  = 65536
	maxLine  = 500 // a question, an option's name or its tradeoff
	maxNote  = 4000
)

var errSecret = errors.New("a secret or something in the form of an access token")

// field is a text of the agent's that would be posted.
type field struct {
	name, text string
	limit      int
}

// checkText refuses a field that is blank, too long, or holds a secret. Its errors never quote the text.
func (d *Draft) checkText(fields ...field) error {
	for _, f := range fields {
		if err := checkLength(f); err != nil {
			return err
		}
		cleaned := markdown.Lines(f.text)
		if strings.TrimSpace(cleaned) == "" {
			return fmt.Errorf("%s is blank", f.name)
		}
		// Cleaning drops invisible characters, and so can join the halves of a secret.
		if d.holdsSecret(f.text) || d.holdsSecret(cleaned) {
			return fmt.Errorf("%s holds %w: take it out, and say where it is and not what it is", f.name, errSecret)
		}
	}
	return nil
}

func (d *Draft) holdsSecret(text string) bool { return len(d.rules.Secrets.Find(text)) > 0 }

func checkLength(f field) error {
	if n := utf8.RuneCountInString(f.text); n > f.limit {
		return fmt.Errorf("%s has %d characters, and the limit is %d: shorten it", f.name, n, f.limit)
	}
	return nil
}

// checkRendered holds a whole write against the forges' limits, since making text inert can lengthen it.
func checkRendered(w Write) error {
	if err := checkLength(field{"the title, as posted,", w.Title, maxTitle}); err != nil {
		return err
	}
	return checkLength(field{"the body, with what tatara adds,", w.Body, maxBody})
}
