package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"

	"tatara/internal/fault"
)

// Publish makes branch hold commit on top of the source's head. It replaces
// only a lone commit of tatara's own, which an interrupted run left there.
func (w *Workspace) Publish(ctx context.Context, source Source, branch string, commit Commit) error {
	commit.parents = []string{source.Head}
	var id string
	return w.withBranches(ctx, source, func(s *store, tips branchTips) error {
		tip, err := s.ownTip(ctx, tips, branch)
		if err != nil {
			return err
		}
		// The ids are equal when an earlier push got through and only its reply was lost.
		if tip.fulfils(commit) || id != "" && tip.id == id {
			return nil
		}
		if id == "" {
			if id, err = s.makeCommit(ctx, branch, commit); err != nil {
				return err
			}
		}
		return s.moveBranch(ctx, branch, tip.id, id)
	})
}

// makeCommit puts the commit that is to be published in the store, and returns its id.
func (s *store) makeCommit(ctx context.Context, branch string, commit Commit) (string, error) {
	id, err := s.writeCommit(ctx, commit)
	switch {
	case err != nil:
		return "", err
	case commit.Remake != nil:
		return s.remake(ctx, branch, commit, id)
	case len(commit.SigningKey) > 0:
		return s.signCommit(ctx, id, commit.SigningKey)
	}
	return id, nil
}

// remake has the forge make the commit anew. The objects get there under a ref that is not a branch, so
// no CI starts. That ref is named after the branch, so a repeat replaces and removes what a kill left.
func (s *store) remake(ctx context.Context, branch string, commit Commit, unsigned string) (string, error) {
	ref := fmt.Sprintf("refs/tatara/%x", sha256.Sum256([]byte(branch)))
	if err := s.push(ctx, unsigned, ref, "--force"); err != nil {
		return "", err
	}
	// A ref that can't be removed harms nothing, and must not hold up the change.
	defer func() { _ = s.push(ctx, "", ref, "--force") }()
	id, err := commit.Remake(ctx, commit.Message(), commit.Tree, commit.parents)
	if err != nil {
		return "", err
	}
	// A forge refuses the push of a commit that was fetched without its parent, unless a branch already has it.
	remade, err := s.readRemoteCommit(ctx, id, 2)
	if err != nil {
		return "", err
	}
	if !remade.holds(commit) || !remade.isOwn() {
		return "", fault.Final.Errorf("the forge made the commit %s, which is not the one that tatara asked for", id)
	}
	return id, nil
}

// moveBranch moves a remote branch only if it is still at from. An empty id stands for no branch.
func (s *store) moveBranch(ctx context.Context, branch, from, to string) error {
	ref := branchPrefix + branch
	return s.push(ctx, to, ref, "--force-with-lease="+ref+":"+from)
}

// push sets a remote ref to a commit, or deletes the ref when id is empty.
func (s *store) push(ctx context.Context, id, ref, force string) error {
	return s.do(ctx, call{remote: true, args: []string{"push", "--quiet", force, "--", s.source.URL, id + ":" + ref}})
}
