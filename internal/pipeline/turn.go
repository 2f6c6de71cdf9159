package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"tatara/internal/agent"
	"tatara/internal/fault"
	"tatara/internal/machine"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/report"
	"tatara/internal/tools"
	"tatara/internal/workspace"
)

// Turn is one run of claude, with a context of its own.
type Turn struct {
	// Speaker names the agent in the log.
	Speaker string
	Prompt  prompt.Prompt
	// Tools are served beside those that read.
	Tools []tools.Handler
	Draft *plan.Draft
	Space *workspace.Workspace
	Shell Shell
	// BeforeEnd, when set, is asked as the agent ends its turn. An answer other than "" sends it back to work, at most twice.
	BeforeEnd func(ctx context.Context, lastWords string) string
	// Alone gives the agent no subagents, and ReadOnly takes the shell from one that would edit.
	Alone, ReadOnly bool
	// Bare serves only Tools, and needs no Draft.
	Bare bool
	// Reserve is the part of the run's money and time that the turn leaves for later ones.
	Reserve float64
}

// Shell is what the shell of an agent that edits gets beyond its checkout.
type Shell struct {
	// Env holds KEY=value pairs.
	Env      []string
	Writable []string
}

// Ending is how a turn ended.
type Ending struct {
	LastWords string
	Err       error
	// Started is set once claude ran, and Paid once the model answered.
	Started, Paid bool
	// Incomplete is set when the agent could not read something, or lost a subagent, for a passing cause.
	Incomplete bool
}

// Think runs one turn, within what is left of the run's money and time.
func (r *Run) Think(ctx context.Context, turn Turn) Ending {
	var missed atomic.Bool
	session := r.session(turn, func() { missed.Store(true) })
	spec, err := r.spec(turn, session.Handlers)
	if err != nil {
		return Ending{Err: err}
	}
	if spec.Edit && spec.Sandbox == machine.NoSandbox && !r.DryRun {
		r.Warn("agent.sandbox is false, so the agent's shell can reach the token that this job writes with: " +
			"use --dry-run --out with a read token here, and `tatara apply` in a second job")
	}
	listener, err := tools.Listen(ctx, r.Version, session)
	if err != nil {
		return Ending{Err: err}
	}
	defer listener.Close()
	spec.Server.Env = []string{tools.SocketVariable + "=" + listener.Socket()}
	spec.Hidden = append(spec.Hidden, listener.Dir)
	spec.MaxBudgetUSD, spec.Timeout = r.allowance.grant(r.Now(), turn.Reserve)

	if !turn.Bare {
		go turn.Draft.Warm()
	}
	r.Log.Log(ctx, report.Stage, fmt.Sprintf("Running claude as the %s, at %s effort", turn.Speaker, spec.Effort))
	ctx, release := r.whileFunded(ctx)
	defer release()
	result, err := r.runAgent(ctx, turn.Speaker, spec)
	if result.Model == "" && err != nil {
		return Ending{Err: err}
	}
	r.allowance.spentUSD += result.CostUSD
	r.recordUsage(result)
	return Ending{
		LastWords: result.LastWords, Err: r.excuse(err), Started: true, Paid: result.Answered,
		Incomplete: missed.Load() || result.FailedAgents > 0,
	}
}

func (r *Run) session(turn Turn, onMiss func()) tools.Session {
	reader := tools.Reader{
		Project: r.Project, Draft: turn.Draft, Space: turn.Space, Secrets: r.Secrets,
		MaintainersOnly: r.Definition.HearsOnlyMaintainers, OnMiss: onMiss,
	}
	handlers := turn.Tools
	if !turn.Bare {
		handlers = slices.Concat(handlers, reader.Handlers())
	}
	return tools.Session{
		Handlers: handlers, Secrets: r.Secrets,
		OnRefusal: func(tool string, err error) {
			if fault.Of(err) == fault.Passing {
				onMiss()
			}
			refusal := "Refused " + tool
			if !r.Discreet() {
				refusal += ": " + err.Error()
			}
			r.Log.Info(refusal)
		},
	}
}

func (r *Run) spec(turn Turn, handlers []tools.Handler) (agent.Spec, error) {
	program, err := agent.Find(os.Environ())
	if err != nil {
		return agent.Spec{}, err
	}
	server, err := tools.Relay(handlers)
	if err != nil {
		return agent.Spec{}, err
	}
	subagents, err := r.subagents(turn)
	if err != nil {
		return agent.Spec{}, err
	}
	return agent.Spec{
		Program: program, Environ: os.Environ(), Dir: turn.Space.Dir(), Scratch: turn.Space.Scratch(),
		System: turn.Prompt.System, Prompt: r.Secrets.Mask(turn.Prompt.User), Subagents: subagents, Alone: turn.Alone, Bare: turn.Bare, Server: server,
		Model: r.Config.Agent.Model, Effort: r.Config.Agent.Effort, Internet: r.Config.Internet && !turn.Bare,
		Edit: r.Definition.Edits && !turn.ReadOnly, Sandbox: r.Config.Agent.Sandbox, Hidden: []string{turn.Space.Private(), r.Store.Dir()},
		ShellEnv: turn.Shell.Env, Writable: turn.Shell.Writable, BeforeEnd: r.masked(turn.BeforeEnd),
		OnEvent: func(event agent.Event) { r.logEvent(turn, event) },
	}, nil
}

// masked keeps secrets out of what a turn's BeforeEnd tells the agent.
func (r *Run) masked(beforeEnd func(context.Context, string) string) func(context.Context, string) string {
	if beforeEnd == nil {
		return nil
	}
	return func(ctx context.Context, lastWords string) string { return r.Secrets.Mask(beforeEnd(ctx, lastWords)) }
}

func (r *Run) logEvent(turn Turn, event agent.Event) {
	speaker := turn.Speaker
	if event.Subagent {
		speaker = "subagent"
	}
	if r.Discreet() {
		event.Detail = ""
	}
	r.Log.Log(context.Background(), report.Step, speaker+": "+strings.TrimSpace(event.Tool+" "+event.Detail+event.Notice))
}

func (r *Run) subagents(turn Turn) (subagents []agent.Subagent, err error) {
	if turn.Alone {
		return nil, nil
	}
	for _, subagent := range r.Definition.Subagents {
		if subagent.Prompt, err = prompt.Subagent(subagent.Name); err != nil {
			return nil, err
		}
		subagents = append(subagents, subagent)
	}
	return subagents, nil
}

func (r *Run) printPrompt(turn Turn) error {
	var b strings.Builder
	section := func(name, content string) {
		fmt.Fprintf(&b, "===== %s =====\n%s\n\n", name, strings.TrimSpace(content))
	}
	section("system prompt", turn.Prompt.System)
	subagents, err := r.subagents(turn)
	if err != nil {
		return err
	}
	for _, subagent := range subagents {
		section("subagent "+subagent.Name, subagent.Description+"\n\n"+subagent.Prompt)
	}
	for _, tool := range r.session(turn, nil).Handlers {
		schema, err := json.Marshal(tool.Spec().InputSchema)
		if err != nil {
			return err
		}
		section("tool "+tool.Name, tool.Description+"\n"+string(schema))
	}
	section("prompt", turn.Prompt.User)
	r.PrintPrompt(b.String())
	return nil
}
