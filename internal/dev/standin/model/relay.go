package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// heartbeat is how often a waiting stream shows life. claude gives up on a
// stream, and on a subagent, that is silent for a few minutes.
const heartbeat = 10 * time.Second

// A Question is a request as someone who follows its conversation needs it.
type Question struct {
	// Session names one run of claude. Subagent names a conversation in it, and is "" for the main one.
	Session, Subagent string
	// Bytes is the size of the whole request.
	Bytes  int
	System string
	Tools  []Tool
	// Opening is true when the model has not spoken in this conversation yet.
	Opening bool
	// News is what followed the model's last turn.
	News []News
}

// News is a tool's result, or plain text when it has no Tool.
type News struct {
	ToolResult
	// Call counts the last turn's calls from 1. Results come in any order.
	Call int
}

// A Tool is on offer in a Question. An MCP tool is named bare.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

// A Turn is the model's answer to a Question.
type Turn struct {
	Text  string
	Calls []ToolCall
}

// A ToolCall names a tool, bare for an MCP tool, and holds a JSON object.
type ToolCall struct {
	Tool  string
	Input json.RawMessage
}

// Relay serves the Messages API with turns that come from outside. It calls ask
// once for each turn, however often claude repeats the request, and ask may
// take days. An error from ask fails that turn for good.
func Relay(ask func(Question) (Turn, error)) http.Handler {
	return &relay{ask: ask, exchanges: map[position]*exchange{}}
}

type relay struct {
	ask       func(Question) (Turn, error)
	mu        sync.Mutex
	exchanges map[position]*exchange
}

// A position names a turn. The prompt is part of it, since claude starts a
// conversation anew from a summary when it grows too long.
type position struct {
	session, subagent, prompt string
	turnsTaken                int
}

// An exchange is one turn. Its turn and err are valid once done is closed.
type exchange struct {
	serial int
	done   chan struct{}
	turn   Turn
	err    error
}

// relayedBody is what a relay needs of a request beyond what a script does.
type relayedBody struct {
	Stream   bool      `json:"stream"`
	Messages []message `json:"messages"`
	Tools    []Tool    `json:"tools"`
}

func (s *relay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v1/messages" {
		writeError(w, reply{status: http.StatusNotFound})
		return
	}
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var body relayedBody
	request, err := parseRequest(raw)
	if err != nil || json.Unmarshal(raw, &body) != nil {
		writeError(w, reply{status: http.StatusBadRequest})
		return
	}
	request.Header = r.Header
	e := s.join(request, body)
	if body.Stream {
		e.stream(w, r, request)
	} else {
		e.sendWhole(w, r, request)
	}
}

// join returns the request's exchange, and starts it unless the request is a repeat.
func (s *relay) join(request Request, body relayedBody) *exchange {
	question, turnsTaken := newQuestion(request, body)
	at := position{question.Session, question.Subagent, request.Prompt, turnsTaken}
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.exchanges[at]; ok {
		return known
	}
	e := &exchange{serial: len(s.exchanges) + 1, done: make(chan struct{})}
	s.exchanges[at] = e
	go func() {
		defer close(e.done)
		e.turn, e.err = s.ask(question)
	}()
	return e
}

func newQuestion(request Request, body relayedBody) (q Question, turnsTaken int) {
	q = Question{
		Session:  request.Header.Get("X-Claude-Code-Session-Id"),
		Subagent: request.Header.Get("X-Claude-Code-Agent-Id"),
		Bytes:    len(request.Raw),
		System:   request.System,
	}
	for _, tool := range body.Tools {
		if tool.Name != placeholder {
			tool.Name = bare(tool.Name)
			q.Tools = append(q.Tools, tool)
		}
	}
	var calls content
	for _, m := range body.Messages {
		if m.Role == "assistant" {
			turnsTaken++
			calls = slices.DeleteFunc(m.Content, func(b block) bool { return b.Type != "tool_use" })
			q.News = nil
			continue
		}
		for _, b := range m.Content {
			b.Content = withDefinitions(b.Content, q.Tools)
			q.News = append(q.News, heard(b, calls))
		}
	}
	q.Opening = turnsTaken == 0
	return q, turnsTaken
}

// withDefinitions puts each tool that a result refers to in the place of the reference, as the API does.
func withDefinitions(result content, tools []Tool) content {
	for i, b := range result {
		for _, tool := range tools {
			if b.Type == "tool_reference" && tool.Name == bare(b.ToolName) {
				result[i] = block{Type: "text", Text: fmt.Sprintf("TOOL %s\n%s\nInput schema: %s", tool.Name, tool.Description, tool.Schema)}
			}
		}
	}
	return result
}

// heard turns a block into news, with the call that it answers.
func heard(b block, calls content) News {
	news := News{ToolResult: ToolResult{Text: cmp.Or(content{b}.text(), "(no text)"), IsError: b.IsError}}
	news.Call = 1 + slices.IndexFunc(calls, func(call block) bool { return call.ID == b.ToolUseID })
	if news.Call > 0 {
		news.Tool = bare(calls[news.Call-1].Name)
	}
	return news
}

// stream opens the message and its text block at once, and adds nothing to that
// text, again and again, until the turn comes.
func (e *exchange) stream(w http.ResponseWriter, r *http.Request, request Request) {
	const openingEvents = 2
	empty := e.events(request, Turn{})
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, strings.Join(empty[:openingEvents], ""))
	for {
		_, _ = io.WriteString(w, empty[openingEvents])
		_ = http.NewResponseController(w).Flush()
		select {
		case <-time.After(heartbeat):
		case <-r.Context().Done():
			return
		case <-e.done:
			if e.err == nil {
				_, _ = io.WriteString(w, strings.Join(e.events(request, e.turn)[openingEvents:], ""))
			}
			return
		}
	}
}

// events returns a turn as server-sent events.
func (e *exchange) events(request Request, turn Turn) []string {
	recorder := httptest.NewRecorder()
	writeMessage(recorder, request, e.serial, turn.blocks(request))
	return strings.SplitAfter(recorder.Body.String(), "\n\n")
}

// sendWhole answers without a stream, as claude asks for after a stream broke.
func (e *exchange) sendWhole(w http.ResponseWriter, r *http.Request, request Request) {
	select {
	case <-r.Context().Done():
		return
	case <-e.done:
	}
	if e.err != nil {
		writeError(w, reply{status: http.StatusBadRequest, message: e.err.Error()})
		return
	}
	stop := "end_turn"
	var parts []string
	for i, b := range e.turn.blocks(request) {
		if b.Type == "tool_use" {
			stop = "tool_use"
			parts = append(parts, fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%s,"input":%s}`, e.serial, i, quote(b.Name), b.Input))
		} else {
			parts = append(parts, fmt.Sprintf(`{"type":"text","text":%s}`, quote(b.Text)))
		}
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[%s],"stop_reason":%q,`+
		`"usage":{"input_tokens":%d,"output_tokens":1}}`,
		e.serial, quote(request.Model), strings.Join(parts, ","), stop, len(request.Raw)/bytesPerToken)
}

// blocks always starts with a text block, which stream has opened already.
func (t Turn) blocks(request Request) []block {
	steps := []Step{Say(t.Text)}
	for _, call := range t.Calls {
		steps = append(steps, Call(call.Tool, call.Input))
	}
	return Together(steps...)(request).blocks
}
