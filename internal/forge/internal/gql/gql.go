// Package gql sends many GraphQL fields as one query, and hands each its own data and errors.
package gql

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

// Request is the body of a query.
type Request struct {
	Query string `json:"query"`
}

// Client is a forge's GraphQL endpoint.
type Client struct {
	// Post sends a request through the forge's client library and decodes the JSON reply.
	Post   func(ctx context.Context, request Request, reply any) error
	Policy *transport.Policy
}

// String writes a string literal; JSON's escapes are GraphQL's too.
func String(s string) string {
	literal, _ := json.Marshal(s) // a string always encodes
	return string(literal)
}

// Strings writes a list of string literals.
func Strings(items []string) string {
	literal, _ := json.Marshal(items)
	return string(literal)
}

// Time writes a time literal.
func Time(t time.Time) string { return String(t.UTC().Format(time.RFC3339)) }

// Result is the answer to one field. Value is nil when the forge gave null.
type Result[T any] struct {
	Value  *T
	Errors Errors
}

// Err says why Value is nil. GitLab gives no error for what doesn't exist or can't be seen.
func (r Result[T]) Err() error {
	if r.Value != nil {
		return nil
	}
	return r.Errors.OrNotFound()
}

// Fields asks for top-level fields in one query and returns their results in order.
func Fields[T any](ctx context.Context, client Client, fields []string) ([]Result[T], error) {
	var query strings.Builder
	query.WriteString("query {")
	for i, field := range fields {
		fmt.Fprintf(&query, "\n%s: %s", alias(i), field)
	}
	query.WriteString("\n}")

	var reply struct {
		Data   map[string]*T
		Errors Errors
	}
	if err := client.Post(ctx, Request{query.String()}, &reply); err != nil {
		if transport.Refusal(err, http.StatusUnprocessableEntity, "too large") {
			return nil, fmt.Errorf("%w: it was too long", transport.ErrTooHeavy)
		}
		return nil, err
	}
	for _, problem := range reply.Errors {
		problem.Message = client.Policy.Clean(problem.Message)
		if problem.heavy() && transport.CanShrink(ctx) {
			return nil, fmt.Errorf("%w: %w", transport.ErrTooHeavy, problem)
		}
	}
	if reply.Data == nil {
		if len(reply.Errors) == 0 {
			return nil, fault.Passing.Errorf("the GraphQL reply holds no data")
		}
		if problem := reply.Errors[0]; problem.beyondSchema() {
			return nil, fmt.Errorf("%w; the server may be too old, which `tatara doctor` checks", problem)
		}
		return nil, reply.Errors[0]
	}
	results := make([]Result[T], len(fields))
	for i := range results {
		results[i] = Result[T]{reply.Data[alias(i)], reply.Errors.Under(alias(i))}
	}
	return results, nil
}

func alias(i int) string { return "f" + strconv.Itoa(i) }

// Field asks for one top-level field, and fails when it is null.
func Field[T any](ctx context.Context, client Client, field string) (Result[T], error) {
	results, err := Fields[T](ctx, client, []string{field})
	if err != nil {
		return Result[T]{}, err
	}
	return results[0], results[0].Err()
}

// Error is one entry of a reply's errors.
type Error struct {
	Type    string
	Message string
	Path    []step
}

// step is a field's name or a list's index.
type step string

func (s *step) UnmarshalJSON(raw []byte) error {
	*s = step(strings.Trim(string(raw), `"`))
	return nil
}

func (e *Error) Error() string { return e.Message }

// Is maps GitHub's error type to the forge package's error.
func (e *Error) Is(target error) bool { return target == forge.ErrNotFound && e.Type == "NOT_FOUND" }

// heavy recognises the timeouts and limits that come inside a 200. Most have no code, only their words.
func (e *Error) heavy() bool {
	if e.Type != "" && e.Type != "INTERNAL" {
		return slices.Contains([]string{"RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED", "TIMEOUT"}, e.Type)
	}
	return e.says("timeout", "timed out", "wrong while executing", "exceeds max complexity", "too large")
}

// Class implements fault.Classed. GitHub gives most errors a type. One without a type is the
// forge's own trouble, unless its words refuse the token or say that the schema lacks a field.
func (e *Error) Class() fault.Class {
	switch {
	case e.heavy(), e.Type == "INTERNAL", e.Type == "SERVICE_UNAVAILABLE", strings.HasPrefix(e.Type, "RATE_LIMIT"):
		return fault.Passing
	case e.Type != "", e.beyondSchema(), e.says("permission", "not accessible", "does not exist", "doesn't exist", "invalid value"):
		return fault.Final
	}
	return fault.Passing
}

// beyondSchema recognises a field, an argument or a type that the server doesn't have.
func (e *Error) beyondSchema() bool {
	return e.says("doesn't exist on type", "doesn't accept", "no such type")
}

func (e *Error) says(phrases ...string) bool {
	message := strings.ToLower(e.Message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// Errors are the errors at and below one place in a reply.
type Errors []*Error

// Under descends along a path. Errors above its end are kept, since they touch all that is below them.
func (errs Errors) Under(path ...string) Errors {
	var found Errors
	for _, e := range errs {
		shared := min(len(path), len(e.Path))
		if slices.EqualFunc(e.Path[:shared], path[:shared], func(a step, b string) bool { return string(a) == b }) {
			found = append(found, &Error{e.Type, e.Message, e.Path[shared:]})
		}
	}
	return found
}

// First returns the first error, or nil.
func (errs Errors) First() error {
	if len(errs) == 0 {
		return nil
	}
	return errs[0]
}

// OrNotFound explains a null.
func (errs Errors) OrNotFound() error {
	if len(errs) == 0 || errors.Is(errs[0], forge.ErrNotFound) {
		return fmt.Errorf("%w, or the token can't see it", forge.ErrNotFound)
	}
	return errs[0]
}
