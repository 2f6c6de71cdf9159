package survey

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/marker"
)

// Surveyor reads one project, as often as it is asked to.
type Surveyor struct {
	Config *config.Config
	// Accounts has an entry for each forge that the project is on.
	Accounts map[forge.Kind]*Account
	// Earlier is the Memory of an earlier Read with the same settings, or is empty.
	Earlier Memory
	// Progress, when set, is told how many repositories are read so far.
	Progress func(read, total int)
}

// Read surveys the project. A repository that can't be read carries its own
// error; Read fails only when none could be.
func (s *Surveyor) Read(ctx context.Context) (*Project, error) {
	earlier := s.Earlier.usableAt(time.Now())
	project, err := s.read(ctx, forge.SurveyRequest{ProposalLabel: marker.ProposalLabel, KeepMemos: true, Shown: shownIssues}, earlier)
	if err != nil {
		return nil, err
	}
	project.takeMemos(earlier)
	return project, nil
}

// read surveys the project with a request that lacks only what differs between the forges.
func (s *Surveyor) read(ctx context.Context, request forge.SurveyRequest, earlier Memory) (*Project, error) {
	project, err := s.readStates(ctx, request, earlier)
	if err != nil || project.Local() {
		return project, err
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if len(project.settle(s.Config).Repos) == 0 {
		return nil, errAllExcluded
	}
	// Only now are renames known. After a failed listing, an entry may be for a repository that was missed.
	if !project.Incomplete {
		project.Warnings = append(project.Warnings, s.Config.IdleExcludes(project.excluded)...)
	}
	eachForge(project.Repos, func(r *Repo) *Repo { return r }, func(account *Account, repos []*Repo) {
		account.applyScopes(ctx, s.Config, repos)
		recogniseProposers(ctx, repos)
		if request.Extent == forge.Whole {
			account.readEarlierProposals(ctx, repos)
		}
		for _, r := range repos {
			r.setDashboardsAside()
		}
		account.readClosings(ctx, repos)
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return project, nil
}

// readStates lists the project's repositories while it signs in to each forge and starts to read there.
func (s *Surveyor) readStates(ctx context.Context, request forge.SurveyRequest, earlier Memory) (*Project, error) {
	var read, total atomic.Int64
	request.Progress = func(repos int) {
		sofar := read.Add(int64(repos))
		if all := total.Load(); s.Progress != nil && all > 0 {
			s.Progress(int(min(sofar, all)), int(all))
		}
	}
	locate := sync.OnceValues(func() (*Project, error) {
		project, err := s.Locate(ctx)
		if err == nil && !project.Local() {
			total.Store(int64(len(project.Repos)))
			request.Progress(0)
		}
		return project, err
	})
	var forges sync.WaitGroup
	for _, account := range s.Accounts {
		forges.Go(func() { s.readForge(ctx, account, request, earlier.Forges[account.Host.URL], locate) })
	}
	project, err := locate()
	forges.Wait()
	return project, err
}

// readForge fills in the State of each of the project's repositories on one forge.
func (s *Surveyor) readForge(ctx context.Context, account *Account, request forge.SurveyRequest, memory ForgeMemory, locate func() (*Project, error)) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	account.visibilities.Clear()
	request.AwaitBot = sync.OnceValue(func() forge.Bot {
		account.identify(ctx, s.Config.BotLogin)
		if account.Err != nil {
			stop()
		}
		return account.Bot
	})
	go request.AwaitBot()
	states := account.readRemembered(ctx, memory, request)

	project, err := locate()
	if err != nil {
		request.AwaitBot()
		return
	}
	repos := slices.DeleteFunc(slices.Clone(project.Repos), func(r *Repo) bool { return r.Account != account })
	for _, r := range repos {
		if _, known := states[r.Path]; !known {
			request.Paths = append(request.Paths, r.Path)
		}
	}
	account.surveyInto(ctx, states, request)
	request.AwaitBot()
	for _, r := range repos {
		if account.Err != nil {
			r.Err = account.Err
		} else {
			r.State = states[r.Path]
		}
	}
}

// Unreadable returns an error when no repository's issues could be read.
func (p *Project) Unreadable() error {
	if slices.ContainsFunc(p.Repos, func(r *Repo) bool { return r.ReadErr() == nil }) {
		return nil
	}
	return fmt.Errorf("the issues of %s could not be read: %w", Names(p.Repos), p.Repos[0].ReadErr())
}
