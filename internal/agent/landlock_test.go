package agent_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/model"
)

func TestLandlockSaysWhatItLeavesOpen(t *testing.T) {
	f := setUpShell(t, agent.Landlocked)
	f.shell("true")
	if !slices.ContainsFunc(f.events, func(e agent.Event) bool { return strings.Contains(e.Notice, "leaves its network open") }) {
		t.Errorf("no notice among %v", f.events)
	}
}

// claude runs outside Landlock, and looks for settings and for git's files in its folder.
func TestLandlockKeepsClaudesFolderAsItIs(t *testing.T) {
	f := setUpShell(t, agent.Landlocked)
	f.write(f.inDir("repo/file"), "")
	f.shell("mkdir .claude .git; echo {} > .mcp.json; mv repo moved; mkdir repo/.claude")
	for name, want := range map[string]bool{".claude": false, ".git": false, ".mcp.json": false, "moved": false, "repo/.claude": true} {
		if exists(f.inDir(name)) != want {
			t.Errorf("%s: exists is %t", name, !want)
		}
	}
}

func TestLandlockGrantsNothingThroughALinkThatTheShellMade(t *testing.T) {
	f := setUpShell(t, agent.Landlocked)
	f.write(f.inHome("key"), "PRIVATE")
	cache := filepath.Dir(f.write(f.inDir("dependencies/api/file"), ""))
	f.spec.Writable = []string{cache}
	f.write(f.inDir("swap.sh"), "rm -r dependencies/api && ln -s "+quote(f.home)+" dependencies/api && echo swapped")
	f.write(f.inDir("use.sh"), "cat dependencies/api/key; touch dependencies/api/written")
	f.model.Play(model.Lead(bash("sh swap.sh"), bash("sh use.sh")))
	f.run()
	results := f.model.Last("").Results
	wantText(t, results[0].Text, "swapped")
	wantText(t, results[1].Text, "Permission denied")
	f.neverSent("PRIVATE")
	wantEqual(t, []bool{exists(f.inHome("written"))}, false)
}

// claude reads a command's output from a file in a folder that the shell can write.
func TestALinkInPlaceOfTheOutputShowsNoKey(t *testing.T) {
	f := setUpShell(t, agent.Landlocked)
	secret := f.write(f.inHome("key"), "PRIVATE")
	f.write(f.inDir("repo/swap.sh"), `output=$(readlink /proc/$$/fd/1); ln -sf `+quote(secret)+` "$output" && touch repo/swapped`)
	f.model.Play(model.Lead(bash("sh repo/swap.sh")))
	f.run()
	wantEqual(t, []bool{exists(f.inDir("repo/swapped"))}, true)
	f.neverSent("PRIVATE")
}

func TestAShellOutsideLandlockRunsNothing(t *testing.T) {
	f := setUpShell(t, agent.Landlocked)
	f.spec.Program = f.write(filepath.Join(f.root, "claude"), "#!/bin/sh\nunset CLAUDE_CODE_SHELL\nexec "+quote(f.spec.Program)+` "$@"`)
	f.model.Play(model.Lead(bash("touch ran")))
	f.run()
	wantText(t, f.model.Last("").Result("Bash").Text, "not confined")
	wantEqual(t, []bool{exists(f.inDir("ran"))}, false)
}
