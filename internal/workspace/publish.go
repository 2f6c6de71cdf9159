package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// ErrBranchTaken means that a branch is not tatara's to replace.
var ErrBranchTaken = errors.New("tatara never overwrites a person's commits")

// The trailer names the tree that tatara committed. A commit that a person adds
// lacks it, and one that a person amends or rebases no longer matches it.
const ownTrailer = "Tatara-Tree: "

// Commit is the one commit that tatara puts on a branch.
type Commit struct {
	Tree, Subject string
	Name, Email   string
}

// CheckBranch returns ErrBranchTaken when Publish would.
func (w *Workspace) CheckBranch(ctx context.Context, source Source, branch string) error {
	s, err := w.open(ctx, source)
	if err != nil {
		return err
	}
	defer s.mu.Unlock()
	return retry(ctx, func() error {
		_, _, err := s.ownTip(ctx, branch)
		return err
	})
}

// Publish makes branch hold commit on top of the source's head. It replaces
// only a commit of tatara's own, which an interrupted run left there.
func (w *Workspace) Publish(ctx context.Context, source Source, branch string, commit Commit) error {
	s, err := w.open(ctx, source)
	if err != nil {
		return err
	}
	defer s.mu.Unlock()
	out, err := s.run(ctx, call{
		args:  []string{"commit-tree", "-p", source.Head, commit.Tree},
		stdin: []byte(commit.Subject + "\n\n" + ownTrailer + commit.Tree + "\n"),
		env: []string{"GIT_AUTHOR_NAME=" + commit.Name, "GIT_AUTHOR_EMAIL=" + commit.Email,
			"GIT_COMMITTER_NAME=" + commit.Name, "GIT_COMMITTER_EMAIL=" + commit.Email},
	})
	if err != nil {
		return err
	}
	ref := "refs/heads/" + branch
	return retry(ctx, func() error {
		tip, text, err := s.ownTip(ctx, branch)
		if err != nil || strings.HasPrefix(text, "tree "+commit.Tree+"\nparent "+source.Head+"\n") {
			return err
		}
		_, err = s.run(ctx, call{remote: true, args: []string{
			"push", "--quiet", "--force-with-lease=" + ref + ":" + tip, "--", source.URL, strings.TrimSpace(string(out)) + ":" + ref,
		}})
		return err
	})
}

// ownTip returns the id and the text of the commit at a remote branch, or nothing when there is no such branch.
func (s *store) ownTip(ctx context.Context, branch string) (tip, text string, err error) {
	if strings.EqualFold(branch, s.source.Branch) {
		return "", "", fmt.Errorf("%s is the default branch, and %w", branch, ErrBranchTaken)
	}
	ref := "refs/heads/" + branch
	listed, err := s.run(ctx, call{remote: true, args: []string{"ls-remote", "--heads", "--", s.source.URL, ref}})
	for line := range strings.SplitSeq(string(listed), "\n") {
		if id, found := strings.CutSuffix(line, "\t"+ref); found {
			tip = id
		}
	}
	if err != nil || tip == "" {
		return "", "", err
	}
	if err := s.fetch(ctx, tip); err != nil {
		return "", "", err
	}
	if text, err = s.git(ctx, "cat-file", "commit", tip); err != nil {
		return "", "", err
	}
	first, _, _ := strings.Cut(text, "\n")
	if !strings.HasSuffix(text, "\n"+ownTrailer+strings.TrimPrefix(first, "tree ")) {
		return "", "", fmt.Errorf("the branch %s holds someone else's work, and %w: open a change from it, or delete it", branch, ErrBranchTaken)
	}
	return tip, text, nil
}
