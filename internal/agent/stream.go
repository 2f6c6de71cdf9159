package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tatara/internal/markdown"
)

// A record is one line of claude's stream-json output. Its type and subtype
// say which fields are set.
type record struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`

	// system/init
	Session   string        `json:"session_id"`
	Dir       string        `json:"cwd"`
	Version   string        `json:"claude_code_version"`
	Model     string        `json:"model"`
	KeySource string        `json:"apiKeySource"`
	Sandboxed bool          `json:"sandbox_enabled"`
	Servers   []serverState `json:"mcp_servers"`

	// system/api_retry, and tool_progress for a subagent
	retry
	SubagentRetry *retry `json:"subagent_retry"`

	// system/background_tasks_changed
	Tasks []struct{} `json:"tasks"`

	// system/task_progress
	Workflow []workflowAgent `json:"workflow_progress"`

	// system/task_notification; Failure is set when a subagent died of an API error
	Failure *struct{} `json:"failure"`

	// assistant and user; Parent is set for a subagent, and Error when claude
	// speaks in the model's place
	Parent  string  `json:"parent_tool_use_id"`
	Message message `json:"message"`
	Error   string  `json:"error"`

	// stream_event, which only the lead has
	MessageID string `json:"api_message_id"`
	Event     struct {
		Message message      `json:"message"`
		Usage   messageUsage `json:"usage"`
	} `json:"event"`

	// result
	IsError   bool                  `json:"is_error"`
	Result    string                `json:"result"`
	Errors    []string              `json:"errors"`
	APIStatus int                   `json:"api_error_status"`
	CostUSD   float64               `json:"total_cost_usd"`
	Usage     map[string]modelUsage `json:"modelUsage"`
	Denials   []denial              `json:"permission_denials"`
}

// kind is the record's type, or the subtype of a system record.
func (r record) kind() string {
	if r.Type == "system" {
		return r.Subtype
	}
	return r.Type
}

// A retry follows a failed request. Status is 0 when there was no answer.
type retry struct {
	Attempt int `json:"attempt"`
	Status  int `json:"error_status"`
}

type message struct {
	ID      string       `json:"id"`
	Model   string       `json:"model"`
	Content []block      `json:"content"`
	Usage   messageUsage `json:"usage"`
}

type messageUsage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

type serverState struct {
	Name   string `json:"name"`
	Status string `json:"status"`
}

type denial struct {
	ToolUseID string `json:"tool_use_id"`
}

type workflowAgent struct {
	ID    string `json:"agentId"`
	Label string `json:"label"`
	Model string `json:"model"`
	State string `json:"state"`
	// Tokens is the size of its conversation, and not the sum of its requests.
	Tokens    int64 `json:"tokens"`
	ToolCalls int64 `json:"toolCalls"`

	// claude cuts these texts short.
	Prompt   string `json:"promptPreview"`
	LastTool string `json:"lastToolName"`
	LastCall string `json:"lastToolSummary"`
	Result   string `json:"resultPreview"`
	Error    string `json:"error"`
}

func (a workflowAgent) failed() bool { return a.State == "error" }

type modelUsage struct {
	Input      int64 `json:"inputTokens"`
	Output     int64 `json:"outputTokens"`
	CacheRead  int64 `json:"cacheReadInputTokens"`
	CacheWrite int64 `json:"cacheCreationInputTokens"`
}

type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`

	// tool_use
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`

	// tool_result
	ToolUseID string          `json:"tool_use_id"`
	IsError   bool            `json:"is_error"`
	Content   json.RawMessage `json:"content"`
}

// toolInput holds the inputs that can say in a few words what a call is about.
type toolInput struct {
	Title       string `json:"title"`
	PRTitle     string `json:"pr_title"`
	Description string `json:"description"`
	Command     string `json:"command"`
	File        string `json:"file_path"`
	Pattern     string `json:"pattern"`
	Query       string `json:"query"`
	URL         string `json:"url"`
	Skill       string `json:"skill"`
	Reason      string `json:"reason"`
	Repo        string `json:"repo"`
	Number      int    `json:"number"`
}

// detail says in a few words what a tool call is about.
func (b block) detail(dir string) string {
	var in toolInput
	_ = json.Unmarshal(b.Input, &in) // a field of another type is passed over
	if in.Number > 0 {
		in.Repo += fmt.Sprintf("#%d", in.Number)
	}
	detail := cmp.Or(in.Title, in.PRTitle, in.Description, in.Command, in.File, in.Pattern, in.Query, in.URL, in.Skill, in.Reason, in.Repo)
	return markdown.Brief(strings.ReplaceAll(detail, dir+"/", ""), longestDetail)
}

// parseRecord reports false for the warnings that share the terminal. It takes
// a record that has escape sequences around it or a field of an unexpected
// type. One that was cut off comes back empty: it may hold the model's words,
// so it must not pass for a warning.
func parseRecord(line string) (record, bool) {
	start := strings.Index(line, `{"`)
	if start < 0 || strings.TrimSpace(ansi.Strip(line[:start])) != "" {
		return record{}, false
	}
	var r record
	_ = json.NewDecoder(strings.NewReader(line[start:])).Decode(&r)
	return r, true
}

const (
	longestDetail  = 100
	longestMessage = 400
)
