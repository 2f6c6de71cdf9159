package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"tatara/internal/fault"
	"tatara/internal/files"
)

// The files of the agent's .git that tatara reads. They are data: they name paths, and can't name a program.
const (
	agentIndex    = ".git/index"
	agentExcludes = ".git/info/exclude"
	maxAgentFile  = 256 << 20
)

// createAgentGit makes the checkout a repository, on a branch or, without one, detached.
func (c *checkout) createAgentGit(ctx context.Context, branch string) error {
	agent := &store{dir: filepath.Join(c.dir, ".git")}
	if err := files.RemoveAll(agent.dir); err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(agent.dir, "objects"), os.DirFS(filepath.Join(c.store.dir, "objects"))); err != nil {
		return err
	}
	if err := c.store.copyShallow(agent); err != nil {
		return err
	}
	head := c.base
	if c.merge != nil {
		head = c.merge.ours
		if err := agent.writeFile("MERGE_HEAD", c.merge.theirs); err != nil {
			return err
		}
	}
	commands := [][]string{initArgs(head), {"update-ref", "--no-deref", "HEAD", head}}
	if branch != "" {
		commands = [][]string{initArgs(head), {"symbolic-ref", "HEAD", branchPrefix + branch}, {"update-ref", "HEAD", head}}
	}
	for _, args := range commands {
		if err := agent.do(ctx, call{workTree: c.dir, env: placeholderIdentity, args: args}); err != nil {
			return err
		}
	}
	return c.resetAgentGit(ctx)
}

// resetAgentGit has the agent's git see the tracked files as they were written, and not see the settled ones.
func (c *checkout) resetAgentGit(ctx context.Context) error {
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if info, err := root.Lstat(".git"); err != nil || !info.IsDir() {
		return nil
	}
	index, err := c.indexForAgent(ctx)
	if err != nil {
		return err
	}
	err = errors.Join(files.Replace(root, agentIndex, index, 0o600), files.Replace(root, agentExcludes, c.settled.patterns(), 0o600))
	if err != nil {
		return err
	}
	// git goes by the index's own time to tell which files could have changed without a trace in theirs.
	info, err := os.Stat(c.written())
	if err != nil {
		return err
	}
	return root.Chtimes(agentIndex, time.Time{}, info.ModTime())
}

// indexForAgent returns the index of the files as they were written, with both sides of each conflict.
func (c *checkout) indexForAgent(ctx context.Context) ([]byte, error) {
	written, err := os.ReadFile(c.written())
	if err != nil || c.merge == nil {
		return written, err
	}
	index := filepath.Join(c.private, "conflicted")
	if err := os.WriteFile(index, written, 0o600); err != nil {
		return nil, err
	}
	if err := c.updateIndex(ctx, index, c.merge.indexLines(), "--index-info"); err != nil {
		return nil, err
	}
	return os.ReadFile(index)
}

// readAgentIndex returns what the agent has told its git to track, or nil when there is no such index.
func (c *checkout) readAgentIndex(ctx context.Context) (map[string]entry, error) {
	content, err := c.readAgentFile(agentIndex)
	if err != nil || content == nil {
		return nil, err
	}
	index := filepath.Join(c.private, "agent")
	if err := os.WriteFile(index, content, 0o600); err != nil {
		return nil, err
	}
	entries, err := c.readIndex(ctx, index)
	if err != nil && ctx.Err() == nil {
		return nil, fault.Final.Errorf("%s is damaged or split: delete it, and run `git -c core.splitIndex=false reset`", agentIndex)
	}
	return entries, err
}

// readAgentFile returns nil unless name is an ordinary file inside the checkout.
func (c *checkout) readAgentFile(name string) ([]byte, error) {
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	// Without the flag, a pipe that took the file's place just now would block for good.
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxAgentFile))
}
