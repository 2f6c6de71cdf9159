package workspace

import (
	"context"
	"errors"
	"regexp"
	"strconv"

	"tatara/internal/fault"
)

var objectName = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// fetch brings in one commit without its history.
func (s *store) fetch(ctx context.Context, commit string) error {
	return s.fetchHistory(ctx, commit, 1)
}

// fetchRecent brings in about this many commits from the source's head.
func (s *store) fetchRecent(ctx context.Context, commits int) error {
	const firstDepth = 8
	head := s.source.Head
	return s.deepen(ctx, max(min(commits, firstDepth), s.depths[head]), commits, func(depth int) error { return s.fetchHistory(ctx, head, depth) })
}

// deepen fetches to a first depth, and works out from what came how deep it must go for this many commits. Depth counts
// along every parent, so where there are many merges a small depth is enough, and a large one would bring most of the history.
func (s *store) deepen(ctx context.Context, depth, commits int, fetch func(depth int) error) error {
	if err := fetch(depth); err != nil {
		return err
	}
	ids, err := s.revList(ctx, "--max-count="+strconv.Itoa(commits), s.source.Head)
	count := len(ids)
	if err != nil || count == commits || count < depth {
		return err
	}
	return fetch((depth*commits + count - 1) / count)
}

// fetchHistory brings in a commit and its ancestors, to this many generations in all.
func (s *store) fetchHistory(ctx context.Context, commit string, depth int) error {
	err := retry(ctx, func() error { return s.fetchOnce(ctx, commit, depth) })
	if commit == s.source.Head {
		// The branch was rewritten after the survey, and the next survey sees its new head.
		return passingIfGone(err)
	}
	return err
}

// passingIfGone is for a commit that was a branch's head: if it is gone, the next look at the branch finds another.
func passingIfGone(err error) error {
	if errors.Is(err, errCommitGone) {
		return fault.Passing.Mark(err)
	}
	return err
}

func (s *store) fetchOnce(ctx context.Context, commit string, depth int) error {
	if s.depths[commit] >= depth {
		return nil
	}
	return s.fetchTogether(ctx, depth, commit)
}

func (s *store) fetchTogether(ctx context.Context, depth int, commits ...string) error {
	args := []string{"fetch", "--quiet", "--depth=" + strconv.Itoa(depth), "--no-tags", "--", s.source.URL}
	for _, commit := range commits {
		if !objectName.MatchString(commit) {
			return fault.Final.Errorf("%q is not a full commit id", commit)
		}
		// With a ref for each commit, git tells the remote what it has, and later fetches bring only what differs.
		args = append(args, commit+":refs/fetched/"+commit)
	}
	if err := s.do(ctx, call{remote: true, args: args}); err != nil {
		return err
	}
	for _, commit := range commits {
		s.depths[commit] = depth
	}
	if depth == 1 {
		return nil
	}
	// To fetch one of the ancestors alone would cut the history off there.
	ancestors, err := s.revList(ctx, commits...)
	for _, id := range ancestors {
		s.depths[id] = max(s.depths[id], 1)
	}
	return err
}
