package survey

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/parallel"
)

var errAllExcluded = config.Errorf("exclude leaves no repository in the project")

// Locate lists the project's repositories without reading them.
func (s *Surveyor) Locate(ctx context.Context) (*Project, error) {
	project := &Project{Name: s.Config.Project}
	if local := s.Config.Local; local != nil {
		project.add(nil, forge.Repo{
			Path: filepath.Base(local.Root), URL: local.Root, Head: local.Head, Visibility: forge.Public, IssuesEnabled: true,
		})
		return project.settle(s.Config), nil
	}
	paths := make([][]string, len(s.Config.Repos))
	failures := make([]error, len(s.Config.Repos))
	parallel.Each(s.Config.Repos, func(i int, address config.Address) {
		paths[i] = []string{address.Path}
		if address.All {
			paths[i], failures[i] = s.Accounts[address.Kind].Owned(ctx, address.Path)
			slices.Sort(paths[i])
		}
	})
	for i, address := range s.Config.Repos {
		if failures[i] != nil {
			project.Incomplete = true
			project.Warnings = append(project.Warnings, fmt.Sprintf("%s/* could not be listed: %v", address.Path, failures[i]))
		} else if len(paths[i]) == 0 {
			project.Warnings = append(project.Warnings, address.Path+"/* has no active repository that the token can see")
		}
		for _, path := range paths[i] {
			url := s.Config.Hosts.URL(config.Address{Kind: address.Kind, Path: path})
			project.add(s.Accounts[address.Kind], forge.Repo{Kind: address.Kind, Path: path, URL: url})
		}
	}
	switch n := len(project.settle(s.Config).Repos); {
	case n > forge.MaxRepos:
		return nil, config.Errorf("the project has %d repositories and the limit is %d: split it, or use exclude", n, forge.MaxRepos)
	case n == 0 && project.Warnings != nil:
		return nil, errors.New(strings.Join(project.Warnings, "; "))
	case n == 0:
		return nil, errAllExcluded
	}
	return project, nil
}

func (p *Project) add(account *Account, repo forge.Repo) {
	p.Repos = append(p.Repos, &Repo{State: forge.State{Repo: repo}, Account: account, spellings: []string{repo.Path}, earlier: &earlierBots{}})
}

// settle drops excluded repositories, merges those that are listed twice, and names the rest.
func (p *Project) settle(cfg *config.Config) *Project {
	byURL := map[string]*Repo{}
	forges := map[string]int{}
	p.Repos = slices.DeleteFunc(p.Repos, func(r *Repo) bool {
		if first := byURL[bare(r.URL)]; first != nil {
			first.spellings = append(first.spellings, r.spellings...)
			return true
		}
		if cfg.Excludes(r.Kind, r.Path) {
			p.excluded = append(p.excluded, r.Repo)
			return true
		}
		byURL[bare(r.URL)] = r
		forges[bare(r.Path)]++
		return false
	})
	for _, r := range p.Repos {
		r.Name = r.Path
		if forges[bare(r.Name)] > 1 {
			r.Name = bare(r.Account.Host.URL) + "/" + r.Path
		}
	}
	return p
}
