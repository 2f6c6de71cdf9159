// Package agent runs the claude program under a pseudo-terminal, confined to
// one folder and one MCP server, and reports what it did and what it cost.
package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"tatara/internal/fault"
	"tatara/internal/files"
	"tatara/internal/machine"
)

// Efforts are the reasoning levels that claude knows, lowest first.
var Efforts = []string{"low", "medium", "high", "xhigh", "max"}

// The limits that can end a run, to be matched with errors.Is.
var (
	ErrBudget   = errors.New("the agent spent its budget")
	ErrDeadline = errors.New("the agent ran out of time")
)

// ResultSizeKey is the field of an MCP tool's _meta that says how many
// characters its results may have. Without it, a result over 50,000 reaches
// the model as a preview and the name of a file.
const ResultSizeKey = "anthropic/maxResultSizeChars"

// A Spec describes one run.
type Spec struct {
	// Program is the path of claude.
	Program string
	// Environ is tatara's whole environment. Only an allow-list is passed on.
	Environ []string
	// Dir is claude's working folder, and all that its file tools reach.
	// Checkouts may appear beneath it at any time. It must not be a checkout
	// itself, since the sandbox puts placeholder files in it.
	Dir string
	// Scratch is a private folder outside Dir, which the caller removes.
	Scratch string

	System, Prompt string
	// Model and Effort are claude's own when empty.
	Model, Effort string
	// Timeout and MaxBudgetUSD set no limit when zero.
	Timeout      time.Duration
	MaxBudgetUSD float64

	Subagents []Subagent
	Server    Server
	// Alone leaves out the Subagents and the tools that send them.
	Alone bool
	// Bare goes with Alone, and leaves the agent no tool but the Server's.
	Bare bool

	// Internet adds WebSearch and WebFetch.
	Internet bool
	// Edit gives Edit, Write and Bash to the lead, to Workflow's default
	// agents, and to the Subagents that ask for them.
	Edit bool
	// Sandbox says how the shell that Edit gives must be confined.
	Sandbox machine.Sandboxing
	// Hidden are more paths that the confined shell can neither read nor write.
	Hidden []string
	// Writable are more folders that the confined shell may read and write.
	Writable []string
	// ShellEnv holds KEY=value pairs that are added last to the environment of
	// the shell that Edit gives.
	ShellEnv []string

	// BeforeEnd, when set, is asked as the lead ends its turn. An answer other than ""
	// is told to the lead, which then goes on. That happens at most twice in a run.
	BeforeEnd func(ctx context.Context, lastWords string) string

	// OnEvent and OnEntry are called on Run's goroutine. Either may be nil.
	OnEvent func(Event)
	OnEntry func(Entry)

	// confinement is what Run makes of Sandbox on this machine.
	confinement Confinement
}

// A Subagent is a kind of agent that the lead can dispatch.
type Subagent struct {
	Name, Description, Prompt string
	Edit                      bool
}

// A Server is the run's MCP server, on stdio. Its tools are named bare.
type Server struct {
	Name, Command string
	Args          []string
	// Env holds KEY=value pairs.
	Env []string
	// Read tools are for every agent, and Act tools for the lead only. Final
	// tools are the Act tools whose success ends the run.
	Read, Act, Final []string
	// Deferred tools are described to the lead only once it asks for them.
	Deferred []string
}

// Ending is a part of an Act tool's input. With it the lead can make a call that
// succeeds its last, which saves the request in which it would only say that it is done.
type Ending struct {
	EndTurn bool `json:"endTurn,omitempty"`
}

// An Event is a tool call or a notice.
type Event struct {
	// Tool is one of the run's tools, or "unknown tool". It never holds the
	// model's words, so any log may show it.
	Tool string
	// Detail says what the call is about. It is the model's text, and so untrusted.
	Detail   string
	Subagent bool
	// Notice is set in place of the other fields. It holds tatara's own words,
	// so any log may show it.
	Notice string
}

// A Result is filled as far as it is known, also when the run fails.
type Result struct {
	LastWords string
	CostUSD   float64
	// InputTokens leaves out CachedTokens, which were read from the cache.
	InputTokens, OutputTokens, CachedTokens int64
	Model, SignIn                           string

	// Answered says that the model answered at least once, so something was paid.
	Answered bool
	// Estimated says that CostUSD is not what will be billed: claude ended
	// before it gave its totals, or it runs on a subscription.
	Estimated bool
	// FailedAgents counts the subagents that died of an API error, and the
	// Workflow agents that died of any error, as claude does not say of which
	// kind. The run can succeed all the same, with their work missing.
	FailedAgents int
}

// Run runs claude to its end. Nothing that it started is alive afterwards.
// When ctx ends first, the error wraps ctx's cause. Every error has a fault class.
func Run(ctx context.Context, spec Spec) (Result, error) {
	// claude only warns about a level that it doesn't know.
	if spec.Effort != "" && !slices.Contains(Efforts, spec.Effort) {
		return Result{}, fault.Passing.Errorf("unknown effort %q: use one of %s", spec.Effort, strings.Join(Efforts, ", "))
	}
	if spec.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, spec.Timeout, ErrDeadline)
		defer cancel()
	}
	if err := spec.confine(ctx); err != nil {
		return Result{}, fault.Passing.Mark(err)
	}
	user := loadUser(spec.Environ)
	temp, err := makeTemp(spec)
	if err != nil {
		return Result{}, fault.Passing.Errorf("creating claude's temporary folder: %w", err)
	}
	defer func() {
		_ = files.RemoveAll(temp)
		_ = files.RemoveAll(spec.cacheDir())
	}()
	cmd, err := command(ctx, spec, user, temp)
	if err != nil {
		return Result{}, fault.Passing.Mark(err)
	}
	gate, err := openEndGate(spec)
	if err != nil {
		return Result{}, fault.Passing.Mark(err)
	}
	defer gate.close()
	claude, err := start(cmd, spec.Edit)
	if err != nil {
		return Result{}, cannotStart(spec.Program, err)
	}

	t := newTranscript(spec, user)
	cut, err := follow(ctx, claude, t, gate)
	// Agents that the stop itself ends have not failed.
	t.result.FailedAgents = t.failedAgents()
	claude.stop(func(line string) { _ = t.read(line) }) // the outcome is known; only the cost is still of use
	user.forgetSession(t.session)
	user.forgetServerLog(t.dir, spec.Server.Name)

	switch {
	case err != nil:
	case cut:
		err = t.verdict(nil) // its exit status tells only how it was stopped
	case t.session == "":
		// An old claude rejects the flags before it says which version it is.
		_, unusable := Version(ctx, spec.Program, spec.Environ)
		err = cmp.Or(t.cutShort(ctx), unusable, t.verdict(claude.exit))
	default:
		err = t.verdict(claude.exit)
	}
	return t.summary(), err
}

// exitGrace is how long claude may linger when it has nothing left to do.
const exitGrace = 5 * time.Second

// follow reads claude's output until it exits, the run must fail, or its work
// is over and it is to be cut short. Silence alone proves nothing: a lead can
// be quiet for half an hour while its agents work.
func follow(ctx context.Context, claude *process, t *transcript, gate *endGate) (cut bool, err error) {
	var lingering <-chan time.Time
	for {
		select {
		case line, ok := <-claude.lines:
			if !ok {
				return false, nil
			}
			if err := t.read(line); err != nil {
				return true, fault.Passing.Mark(err)
			}
			switch {
			case t.final && t.background > 0:
				return true, nil // or their results would wake the lead again
			case !t.settled():
				lingering = nil
			case lingering == nil:
				lingering = time.After(exitGrace)
			}
		case lastWords := <-gate.asked():
			if err := gate.answer(ctx, t, lastWords); err != nil {
				return true, fault.Passing.Mark(err)
			}
		case <-lingering:
			return true, nil
		case <-ctx.Done():
			return true, t.cutShort(ctx)
		}
	}
}

// RanOut reports whether a run ended because its money or its time was used up.
func RanOut(err error) bool { return errors.Is(err, ErrBudget) || errors.Is(err, ErrDeadline) }
