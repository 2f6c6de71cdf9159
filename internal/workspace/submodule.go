package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tatara/internal/fault"
)

// ErrSubmodule refuses a change in a submodule or to one.
var ErrSubmodule = fault.Final.Errorf("tatara publishes no change to a submodule, other than its removal")

// maxSubmoduleDepth bounds how far submodules of submodules are followed.
const maxSubmoduleDepth = 4

// SubmoduleAccess says which repositories may be read as submodules.
type SubmoduleAccess struct {
	// Root is the web address of the source's forge, with any subpath. No other host is ever asked.
	Root string
	// MayRead is asked before each repository, such as acme/lib, is fetched with the token. Its error is the reason not to.
	MayRead func(ctx context.Context, repository string) error
}

// CheckoutSubmodules fills the submodules of a checkout, and theirs in turn. It is called before anything
// runs there. Each submodule that stays empty gets a note, which is a sentence for the agent and the log.
func (w *Workspace) CheckoutSubmodules(ctx context.Context, source Source, access SubmoduleAccess) (notes []string, err error) {
	filler := &submoduleFiller{access: access, token: source.Token, private: w.Private()}
	err = w.withCheckout(ctx, source, func(c *checkout) error { return filler.fillAll(ctx, c, nil) })
	return filler.notes, err
}

type submoduleFiller struct {
	access  SubmoduleAccess
	token   string
	private string
	notes   []string
}

// fillAll fills the submodules of c, which itself lies within the submodules at these paths.
func (f *submoduleFiller) fillAll(ctx context.Context, c *checkout, within []string) error {
	links, err := c.submoduleLinks(ctx, c.written())
	if err != nil || len(links) == 0 {
		return err
	}
	declared, err := c.store.declaredSubmodules(ctx, c.base)
	if err != nil {
		return err
	}
	for _, link := range links {
		if c.submodules[link.path] != nil {
			continue
		}
		paths := append(slices.Clone(within), link.path)
		s, err := f.fetch(ctx, c.store.source.URL, declared[link.path], link.commit, len(paths))
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			f.notes = append(f.notes, fmt.Sprintf("The submodule %q is empty: %v.", path.Join(paths...), err))
			continue
		}
		sub, err := c.fillSubmodule(ctx, s, link)
		if err != nil {
			return err
		}
		if err := f.fillAll(ctx, sub, paths); err != nil {
			return err
		}
	}
	return nil
}

// fetch returns a new store with a submodule's commit, or why there is none.
func (f *submoduleFiller) fetch(ctx context.Context, parentURL string, declared declaration, commit string, depth int) (*store, error) {
	switch {
	case declared.url == "":
		return nil, errors.New(".gitmodules gives no address for it")
	case declared.skipped:
		return nil, errors.New(".gitmodules says update = none")
	case depth > maxSubmoduleDepth:
		return nil, errors.New("it is nested too deeply")
	case f.access.MayRead == nil:
		return nil, errors.New("this run reads no submodules")
	}
	repository, err := submoduleRepository(f.access.Root, parentURL, declared.url)
	if err != nil {
		return nil, err
	}
	if err := f.access.MayRead(ctx, repository); err != nil {
		return nil, err
	}
	s := newStore(Source{URL: strings.TrimSuffix(f.access.Root, "/") + "/" + repository + ".git", Token: f.token, Head: commit})
	if err := s.create(ctx, f.private); err != nil {
		return nil, err
	}
	return s, s.fetch(ctx, commit)
}

// fillSubmodule checks a submodule out, with a .git by which the agent can see and undo its edits there.
func (c *checkout) fillSubmodule(ctx context.Context, s *store, link submoduleLink) (*checkout, error) {
	sub, err := s.newCheckout(filepath.Join(c.dir, link.path), link.commit)
	if err != nil {
		return nil, err
	}
	if err := sub.restore(ctx); err != nil {
		return nil, err
	}
	c.submodules[link.path] = sub
	return sub, sub.createAgentGit(ctx, "")
}

// submodule returns the checkout at a submodule's path. One that was not filled starts from nothing.
func (c *checkout) submodule(ctx context.Context, path string) (*checkout, error) {
	if sub := c.submodules[path]; sub != nil {
		return sub, nil
	}
	emptyTree, err := c.store.git(ctx, "mktree")
	if err != nil {
		return nil, err
	}
	sub, err := c.store.newCheckout(filepath.Join(c.dir, path), emptyTree)
	if err != nil {
		return nil, err
	}
	c.submodules[path] = sub
	return sub, nil
}

// submoduleLink is a submodule as its parent tracks it.
type submoduleLink struct{ path, commit string }

func (c *checkout) submoduleLinks(ctx context.Context, index string) ([]submoduleLink, error) {
	entries, err := c.readIndex(ctx, index)
	var links []submoduleLink
	for path, tracked := range entries {
		if tracked.isSubmodule() {
			links = append(links, submoduleLink{path: path, commit: tracked.id})
		}
	}
	slices.SortFunc(links, func(a, b submoduleLink) int { return strings.Compare(a.path, b.path) })
	return links, err
}

// checkSubmodules refuses what the tree that was just staged would lose in silence.
func (c *checkout) checkSubmodules(ctx context.Context, tree string) error {
	links, err := c.submoduleLinks(ctx, c.staged())
	if err != nil {
		return err
	}
	if err := c.checkDeclarations(ctx, tree, links); err != nil {
		return err
	}
	edited, err := c.editInSubmodules(ctx, links)
	if err != nil || edited == "" {
		return err
	}
	return fmt.Errorf("%q was changed, and %w: undo that, and say what the submodule's own repository needs", edited, ErrSubmodule)
}

// editInSubmodules returns the path of a submodule that was set to another commit, or of a changed file in one.
func (c *checkout) editInSubmodules(ctx context.Context, links []submoduleLink) (string, error) {
	if len(links) == 0 {
		return "", nil
	}
	agentTracks, err := c.readAgentIndex(ctx)
	if err != nil {
		return "", err
	}
	for _, link := range links {
		if staged := agentTracks[link.path]; staged.isSubmodule() && staged.id != link.commit {
			return link.path, nil
		}
		sub, err := c.submodule(ctx, link.path)
		if err != nil {
			return "", err
		}
		edited, err := sub.firstEdit(ctx)
		if err != nil || edited != "" {
			return path.Join(link.path, edited), err
		}
	}
	return "", nil
}

// firstEdit returns the path of any change in the checkout, its submodules included, or "" when there is none.
func (c *checkout) firstEdit(ctx context.Context) (string, error) {
	tree, err := c.stage(ctx)
	if err != nil {
		return "", err
	}
	changes, err := c.store.treeChanges(ctx, c.base, tree)
	if err != nil {
		return "", err
	}
	if len(changes) > 0 {
		return changes[0].path, nil
	}
	links, err := c.submoduleLinks(ctx, c.staged())
	if err != nil {
		return "", err
	}
	return c.editInSubmodules(ctx, links)
}

// checkDeclarations refuses a tree whose .gitmodules newly names a path with no submodule,
// as it does after one was added, moved, or deleted without its entry.
func (c *checkout) checkDeclarations(ctx context.Context, tree string, links []submoduleLink) error {
	dangling, err := c.store.danglingSubmodules(ctx, tree, links)
	if err != nil || len(dangling) == 0 {
		return err
	}
	oldLinks, err := c.submoduleLinks(ctx, c.written())
	if err != nil {
		return err
	}
	danglingBefore, err := c.store.danglingSubmodules(ctx, c.base, oldLinks)
	if err != nil {
		return err
	}
	for _, path := range dangling {
		if !slices.Contains(danglingBefore, path) {
			return fmt.Errorf("the submodule %q was added, moved or deleted, and %w: undo that, or remove it with `git rm`", path, ErrSubmodule)
		}
	}
	return nil
}

// danglingSubmodules returns the paths in a tree's .gitmodules that are not among its links.
func (s *store) danglingSubmodules(ctx context.Context, tree string, links []submoduleLink) ([]string, error) {
	declared, err := s.declaredSubmodules(ctx, tree)
	for _, link := range links {
		delete(declared, link.path)
	}
	return slices.Sorted(maps.Keys(declared)), err
}
