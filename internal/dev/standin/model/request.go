package model

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// A Request is one call to the Messages API.
type Request struct {
	Raw    []byte
	Path   string
	Header http.Header

	Model, Effort string
	System        string
	// Prompt is the text of the first user message.
	Prompt string
	// Heard is all that followed the prompt and that the model did not write:
	// tool results, notifications and claude's reminders.
	Heard string
	// Tools are the full names of the tools on offer. Unloaded are those of them
	// that the request only names, in the description of ToolSearch.
	Tools, Unloaded []string
	// Results are those of the whole conversation, in the order of their calls.
	Results []ToolResult

	// Agent names the script that answered: an Agent's match, the tool that
	// was Offered, or "" for the lead.
	Agent string
	// Step is the position in that script, from 0.
	Step int
}

// A ToolResult is what a tool call gave back to the model.
type ToolResult struct {
	// Tool is the name that was called, bare for an MCP tool.
	Tool    string
	Text    string
	IsError bool
}

// Result returns the latest result of a tool, or the zero value.
func (r Request) Result(tool string) ToolResult {
	var latest ToolResult
	for _, result := range r.Results {
		if result.Tool == tool {
			latest = result
		}
	}
	return latest
}

// fullName returns the name under which a tool is offered, or else tool itself.
func (r Request) fullName(tool string) (name string, offered bool) {
	for _, name := range r.Tools {
		if bare(name) == tool {
			return name, true
		}
	}
	return tool, false
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	ToolName  string          `json:"tool_name"`
	Content   content         `json:"content"`
	IsError   bool            `json:"is_error"`
}

// content is a list of blocks, which the API lets a plain string stand for.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var parts []string
	for _, b := range c {
		switch b.Type {
		case "text":
			parts = append(parts, b.Text)
		case "tool_result":
			parts = append(parts, b.Content.text())
		}
	}
	return strings.Join(parts, "\n")
}

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

func parseRequest(raw []byte) (Request, error) {
	var body struct {
		Model        string    `json:"model"`
		System       content   `json:"system"`
		Messages     []message `json:"messages"`
		Tools        []Tool    `json:"tools"`
		OutputConfig struct {
			Effort string `json:"effort"`
		} `json:"output_config"`
	}
	if err := json.Unmarshal(raw, &body); err != nil {
		return Request{}, err
	}
	r := Request{Raw: raw, Model: body.Model, Effort: body.OutputConfig.Effort, System: body.System.text()}
	r.Tools, r.Unloaded = toolNames(body.Tools)
	for i, m := range body.Messages {
		switch {
		case i == 0:
			r.Prompt = m.Content.text()
		case m.Role != "assistant":
			r.Heard += m.Content.text() + "\n"
		case m.Content.text() != waiting:
			r.Step++
		}
	}
	r.Results = toolResults(body.Messages)
	return r, nil
}

// placeholder is a tool that claude sends only to keep the API's tool search turned on.
const placeholder = "DeferredToolPlaceholder"

var loadingQuery = regexp.MustCompile("`select:([\\w,]+)`")

func toolNames(tools []Tool) (offered, unloaded []string) {
	var loadable []string
	for _, tool := range tools {
		if tool.Name != placeholder {
			offered = append(offered, tool.Name)
		}
		if query := loadingQuery.FindStringSubmatch(tool.Description); query != nil {
			loadable = strings.Split(query[1], ",")
		}
	}
	unloaded = slices.DeleteFunc(loadable, func(name string) bool { return slices.Contains(offered, name) })
	return append(offered, unloaded...), unloaded
}

func toolResults(messages []message) []ToolResult {
	var results []ToolResult
	position := map[string]int{}
	for _, m := range messages {
		for _, b := range m.Content {
			switch b.Type {
			case "tool_use":
				position[b.ID] = len(results)
				results = append(results, ToolResult{Tool: bare(b.Name)})
			case "tool_result":
				if i, ok := position[b.ToolUseID]; ok {
					results[i].Text, results[i].IsError = b.Content.text(), b.IsError
				}
			}
		}
	}
	return results
}

// bare strips the "mcp__server__" from a tool's name.
func bare(tool string) string {
	if parts := strings.SplitN(tool, "__", 3); len(parts) == 3 && parts[0] == "mcp" {
		return parts[2]
	}
	return tool
}
