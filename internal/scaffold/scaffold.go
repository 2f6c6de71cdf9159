// Package scaffold writes a checkout's first settings file and the CI jobs that run tatara.
package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"tatara/internal/config"
	"tatara/internal/forge"
)

// Result is what Init did, and what is left to the user.
type Result struct {
	// Written and Kept are paths from the checkout's root. A kept file was there already.
	Written, Kept []string
	// Stale are the jobs' files that Upgrade would change. With any, Init writes no job, since old and new ones don't mix.
	Stale  []string
	Source Source
	// NextSteps is text for a terminal, 80 columns wide.
	NextSteps string
}

// Init writes the files that the checkout around the working folder lacks. Its jobs get tatara
// from the origin, as that is now. The first activity is the one to try first.
func Init(ctx context.Context, origin Origin, scheduled []Activity) (Result, error) {
	c, err := openCheckout(ctx, scheduled)
	if err != nil {
		return Result{}, err
	}
	defer c.root.Close()
	if c.values.Source, err = origin.resolve(ctx); err != nil {
		return Result{}, err
	}
	changes, err := c.changes()
	if err != nil {
		return Result{}, err
	}
	result := Result{Source: c.values.Source, Stale: pathsOf(changes)}
	files := []file{{config.FileName, render("settings.yaml", c.values)}}
	if _, err := c.root.Lstat(".tatara.yml"); err == nil {
		files[0].path = ".tatara.yml" // tatara refuses to choose between the two
	}
	if len(result.Stale) == 0 {
		files = append(files, jobFiles(c.kind, c.values)...)
	}
	for _, f := range files {
		written, err := create(c.root, f)
		switch {
		case err != nil:
			return result, fmt.Errorf("writing %s: %w", f.path, err)
		case written:
			result.Written = append(result.Written, f.path)
		default:
			result.Kept = append(result.Kept, f.path)
		}
	}
	if len(result.Stale) > 0 {
		return result, nil
	}
	v := c.values
	pipeline, _ := c.root.ReadFile(gitlabRoot)
	v.NeedsInclude = !strings.Contains(string(pipeline), gitlabJobs)
	result.NextSteps = render(string(c.kind)+".txt", v)
	return result, c.writeRecord()
}

// checkout is the repository whose CI runs the jobs.
type checkout struct {
	// A root keeps a link in the checkout from leading a write out of it.
	root   *os.Root
	kind   forge.Kind
	values values
}

func openCheckout(ctx context.Context, scheduled []Activity) (*checkout, error) {
	found, err := config.FindCheckout(ctx)
	if err != nil {
		return nil, config.Errorf("run tatara init in the checkout whose CI is to run the jobs (%w)", err)
	}
	if found.Remote == "" {
		return nil, config.Errorf("this checkout has no GitHub or GitLab remote to write a job for: add one with `git remote add origin URL`")
	}
	hosts, err := config.LoadHosts()
	if err != nil {
		return nil, err
	}
	address, err := hosts.ParseRemote(ctx, found.Remote)
	if err != nil {
		return nil, config.Errorf("%w", err)
	}
	root, err := os.OpenRoot(found.Root)
	if err != nil {
		return nil, err
	}
	return &checkout{root: root, kind: address.Kind, values: values{
		// The name that runs with no file have used, so that the project keeps their dashboard and spending.
		Project: address.Path, RepoURL: hosts.URL(address), Activities: scheduled,
		SelfHosted: hosts.Root(address.Kind).Host != string(address.Kind)+".com",
	}}, nil
}

// create writes a file unless something has its name.
func create(root *os.Root, f file) (written bool, err error) {
	if err := root.MkdirAll(path.Dir(f.path), 0o755); err != nil {
		return false, err
	}
	out, err := root.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	_, err = out.WriteString(f.text)
	if err := errors.Join(err, out.Close()); err != nil {
		return false, errors.Join(err, root.Remove(f.path)) // or the next init would keep half a file
	}
	return true, nil
}
