// Package tools is the MCP surface: how a tool is declared and served, and the tools that read.
// An activity declares the tools that act, and the rules behind those live in plan.
package tools

import (
	"context"
	"errors"
	"os"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tatara/internal/agent"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/secret"
)

// ServerName is the prefix under which claude knows the tools.
const ServerName = "tatara"

// Role says who may call a tool, and what follows.
type Role int

// Subagents get only the Reads tools.
const (
	Reads Role = iota
	Acts
	Ends // acts, and ends the turn
)

// Tool is an MCP tool as the model is told of it.
type Tool struct {
	Name, Description string
	Role              Role
	// Deferred is set for a tool that the agent loads when it needs it.
	Deferred bool

	schema func() *jsonschema.Schema
}

// Declaration is a tool and the type of its input.
type Declaration[In any] struct{ Tool }

// Declare describes a tool. Its schema comes from In.
func Declare[In any](name string, role Role, description string) Declaration[In] {
	return Declaration[In]{Tool{Name: name, Description: description, Role: role, schema: schemaOf[In]}}
}

// OnDemand defers a tool. That suits one with a long description, which only some runs need.
func (d Declaration[In]) OnDemand() Declaration[In] {
	d.Deferred = true
	return d
}

// Handler is a tool and the function that answers it.
type Handler struct {
	Tool
	register func(*mcp.Server, Session)
}

// With binds a tool to the function that answers it. An error reaches the model as a refusal.
func (d Declaration[In]) With(answer func(context.Context, In) (string, error)) Handler {
	return Handler{Tool: d.Tool, register: func(server *mcp.Server, session Session) {
		mcp.AddTool(server, d.Spec(), func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
			text, err := answer(ctx, in)
			if err != nil {
				session.OnRefusal(d.Name, err)
				text = err.Error()
			}
			return result(session.Secrets.Mask(text), err != nil), nil, nil
		})
	}}
}

// Session is what one turn of the agent is served.
type Session struct {
	Handlers  []Handler
	Secrets   *secret.Set
	OnRefusal func(tool string, err error)
}

func result(text string, refused bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: refused}
}

func schemaOf[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[plan.Ref](): {Types: []string{"string", "integer"}},
	}})
	if err != nil {
		panic(err) // the input types are fixed, and a test builds every schema
	}
	return schema
}

// Spec is the tool as a client sees it.
func (t Tool) Spec() *mcp.Tool {
	return &mcp.Tool{
		Name: t.Name, Description: t.Description, InputSchema: t.schema(),
		Meta: mcp.Meta{agent.ResultSizeKey: prompt.LongestResult},
		// claude runs calls in parallel only when they are marked as reads.
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: t.Role == Reads},
	}
}

// Relay is `tatara mcp` as claude is to start it for a turn with these tools.
func Relay(handlers []Handler) (agent.Server, error) {
	self, err := os.Executable()
	server := agent.Server{Name: ServerName, Command: self, Args: []string{"mcp"}}
	for _, handler := range handlers {
		if handler.Role == Reads {
			server.Read = append(server.Read, handler.Name)
		} else {
			server.Act = append(server.Act, handler.Name)
		}
		if handler.Role == Ends {
			server.Final = append(server.Final, handler.Name)
		}
		if handler.Deferred {
			server.Deferred = append(server.Deferred, handler.Name)
		}
	}
	return server, err
}

func newServer(version string) *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: ServerName, Version: version}, nil)
}

var errNoRun = errors.New("this tool needs a run: each of tatara's activities starts claude and serves it these tools. " +
	"Started alone, `tatara mcp` only lists them")

// newListing makes a server that lists tools and refuses every call.
func newListing(version string, listed []Tool) *mcp.Server {
	server := newServer(version)
	for _, tool := range listed {
		server.AddTool(tool.Spec(), func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return result(errNoRun.Error(), true), nil
		})
	}
	return server
}
