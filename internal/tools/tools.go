// Package tools is the MCP surface. It turns calls into plan actions and reads; the rules live in plan.
package tools

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tatara/internal/agent"
	"tatara/internal/plan"
	"tatara/internal/prompt"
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

// Tool is one MCP tool.
type Tool struct {
	Name, Description string
	Role              Role
	// Activities serve the tool; with none listed, all do.
	Activities []plan.Activity

	schema   func() *jsonschema.Schema
	register func(*mcp.Server, *mcp.Tool, *Run)
}

var proposing = []plan.Activity{plan.Brainstorm, plan.HealthCheck}

var all = []Tool{
	define(Tool{Name: "propose_issue", Role: Acts, Activities: proposing,
		Description: "Add a proposal to the plan; it is filed when you finish. body: Markdown. " +
			"evidence: each a path or path:line from the repo's root, repo#N or repo!N. " +
			"decisions: 2 or 3 options each; recommended is an option's name. " +
			"systemicId: a short slug shared by a group. distinctFrom: look-alikes (repo#N) that you read and found different."},
		(*Run).propose),
	define(Tool{Name: "skip_brainstorm", Role: Ends, Activities: []plan.Activity{plan.Brainstorm},
		Description: "End the run at once with nothing to propose. reason: one line."},
		(*Run).skip),
	define(Tool{Name: "comment_on_issue", Role: Acts, Activities: []plan.Activity{plan.HealthCheck},
		Description: "Add a comment on an open issue to the plan. duplicateOf: the issue (repo#N) that this one repeats."},
		(*Run).comment),
	define(Tool{Name: "change_summary", Role: Acts, Activities: []plan.Activity{plan.Implement},
		Description: "Give the PR's title and Markdown body once your edits are done. It also checks that they can be published."},
		(*Run).summarize),
	define(Tool{Name: "decline_implementation", Role: Ends, Activities: []plan.Activity{plan.Implement},
		Description: "End the run with no change. The reason is posted on the issue."},
		(*Run).decline),
	define(Tool{Name: "checkout_repo", Description: "Clone a repository (full path, or bare name if unique); returns its folder."},
		(*Run).checkout),
	define(Tool{Name: "search_issues", Description: "The 10 open issues and past proposals nearest to a text, best first."},
		(*Run).search),
	define(Tool{Name: "read_issue", Description: "An issue's full text and comments."},
		(*Run).readIssue),
	define(Tool{Name: "read_ci_failure", Description: "Failing jobs and the ends of their logs, on main or on MR number."},
		(*Run).readFailure),
}

var errNoRun = errors.New("this tool needs a run: `tatara brainstorm`, `tatara health-check` and `tatara implement` " +
	"start claude and serve it these tools. Started alone, `tatara mcp` only lists them")

func define[In any](tool Tool, handle func(*Run, context.Context, In) (string, error)) Tool {
	tool.schema = schemaOf[In]
	tool.register = func(server *mcp.Server, spec *mcp.Tool, run *Run) {
		if run == nil {
			server.AddTool(spec, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return result("", errNoRun), nil
			})
			return
		}
		mcp.AddTool(server, spec, func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
			text, err := handle(run, ctx, in)
			if errors.As(err, &plan.Unchecked{}) {
				run.Hampered.Store(true)
			}
			if err != nil {
				err = errors.New(run.Secrets.Mask(err.Error()))
				run.Log.Info(fmt.Sprintf("Refused %s: %v", tool.Name, err))
			}
			return result(run.Secrets.Mask(text), err), nil, nil
		})
	}
	return tool
}

func result(text string, err error) *mcp.CallToolResult {
	if err != nil {
		text = err.Error()
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil}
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

// For returns the tools that an activity serves.
func For(activity plan.Activity) []Tool {
	return slices.DeleteFunc(slices.Clone(all), func(tool Tool) bool {
		return tool.Activities != nil && !slices.Contains(tool.Activities, activity)
	})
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

func newServer(version string, served []Tool, run *Run) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: ServerName, Version: version}, nil)
	for _, tool := range served {
		tool.register(server, tool.Spec(), run)
	}
	return server
}
