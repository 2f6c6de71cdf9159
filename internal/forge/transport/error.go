package transport

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/markdown"
)

// outcome is what a failure says about whether the forge acted.
type outcome int

const (
	refused outcome = iota // it didn't, and won't
	limited                // it didn't, and will later
	unsent                 // it never heard of the request
	lost                   // it may have
)

// Error is a request that failed for good.
type Error struct {
	// Status is 0 when no reply came.
	Status int
	// Message is one short line without the token.
	Message string

	kind    error
	outcome outcome
	heavy   bool
	wait    time.Duration
}

func (e *Error) Error() string {
	text := e.Message
	if e.Status != 0 {
		text = fmt.Sprintf("%s (HTTP %d)", cmp.Or(text, http.StatusText(e.Status)), e.Status)
	}
	if e.kind == nil || strings.Contains(strings.ToLower(text), e.kind.Error()) {
		return text
	}
	return e.kind.Error() + ": " + text
}

// Unwrap returns the forge package's error for this failure, if it has one.
func (e *Error) Unwrap() error { return e.kind }

// Class implements fault.Classed. Only a reply that refuses the request itself is final.
func (e *Error) Class() fault.Class {
	aboutTheConnection := []int{0, http.StatusUnauthorized, http.StatusProxyAuthRequired, http.StatusRequestTimeout}
	if e.outcome != refused || slices.Contains(aboutTheConnection, e.Status) {
		return fault.Passing
	}
	return fault.Final
}

// cause words the failure for the notice of a wait.
func (e *Error) cause() string {
	if e.outcome == limited {
		return "rate limit reached"
	}
	return e.Error()
}

func (e *Error) as(kind error) *Error {
	e.kind = kind
	return e
}

// Refusal reports whether err is a reply with this status whose message holds the words.
func Refusal(err error, status int, words string) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status == status && strings.Contains(failure.Message, words)
}

// Describe prefixes err, unless it is nil, with what was being done. It drops
// the request's address, which is long and for a job log carries a signature.
func Describe(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), err)
}

// Confirm judges the reply to a create: a success that doesn't show what it made is unclear.
func Confirm(err error, shown bool) error {
	_, failed := errors.AsType[*url.Error](err)
	if failed || err == nil && shown {
		return err
	}
	return fmt.Errorf("%w: its reply doesn't show what was created", forge.ErrUnclear)
}

// Clean makes a forge's words fit for an error: one short line, without the token.
func (p *Policy) Clean(message string) string {
	const longest = 301 // with the ellipsis
	// The token is taken out on both sides of the cleaning, which can join its halves.
	return markdown.Truncate(p.withoutToken(markdown.Line(p.withoutToken(message))), longest)
}

func (p *Policy) withoutToken(text string) string {
	if p.Token == "" {
		return text
	}
	return strings.ReplaceAll(text, p.Token, "[token]")
}

// explanation reads a refusal in any of the forges' JSON forms. An HTML page has none.
func explanation(body []byte) string {
	var reply struct {
		Message, Error, Errors json.RawMessage
		Description            json.RawMessage `json:"error_description"`
	}
	if json.Unmarshal(body, &reply) != nil {
		return ""
	}
	return strings.Join(slices.Concat(phrases(reply.Message), phrases(reply.Error), phrases(reply.Description), phrases(reply.Errors)), ": ")
}

func phrases(raw json.RawMessage) []string {
	var (
		text   string
		list   []json.RawMessage
		detail struct{ Message, Field, Code string }
		fields map[string][]string
		found  []string
	)
	switch {
	case json.Unmarshal(raw, &text) == nil:
		found = []string{text}
	case json.Unmarshal(raw, &list) == nil:
		for _, item := range list {
			found = append(found, phrases(item)...)
		}
	case json.Unmarshal(raw, &fields) == nil:
		for field, faults := range fields {
			found = append(found, field+" "+strings.Join(faults, ", "))
		}
		slices.Sort(found)
	case json.Unmarshal(raw, &detail) == nil:
		found = []string{cmp.Or(detail.Message, strings.TrimSpace(detail.Field+" "+detail.Code))}
	}
	return slices.DeleteFunc(found, func(phrase string) bool { return phrase == "" })
}
