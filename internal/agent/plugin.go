package agent

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The plugin keeps out of each request what the agent doesn't need yet. It only saves bytes: where claude
// doesn't load it, or the model API has no tool search, every tool is offered from the start.
//
//go:embed plugin.js
var pluginHooks string

// pluginData is what the plugin's hooks know of a run.
type pluginData struct {
	// Deferred tools are sent only once the agent loads them. The API adds them
	// at that point of the conversation, so what it has cached stays valid.
	Deferred []string `json:"deferred"`
	// Descriptions take the place of claude's own, by tool.
	Descriptions map[string]string `json:"descriptions"`
	// Environment, unless empty, takes the place of claude's account of the machine and its shell.
	Environment string `json:"environment"`
}

const (
	// claude's own list of the deferred tools is an attachment, and those are turned off.
	toolSearchDescription = "Loads tools that you have but that are not listed yet, so that you can call them. " +
		"Name those that you need, in the same message as your other calls. For all of them the query is `select:%s`. " +
		"Agent sends subagents. Workflow runs many of them, and needs Skill for its manual."
	// claude's own text is mostly about images, notebooks and editing.
	readDescription = "Reads a file by its absolute path, and numbers its lines. A long file comes in pages: give offset and limit to read a part."
)

func newPluginData(spec Spec) pluginData {
	data := pluginData{Deferred: []string{}, Descriptions: map[string]string{}}
	if !spec.Alone {
		data.Deferred = append(spec.Server.qualify(spec.Server.Deferred), fanOutTools...)
		data.Descriptions["ToolSearch"] = fmt.Sprintf(toolSearchDescription, strings.Join(data.Deferred, ","))
	}
	if !spec.Edit {
		data.Descriptions["Read"] = readDescription
		data.Environment = "Your working folder is " + spec.Dir + "."
	}
	return data
}

func (s Spec) pluginDir() string { return filepath.Join(s.filesDir(), "plugin") }

func writePlugin(spec Spec) error {
	for name, text := range map[string]string{
		".claude-plugin/plugin.json": `{"name": "tatara"}`,
		"hooks/hooks.json":           `{"modules": ["./register.js"]}`,
		"hooks/register.js":          fmt.Sprintf("const run = %s\n%s", encode(newPluginData(spec)), pluginHooks),
	} {
		path := filepath.Join(spec.pluginDir(), name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
