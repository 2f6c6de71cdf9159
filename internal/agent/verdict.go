package agent

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	"tatara/internal/fault"
	"tatara/internal/markdown"
)

// verdict judges a run that has ended. A result's subtype can say "success"
// when is_error says otherwise.
func (t *transcript) verdict(exit error) error {
	// When a workflow spends the last of the budget, claude ends it and reports success.
	spent := t.spec.MaxBudgetUSD > 0 && t.meter.reported.usd >= t.spec.MaxBudgetUSD
	switch last := t.last; {
	case t.final:
		return nil
	case spent || last != nil && last.Subtype == "error_max_budget_usd":
		return fault.Final.Errorf("%w of $%g: raise agent.maxBudgetUSD, or lower agent.effort", ErrBudget, t.spec.MaxBudgetUSD)
	case last == nil || !last.IsError && (exit != nil || t.inTurn):
		return fault.Unknown.Errorf("claude stopped before it finished (%w): %s; `tatara doctor` checks the set-up",
			cmp.Or(exit, errors.New("exit status 0")), cmp.Or(strings.Join(t.warnings, " "), "it gave no reason"))
	case last.IsError:
		return t.failure(*last)
	}
	return nil
}

// The API answers 400 to these, though nothing is wrong with the request's text.
var (
	accountProblem = regexp.MustCompile(`(?i)credit balance|usage limit|spend(ing)? limit|disabled organization`)
	unknownModel   = regexp.MustCompile(`(?i)model identifier is invalid|invalid model`)
)

// failure explains a result that is an error.
func (t *transcript) failure(result record) error {
	status := result.APIStatus
	reason := markdown.Brief(cmp.Or(result.Result, strings.Join(result.Errors, "; "), result.Subtype), longestMessage)
	switch {
	case isRefusal(status):
		return t.refused(status)
	case t.apiError == "authentication_failed":
		t.result.SignIn = ""
		return errSignedOut
	case status == http.StatusNotFound || unknownModel.MatchString(reason):
		return fault.Passing.Errorf("the model API doesn't know %s (%s): check agent.model and ANTHROPIC_BASE_URL", t.result.Model, reason)
	case t.apiError == "billing_error" || status == http.StatusPaymentRequired || accountProblem.MatchString(reason):
		return fault.Passing.Errorf("the model API turned down the account (%s): check its credit and its spending limit", reason)
	case t.apiError == "rate_limit" || status == http.StatusTooManyRequests:
		return fault.Passing.Errorf("the account reached a limit of the model API (%s): run again later", reason)
	case t.apiError == "server_error" || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError:
		return fault.Passing.Errorf("the model API is not available (%s): run again later", reason)
	case t.apiError == "invalid_request" || status >= http.StatusBadRequest:
		return fault.Final.Errorf("claude failed: %s", reason)
	}
	return fault.Unknown.Errorf("claude failed: %s", reason)
}

func isRefusal(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

func (t *transcript) refused(status int) error {
	fix := signInHint
	if providerOf(t.user.env).name != "" {
		fix = "renew the cloud credentials, and check that they may use " + t.result.Model
	}
	return fault.Passing.Errorf("claude's sign-in, %s, was refused (the model API answered %d): %s", t.result.SignIn, status, fix)
}

// longestThought is more than a subagent takes over one answer, of which claude
// prints nothing until it is whole.
const longestThought = 10 * time.Minute

// cutShort explains why ctx ended the run, or returns nil if it has not ended.
//
// The deadline is the API's fault when the model never answered, or when no
// tool was running and nothing had arrived for a quarter of the timeout, or for
// longestThought if that is less. Otherwise the work was too long.
func (t *transcript) cutShort(ctx context.Context) error {
	cause := context.Cause(ctx)
	if !errors.Is(cause, ErrDeadline) {
		return fault.Passing.Mark(cause)
	}
	timeout := t.spec.Timeout
	silence := time.Since(t.heard)
	working := len(t.runningTools) > 0 || silence < min(timeout/4, longestThought)
	switch {
	case t.result.Answered && working:
		return fault.Final.Errorf("%w after %s: raise agent.timeout, or lower agent.effort", cause, timeout)
	case t.spec.Edit && t.background > 0:
		// claude doesn't print a Workflow agent's commands, and a long one looks like a silent API.
		return fault.Unknown.Errorf("%w after %s, while a Workflow agent waited for a command or for the model API: "+
			"run again, or raise agent.timeout", cause, timeout)
	}
	return fault.Passing.Errorf("%w after %s (agent.timeout), with no answer from the model API for the last %s: run again later",
		cause, timeout, silence.Round(time.Second))
}
