package rehearsal

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"tatara/internal/marker"
	"tatara/internal/report"
)

// findings are the differences that one step found. They quote only what the rehearsal
// itself wrote, since people and apps can add to a text and the report is meant to be shared.
type findings []report.Difference

func (f *findings) add(what, expected, got string) {
	*f = append(*f, report.Difference{What: what, Expected: expected, Got: got})
}

func (f *findings) noError(what string, err error) {
	if err != nil {
		f.add(what, "no error", err.Error())
	}
}

// equal is for numbers, states and ids, and not for text that others may have written.
func equal[T comparable](f *findings, what string, expected, got T) {
	if expected != got {
		f.add(what, fmt.Sprint(expected), fmt.Sprint(got))
	}
}

// present passes on whether a thing is there.
func (f *findings) present(what string, there bool) bool {
	if !there {
		f.add(what, "present", "missing")
	}
	return there
}

func (f *findings) label(labels []string, name string) bool {
	return f.present("the label "+name, marker.HasLabel(labels, name))
}

// text names the first character that differs. A forge may trim the ends.
func (f *findings) text(what, written, read string) {
	expected := []rune(strings.TrimSpace(written))
	got := []rune(strings.TrimSpace(read))
	if slices.Equal(expected, got) {
		return
	}
	at := 0
	for at < min(len(expected), len(got)) && expected[at] == got[at] {
		at++
	}
	const context = 24
	f.add(fmt.Sprintf("%s, after %+q", what, string(expected[max(0, at-context):at])), characterAt(expected, at), characterAt(got, at))
}

func characterAt(text []rune, at int) string {
	if at == len(text) {
		return fmt.Sprintf("the end, at %d characters", len(text))
	}
	return fmt.Sprintf("%+q, in %d characters", text[at], len(text))
}

// checkPost checks all that the runs rely on in a text of the bot's.
func (r *rehearsal) checkPost(f *findings, written, author, body string) {
	r.checkActor(f, "the author", author)
	expected, _ := marker.Leading(written)
	got, _ := marker.Leading(body)
	f.present("the marker on the first line", got.String() == expected.String())
	f.present("the hidden line of seen events", slices.Equal(marker.Seen(written), marker.Seen(body)))
	f.text("the text", written, body)
}

func (r *rehearsal) checkActor(f *findings, what, login string) {
	const expected = "the token's account"
	bare := func(login string) string { return strings.ToLower(strings.TrimSuffix(login, "[bot]")) }
	switch {
	case r.account.Bot.Is(login):
	case login == "":
		f.add(what, expected, "no account")
	case bare(login) == bare(r.account.Login):
		f.add(what, expected, "its login, but spelled differently as to the suffix [bot]")
	default:
		f.add(what, expected, "another account")
	}
}

// anonymiser returns what takes the names of the host, the repository and the account out of a message.
func (r *rehearsal) anonymiser() func(string) string {
	type alias struct{ name, placeholder string }
	path := r.repo.Path
	aliases := []alias{{path, "OWNER/REPO"}, {url.PathEscape(path), "OWNER/REPO"}, {r.account.Host.URL, "FORGE"}}
	if root, err := url.Parse(r.account.Host.URL); err == nil {
		aliases = append(aliases, alias{root.Hostname(), "HOST"})
	}
	aliases = append(aliases, alias{strings.TrimSuffix(r.account.Login, "[bot]"), "BOT"})
	return func(text string) string {
		for _, a := range aliases {
			// The login tatara gives nothing away, and also starts the names of labels and markers.
			if !strings.EqualFold(a.name, "tatara") {
				text = regexp.MustCompile(`(?i)\b`+regexp.QuoteMeta(a.name)+`\b`).ReplaceAllLiteralString(text, a.placeholder)
			}
		}
		return text
	}
}
