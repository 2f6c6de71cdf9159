package model

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// A Script is what the model does in one conversation, a step for each
// request. The step is derived from the conversation, so any number of runs
// can replay a script, also at once. Past its last step it says "Done.".
type Script struct {
	// name is the text that an Agent's prompt holds, or the tool that is Offered.
	name  string
	kind  scriptKind
	steps []Step
}

// A scriptKind ranks the scripts that match one request: the highest answers.
type scriptKind int

const (
	leadScript scriptKind = iota
	offeredScript
	agentScript
)

func (s Script) matches(r Request) bool {
	switch s.kind {
	case agentScript:
		return strings.Contains(r.Prompt, s.name)
	case offeredScript:
		_, offered := r.fullName(s.name)
		return offered
	default:
		return false
	}
}

// Lead scripts every conversation that no other script matches.
func Lead(steps ...Step) Script { return Script{steps: steps} }

// Agent scripts the subagents and Workflow agents whose prompt holds match.
func Agent(match string, steps ...Step) Script {
	return Script{name: match, kind: agentScript, steps: steps}
}

// Offered scripts the conversations that are offered this tool, unless an
// Agent script matches. An MCP tool is named bare.
func Offered(tool string, steps ...Step) Script {
	return Script{name: tool, kind: offeredScript, steps: steps}
}

// A Step answers one request.
type Step func(Request) reply

type reply struct {
	blocks []block
	hang   bool
	ramble bool

	// These make an HTTP error.
	status  int
	message string
	header  http.Header
}

// Input is a tool's input, for when no struct is at hand.
type Input map[string]any

// Say answers with text, which ends the turn.
func Say(text string) Step {
	return func(Request) reply { return reply{blocks: []block{{Type: "text", Text: text}}} }
}

// Call calls a tool with any input that marshals to a JSON object. An MCP tool
// may be named bare, as "skip_brainstorm", when the request offers it.
func Call(tool string, input any) Step {
	encoded, err := json.Marshal(input)
	if err != nil {
		panic("model: input of " + tool + ": " + err.Error())
	}
	return func(r Request) reply {
		name, _ := r.fullName(tool)
		return reply{blocks: []block{{Type: "tool_use", Name: name, Input: encoded}}}
	}
}

// Load asks for deferred tools, named as for Call. claude also runs one that was not loaded,
// so a script needs this step only where the loading itself matters.
func Load(tools ...string) Step {
	return func(r Request) reply {
		var names []string
		for _, tool := range tools {
			name, _ := r.fullName(tool)
			names = append(names, name)
		}
		return Call("ToolSearch", Input{"query": "select:" + strings.Join(names, ",")})(r)
	}
}

// Dispatch calls the Agent tool. Under tatara, the subagent's answer is the
// call's result.
func Dispatch(subagent, prompt string) Step {
	return Call("Agent", Input{"subagent_type": subagent, "description": "Ask " + subagent, "prompt": prompt})
}

// Workflow calls the Workflow tool with a script that runs one agent for each
// prompt in parallel and returns their answers. An empty subagent means
// Workflow's default kind. It runs in the background, so an Await follows.
func Workflow(subagent string, prompts ...string) Step {
	const script = `export const meta = {name: 'fan-out', description: 'Ask one agent for each prompt'}
const options = args.subagent ? {agentType: args.subagent} : {}
return await parallel(args.prompts.map(prompt => () => agent(prompt, options)))`
	return Call("Workflow", Input{"script": script, "args": Input{"subagent": subagent, "prompts": prompts}})
}

// Together joins Say and Call steps into one message, whose calls claude may
// run in parallel.
func Together(steps ...Step) Step {
	return func(r Request) reply {
		var joined reply
		for _, step := range steps {
			joined.blocks = append(joined.blocks, step(r).blocks...)
		}
		return joined
	}
}

// From computes the step from the request. It runs on the server's goroutine.
func From(choose func(Request) Step) Step {
	return func(r Request) reply { return choose(r)(r) }
}

// Do runs action when the step is reached, then answers with next.
func Do(action func(), next Step) Step {
	return func(r Request) reply {
		action()
		return next(r)
	}
}

// waiting is the answer that holds a script at its step: messages that consist
// of it are not counted.
const waiting = "Waiting for the agents."

// Await answers with next once every text has reached the model, in a tool
// result or a notification. Until then it ends the turn and stays at this
// step, since claude reports background agents in any number of turns.
func Await(next Step, texts ...string) Step {
	return func(r Request) reply {
		if slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(r.Heard, text) }) {
			return Say(waiting)(r)
		}
		return next(r)
	}
}

func (s Script) answer(r Request) reply {
	if r.Step >= len(s.steps) {
		return Say("Done.")(r)
	}
	return s.steps[r.Step](r)
}
