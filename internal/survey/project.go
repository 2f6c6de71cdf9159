// Package survey reads a project's state from its forges.
package survey

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"tatara/internal/forge"
)

// Project is the state of a project's repositories at one moment.
type Project struct {
	Name  string
	Repos []*Repo
	// Warnings name the owners whose repositories could not be listed, and the entries of exclude that match nothing.
	Warnings []string
	// Incomplete is set when a listing failed, so that Repos may lack some.
	Incomplete bool
	// Memory is for the next survey. Only Read leaves one.
	Memory Memory
	// silences and memoryBegan are those of Memory, and stay when the caller takes that away.
	silences    Silences
	memoryBegan time.Time
	// excluded are the repositories that exclude left out.
	excluded []forge.Repo
}

// Repo is one repository of the project.
type Repo struct {
	forge.State
	// Name is the path, with the host in front where both forges have that path.
	Name string
	// Account is nil in a checkout with no forge; Repo.URL is then its folder.
	Account *Account
	// Dashboards are tatara's dashboards here, of any project, open or closed. They are not among the issues.
	Dashboards []forge.Issue
	// Paths, if there are any, are the folders and files that targets and edits stay inside.
	Paths []string
	// OffDefault is set when the settings put another branch in place of the default one. A merge there closes no issue.
	OffDefault bool
	// spellings are the paths that the settings use for it, which differ after a rename.
	spellings []string
	// earlier holds the accounts that tatara used here before the present one, as far as they are known.
	earlier *earlierBots
	// settledUntil is a time on the forge's clock before which the survey has seen every change to an issue.
	settledUntil time.Time
	// closings tells, by number, how the past proposals were closed.
	closings map[int]forge.Closing
}

// Local reports whether the project is a checkout with no forge.
func (p *Project) Local() bool { return len(p.Repos) == 1 && p.Repos[0].Account == nil }

// Ref names an issue as repo#N.
func (r *Repo) Ref(number int) string { return fmt.Sprintf("%s#%d", r.Name, number) }

// ChangeRef names a PR or MR as its forge does.
func (r *Repo) ChangeRef(number int) string {
	if r.Kind == forge.GitLab {
		return fmt.Sprintf("%s!%d", r.Name, number)
	}
	return r.Ref(number)
}

// Address names the repository in a plan, where it must not depend on the rest of the project.
func (r *Repo) Address() string {
	if r.Account == nil {
		return r.Name
	}
	return r.URL
}

// ReadErr is why the repository's issues are not known in full, if they aren't.
func (r *Repo) ReadErr() error {
	if r.Err != nil {
		return r.Err
	}
	return r.IssuesErr
}

// WhyNoFiling says why nothing can be filed in the repository; it is nil when something can.
func (r *Repo) WhyNoFiling() error {
	switch {
	case r.ReadErr() != nil:
		return fmt.Errorf("its issues could not be read: %w", r.ReadErr())
	case r.Archived:
		return errors.New("it is archived")
	case !r.IssuesEnabled:
		return errors.New("its issues are turned off")
	}
	return nil
}

// BeyondToken says so when the repository is not the one that an Actions token is for.
// jobRepo is the repository of the CI job, or empty outside one.
func (r *Repo) BeyondToken(jobRepo string) error {
	if jobRepo == "" || r.Account == nil || !r.Account.IsActionsToken() || r.named(bare(jobRepo)) {
		return nil
	}
	return fmt.Errorf("the Actions token covers only %s; set GH_TOKEN to a GitHub App or personal token that covers the whole project", jobRepo)
}

// NonPublic returns the repositories that were read and that not everyone can read.
func (p *Project) NonPublic() []*Repo {
	return slices.DeleteFunc(slices.Clone(p.Repos), func(r *Repo) bool {
		return r.Err != nil || r.Visibility == forge.Public
	})
}

// Find returns the repository with a full path, a web address, or a bare name that only it has.
func (p *Project) Find(name string) (*Repo, error) {
	want := bare(name)
	for _, matches := range []func(*Repo) bool{
		func(r *Repo) bool { return r.named(want) },
		func(r *Repo) bool { return strings.EqualFold(path.Base(r.Path), want) },
	} {
		found := slices.DeleteFunc(slices.Clone(p.Repos), func(r *Repo) bool { return !matches(r) })
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("%q could be %s: give the full name", name, Names(found))
		}
	}
	if want == "" && len(p.Repos) == 1 {
		return p.Repos[0], nil
	}
	if want == "" {
		return nil, fmt.Errorf("name the repository: it could be %s", Names(p.Repos))
	}
	return nil, fmt.Errorf("%q is not in the project, whose repositories are %s", name, Names(p.Repos))
}

func (r *Repo) named(want string) bool {
	if r.Account != nil {
		want = strings.TrimPrefix(want, bare(r.Account.Host.URL)+"/")
	}
	return strings.EqualFold(r.Path, want) ||
		slices.ContainsFunc(r.spellings, func(spelling string) bool { return strings.EqualFold(spelling, want) })
}

// bare lower-cases a name or URL and drops its scheme, trailing slash and .git.
func bare(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if _, rest, ok := strings.Cut(name, "://"); ok {
		name = strings.TrimPrefix(rest, "www.")
	}
	return strings.TrimSuffix(strings.TrimRight(name, "/"), ".git")
}

// Names lists repositories for a message, and counts those past the tenth.
func Names(repos []*Repo) string {
	const most = 10
	var names []string
	for _, r := range repos[:min(len(repos), most)] {
		names = append(names, r.Name)
	}
	if len(repos) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(repos)-most)
	}
	return strings.Join(names, ", ")
}
