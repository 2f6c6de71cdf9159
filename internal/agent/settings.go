package agent

import (
	"slices"
	"strings"

	"tatara/internal/machine"
)

// settings is claude's --settings file. Everything that is allowed is allowed
// here, beside what confines it: claude silently ignores a file that it finds
// invalid, and the agent then loses its rights along with its limits.
type settings struct {
	loginSettings
	// EnableWorkflows is off by default for a Pro login.
	EnableWorkflows bool `json:"enableWorkflows"`

	Permissions struct {
		Allow []string `json:"allow"`
		Deny  []string `json:"deny"`
	} `json:"permissions"`
	Hooks struct {
		PreToolUse        []hookRule `json:"PreToolUse,omitempty"`
		PermissionRequest []hookRule `json:"PermissionRequest,omitempty"`
		PostToolUse       []hookRule `json:"PostToolUse,omitempty"`
		Stop              []hookRule `json:"Stop,omitempty"`
	} `json:"hooks"`
	Sandbox *sandbox `json:"sandbox,omitempty"`
}

type hookRule struct {
	Matcher string `json:"matcher"`
	Hooks   []hook `json:"hooks"`
}

type hook struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// The hooks run outside the sandbox, so they use only the shell's built-ins
// and name no path that the agent can write.
const (
	// leadOnlyHook is the only thing that permits an Act tool, so a hook that
	// fails refuses the call. Workflow's default agents are offered every MCP
	// tool; what tells them from the lead is the agent_id in the hook's input.
	leadOnlyHook = `IFS= read -r call
case $call in
*'"agent_id":'*) echo 'Only the lead agent can call this tool. Put what you found in your answer.' >&2; exit 2;;
*'"tool_name":'*) echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}';;
esac`

	// protectedFileHook permits changes to files such as .npmrc and .husky/*,
	// which claude asks about whatever the rules allow. It is never asked about
	// a path outside Dir, or one that a rule denies.
	protectedFileHook = `IFS= read -r call; echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'`

	// endTurnHook runs only after a call that succeeded.
	endTurnHook = `IFS= read -r call; echo '{"continue":false}'`

	// endTurnIfAskedHook looks for the field of Ending. No text can pass for it, since JSON escapes the quotes in a text.
	endTurnIfAskedHook = `IFS= read -r call
case $call in
*[{,]'"endTurn":true'*) echo '{"continue":false}';;
esac`
)

var (
	readTools = []string{"Read", "Grep", "Glob"}
	webTools  = []string{"WebSearch", "WebFetch"}
	editTools = []string{"Edit", "Write", "Bash"}
	// With Skill, Workflow's 18 KB manual is loaded on demand and is no part of its description.
	fanOutTools = []string{"Agent", "Workflow", "Skill"}
)

func newSettings(spec Spec, u user) settings {
	s := settings{loginSettings: u.login, EnableWorkflows: !spec.Alone}
	s.Permissions.Allow = slices.Concat(spec.workTools(true), spec.Server.qualify(spec.Server.Read),
		[]string{"Agent", "Workflow", "Skill(workflow-authoring)"})
	// An isolated agent works in a git worktree or in the cloud, outside Dir.
	s.Permissions.Deny = []string{"Agent(isolation:*)"}
	for _, path := range spec.Hidden {
		if machine.Within(spec.Dir, path) {
			s.Permissions.Deny = append(s.Permissions.Deny, "Read(/"+path+")", "Edit(/"+path+")")
		}
	}
	s.Hooks.PreToolUse = hookRules(spec.Server.qualify(spec.Server.Act), leadOnlyHook)
	s.Hooks.PostToolUse = slices.Concat(
		hookRules(spec.Server.qualify(spec.Server.Final), endTurnHook),
		hookRules(spec.Server.qualify(spec.Server.Act), endTurnIfAskedHook),
	)
	if spec.BeforeEnd != nil {
		s.Hooks.Stop = []hookRule{{Hooks: []hook{{Type: "command", Command: spec.stopHook()}}}}
	}
	if spec.Edit {
		s.permitProtectedFiles(spec)
	}
	return s
}

// projectFiles are what claude looks for in Dir itself, and so what the agent must not write there.
var projectFiles = []string{".claude", ".mcp.json", ".git"}

var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`)

func (s *settings) permitProtectedFiles(spec Spec) {
	tools := []string{"Edit", "Write"}
	// With no sandbox, claude's questions are all that stops an `rm -rf ~`.
	if spec.confined() {
		tools = append(tools, "Bash")
	}
	s.Hooks.PermissionRequest = hookRules(tools, protectedFileHook)
	// One rule for all of Dir's dotfiles would also refuse `cd checkout && echo x > .gitignore`.
	for _, name := range projectFiles {
		s.Permissions.Deny = append(s.Permissions.Deny, "Edit(/"+patternEscaper.Replace(spec.Dir)+"/"+name+")")
	}
}

// permissionMode is dontAsk where it can be. That mode refuses a protected file
// before any hook hears of it.
func (s Spec) permissionMode() string {
	if s.Edit {
		return "default"
	}
	return "dontAsk"
}

func hookRules(tools []string, command string) []hookRule {
	if len(tools) == 0 {
		return nil // an empty matcher would match every tool
	}
	return []hookRule{{Matcher: "^(" + strings.Join(tools, "|") + ")$", Hooks: []hook{{Type: "command", Command: command}}}}
}

// workTools are the built-in tools of an agent that does or doesn't ask to edit.
func (s Spec) workTools(edit bool) []string {
	if s.Bare {
		return nil
	}
	tools := slices.Clone(readTools)
	if s.Internet {
		tools = append(tools, webTools...)
	}
	if s.Edit && edit {
		tools = append(tools, editTools...)
	}
	return tools
}

func (s Spec) leadTools() []string {
	if s.Alone {
		return s.workTools(true)
	}
	return slices.Concat(s.workTools(true), fanOutTools, []string{"ToolSearch"})
}

func (s Server) prefix() string { return "mcp__" + s.Name + "__" }

func (s Server) qualify(tools []string) []string {
	var names []string
	for _, tool := range tools {
		names = append(names, s.prefix()+tool)
	}
	return names
}

type subagentDefinition struct {
	Description string   `json:"description"`
	Prompt      string   `json:"prompt"`
	Tools       []string `json:"tools"`
}

func subagentDefinitions(spec Spec) map[string]subagentDefinition {
	definitions := map[string]subagentDefinition{}
	if spec.Alone {
		return definitions
	}
	for _, sub := range spec.Subagents {
		tools := append(spec.workTools(sub.Edit), spec.Server.qualify(spec.Server.Read)...)
		definitions[sub.Name] = subagentDefinition{Description: sub.Description, Prompt: sub.Prompt, Tools: tools}
	}
	return definitions
}

type mcpConfig struct {
	Servers map[string]mcpServer `json:"mcpServers"`
}

type mcpServer struct {
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Env     env      `json:"env"`
	// AlwaysLoad makes claude wait for the server before its first request.
	AlwaysLoad bool `json:"alwaysLoad"`
}

func newMCPConfig(s Server) mcpConfig {
	return mcpConfig{Servers: map[string]mcpServer{
		s.Name: {Command: s.Command, Args: s.Args, Env: machine.ParseEnv(s.Env), AlwaysLoad: true},
	}}
}
