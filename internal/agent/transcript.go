package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tatara/internal/markdown"
)

// claude would retry for minutes. These are the attempts after which
// a refusal or a silence is taken as lasting; a login may need one to refresh.
const (
	refusedAttempts    = 3
	unansweredAttempts = 4
)

const keptWarnings = 5

// A transcript is what claude's output has told so far.
type transcript struct {
	spec Spec
	user user

	result       Result
	session, dir string
	// last is the latest result record. A run has one for each turn.
	last *record
	// apiError is claude's name for the failure that it last reported as a message.
	apiError string
	warnings []string

	inTurn     bool
	background int  // tasks that will start another turn
	final      bool // a call that ends the run has succeeded

	actCalls map[string]actCall // by id
	// workflowAgents holds the latest state of each, by id.
	workflowAgents  map[string]workflowAgent
	failedSubagents int

	narrator *narrator
	meter    meter
	// heard is when the model or a tool last answered.
	heard time.Time
	// runningTools holds the ids of the calls that are at work on this machine.
	runningTools map[string]bool
}

// An actCall is one of the lead's calls of an Act tool.
type actCall struct {
	tool string
	Ending
}

func newTranscript(spec Spec, u user) *transcript {
	if spec.OnEvent == nil {
		spec.OnEvent = func(Event) {}
	}
	return &transcript{
		spec: spec, user: u, narrator: newNarrator(spec), meter: newMeter(), heard: time.Now(),
		actCalls: map[string]actCall{}, workflowAgents: map[string]workflowAgent{}, runningTools: map[string]bool{},
	}
}

// settled reports that claude has answered and has nothing left to wait for.
func (t *transcript) settled() bool { return t.last != nil && !t.inTurn && t.background == 0 }

// read takes in one line. An error means that the run can't succeed.
func (t *transcript) read(line string) error {
	r, ok := parseRecord(line)
	if !ok {
		if warning := markdown.Brief(line, longestMessage); warning != "" {
			t.warnings = append(t.warnings, warning)
			t.warnings = t.warnings[max(0, len(t.warnings)-keptWarnings):]
		}
		return nil
	}
	t.narrator.read(r)
	switch r.kind() {
	case "init":
		return t.begin(r)
	case "api_retry":
		return t.retry(r.retry)
	case "tool_progress":
		if r.SubagentRetry != nil {
			t.announce(*r.SubagentRetry)
		}
	case "background_tasks_changed":
		t.background = len(r.Tasks)
	case "task_progress":
		t.progress(r)
	case "task_notification":
		if r.Failure != nil {
			t.failedSubagents++
		}
	case "stream_event":
		t.answered()
		t.meter.countEvent(r)
	case "assistant":
		t.said(r)
	case "user":
		t.toolsReturned(r)
	case "result":
		t.endTurn(r)
		return t.checkDenials(r)
	}
	return nil
}

// begin checks what claude would carry on without.
func (t *transcript) begin(r record) error {
	t.inTurn = true
	t.session = r.Session
	t.dir = r.Dir
	t.result.Model = r.Model
	t.result.SignIn = t.user.signIn(r.KeySource)
	if err := checkVersion(r.Version); err != nil {
		return err
	}
	if t.spec.confinement == Sandboxed && !r.Sandboxed {
		return noSandbox("claude started without its sandbox", "Check that no managed claude setting turns it off")
	}
	server := t.spec.Server
	status := "not loaded"
	for _, s := range r.Servers {
		if s.Name == server.Name {
			status = s.Status
		}
	}
	if status != "connected" {
		return fmt.Errorf("claude could not connect to the MCP server %s (%s): check that `%s` starts, and that no managed claude setting blocks it",
			server.Name, status, strings.Join(append([]string{server.Command}, server.Args...), " "))
	}
	return nil
}

func (t *transcript) retry(r retry) error {
	switch {
	case isRefusal(r.Status) && r.Attempt >= refusedAttempts:
		return t.refused(r.Status)
	case r.Status == 0 && !t.result.Answered && r.Attempt >= unansweredAttempts:
		return errors.New("claude can't reach the model API: check the network, ANTHROPIC_BASE_URL, HTTPS_PROXY and NODE_EXTRA_CA_CERTS")
	}
	t.announce(r)
	return nil
}

func (t *transcript) announce(r retry) {
	cause := "did not answer"
	if r.Status != 0 {
		cause = fmt.Sprintf("answered %d", r.Status)
	}
	t.spec.OnEvent(Event{Notice: fmt.Sprintf("the model API %s; retry %d", cause, r.Attempt)})
}

func (t *transcript) answered() {
	t.result.Answered = true
	t.heard = time.Now()
}

// progress follows a workflow's agents, whose own calls claude doesn't print.
func (t *transcript) progress(r record) {
	t.heard = time.Now()
	for _, agent := range r.Workflow {
		if agent.ID == "" {
			continue // it has not started
		}
		if _, known := t.workflowAgents[agent.ID]; !known {
			t.spec.OnEvent(Event{Tool: "Agent", Detail: markdown.Brief(agent.Label, longestDetail), Subagent: true})
		}
		t.workflowAgents[agent.ID] = agent
		t.meter.countWorkflowAgent(agent)
	}
}

func (t *transcript) failedAgents() int {
	failed := t.failedSubagents
	for _, agent := range t.workflowAgents {
		if agent.failed() {
			failed++
		}
	}
	return failed
}

func (t *transcript) said(r record) {
	lead := r.Parent == ""
	if lead {
		t.apiError = r.Error
	}
	if r.Error != "" {
		return // claude's words, not the model's
	}
	t.answered()
	t.meter.countMessage(r.Message)
	for _, b := range r.Message.Content {
		switch text := strings.TrimSpace(b.Text); {
		case b.Type == "tool_use":
			t.called(b, lead)
		case lead && text != "":
			t.result.LastWords = text
		}
	}
}

func (t *transcript) called(call block, lead bool) {
	server := t.spec.Server
	tool := strings.TrimPrefix(call.Name, server.prefix())
	if lead && slices.Contains(server.Act, tool) {
		act := actCall{tool: tool}
		_ = json.Unmarshal(call.Input, &act.Ending) // the server refuses an input of another form
		t.actCalls[call.ID] = act
	}
	// These two wait for the model API themselves.
	if tool != "Agent" && tool != "WebSearch" {
		t.runningTools[call.ID] = true
	}
	t.spec.OnEvent(Event{Tool: t.spec.toolName(call.Name), Detail: call.detail(t.spec.Dir), Subagent: !lead})
}

// toolName returns the bare name of one of the run's tools. The model can put any words in the place of a name.
func (s Spec) toolName(called string) string {
	tool := strings.TrimPrefix(called, s.Server.prefix())
	if !slices.Contains(slices.Concat(s.leadTools(), s.Server.Read, s.Server.Act), tool) {
		return "unknown tool"
	}
	return tool
}

func (t *transcript) toolsReturned(r record) {
	t.heard = time.Now()
	for _, b := range r.Message.Content {
		delete(t.runningTools, b.ToolUseID)
		call := t.actCalls[b.ToolUseID]
		switch {
		case b.IsError:
		case call.EndTurn:
			t.final = true
			t.result.LastWords = "" // whatever it said on the way is no conclusion
		case slices.Contains(t.spec.Server.Final, call.tool):
			t.final = true
		}
	}
}

func (t *transcript) endTurn(r record) {
	t.inTurn = false
	t.last = &r
	t.meter.takeTotals(r)
}

// summary returns the result with what was spent.
func (t *transcript) summary() Result {
	spent, estimated := t.meter.total()
	result := t.result
	result.CostUSD = spent.usd
	result.InputTokens = spent.Input + spent.CacheWrite
	result.OutputTokens = spent.Output
	result.CachedTokens = spent.CacheRead
	result.Estimated = estimated || isSubscription(result.SignIn)
	return result
}

// checkDenials keeps a run whose hooks don't work from passing as one in which
// the agent chose to do nothing.
func (t *transcript) checkDenials(r record) error {
	for _, denied := range r.Denials {
		if tool := t.actCalls[denied.ToolUseID].tool; tool != "" {
			return fmt.Errorf("claude did not let the agent call %s: tatara permits that with a hook, "+
				"so check that no managed claude setting (disableAllHooks, allowManagedHooksOnly) turns hooks off", tool)
		}
	}
	return nil
}
