package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// tuning is what claude can only be told through its environment.
var tuning = env{
	// "@path" in an issue title would attach that file. This also drops the
	// listing of skills from the lead's requests.
	"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
	"CLAUDE_CODE_DISABLE_CLAUDE_MDS":  "1",
	"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
	"DISABLE_AUTOUPDATER":             "1",

	// Only the run's own subagents exist.
	"CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS": "1",
	"CLAUDE_CODE_FORK_SUBAGENT":               "0",
	// Agent calls of one message still run in parallel, but answer together:
	// in the background, each answer would cost the lead another request.
	"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
	// The default follows the number of cores, though agents mostly wait.
	"CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS": "8",

	// The run's deadline is the only limit on a workflow or a slow MCP call.
	"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS": "0",
	"CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT":    "0",
	"BASH_DEFAULT_TIMEOUT_MS":              "600000",
	"BASH_MAX_TIMEOUT_MS":                  "1800000",
	"MAX_MCP_OUTPUT_TOKENS":                "100000",

	// A tool's description may hold a page of guidance, which claude would cut at 2,048 characters.
	"CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH": "8192",
	// Short tool descriptions for older models too.
	"CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT": "1",
}

// command writes the run's files to Scratch and returns claude's command line.
func command(ctx context.Context, spec Spec, u user, temp string) (*exec.Cmd, error) {
	config := newSettings(spec, u)
	if spec.confined() {
		u.env = u.env.WithRegistries(ctx)
	}
	if spec.confinement == Sandboxed {
		var err error
		if config.Sandbox, err = newSandbox(spec, u, temp); err != nil {
			return nil, err
		}
	}
	files, err := writeFiles(spec, config)
	if err == nil && spec.confinement == Landlocked {
		err = writeLandlockedShell(spec, u, temp)
	}
	if err != nil {
		return nil, fmt.Errorf("preparing claude's files: %w", err)
	}

	cmd := exec.Command(spec.Program, append(flags(spec), files...)...)
	cmd.Dir = spec.Dir
	cmd.Env = environment(spec, u, temp).List()
	cmd.Stdin = strings.NewReader(spec.Prompt) // it can be too long for an argument
	return cmd, nil
}

func environment(spec Spec, u user, temp string) env {
	e := allowed(u.env)
	maps.Copy(e, tuning)
	maps.Copy(e, retryEnv(spec.Timeout))
	e["CLAUDE_CODE_TMPDIR"] = temp
	if spec.Edit {
		maps.Copy(e, u.env.Toolchains())
		e["CLAUDE_ENV_FILE"] = spec.shellEnvFile()
	}
	if spec.confined() {
		maps.Copy(e, u.env.Caches(spec.cacheDir()))
		e["TMPDIR"] = temp
	}
	if spec.confinement == Landlocked {
		e["CLAUDE_CODE_SHELL"] = spec.landlockedShell()
	}
	return e
}

func flags(spec Spec) []string {
	args := []string{
		"--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence",
		// These show that a long answer is still arriving, and what each one used.
		"--include-partial-messages", "--forward-subagent-text",
		// Leaves out the user's and the checkouts' settings, hooks, plugins and
		// servers, and confines the file tools to Dir.
		"--restricted", "--strict-mcp-config",
		// Whatever the settings and their hooks don't allow is refused, never asked about.
		"--permission-mode", spec.permissionMode(), "--permission-prompts", "none",
		"--tools", strings.Join(spec.leadTools(), ","), "--plugin-dir", spec.pluginDir(),
	}
	if spec.Model != "" {
		args = append(args, "--model="+spec.Model)
	}
	if spec.Effort != "" {
		args = append(args, "--effort", spec.Effort)
	}
	if spec.MaxBudgetUSD > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(spec.MaxBudgetUSD, 'f', -1, 64))
	}
	return args
}

func (s Spec) confined() bool   { return s.confinement != Unconfined }
func (s Spec) cacheDir() string { return filepath.Join(s.Scratch, "cache") }
func (s Spec) filesDir() string { return filepath.Join(s.Scratch, "claude") }

// makeTemp creates claude's temporary folder. The sandbox keeps sockets there,
// so its path must be short: with a long one, claude fails or gives the shell
// the folder that the user's own sessions use.
func makeTemp(spec Spec) (string, error) {
	if spec.confined() {
		return os.MkdirTemp("/tmp", "tatara-")
	}
	temp := filepath.Join(spec.Scratch, "tmp")
	return temp, os.MkdirAll(temp, 0o700)
}

// writeFiles returns the flags that name the files it wrote.
func writeFiles(spec Spec, config settings) ([]string, error) {
	for _, dir := range []string{spec.filesDir(), spec.cacheDir()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	}
	if err := writeShellEnv(spec); err != nil {
		return nil, err
	}
	if err := writePlugin(spec); err != nil {
		return nil, err
	}
	var args []string
	for _, file := range []struct {
		flag string
		data []byte
	}{
		{"system-prompt-file", []byte(spec.System)},
		{"settings", encode(config)},
		{"agents", encode(subagentDefinitions(spec))},
		{"mcp-config", encode(newMCPConfig(spec.Server))},
	} {
		path := filepath.Join(spec.filesDir(), file.flag)
		if err := os.WriteFile(path, file.data, 0o600); err != nil {
			return nil, err
		}
		args = append(args, "--"+file.flag, path)
	}
	return args, nil
}

func encode[T settings | mcpConfig | pluginData | map[string]subagentDefinition](value T) []byte {
	data, _ := json.Marshal(value) // these types hold nothing that can't be encoded
	return data
}
