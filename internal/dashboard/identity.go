package dashboard

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tatara/internal/config"
	"tatara/internal/marker"
)

// identity tells one project from another. No one part of it lasts: a project can be renamed, its default name is
// that of its first repository, and each machine can have its own copy of the settings. All parts are digests.
type identity struct {
	name  string
	repos string
	// homes are the places of the settings files that have served the project.
	homes []string
}

// owner is the identity of the project that a run is for. It has one home at most.
type owner struct {
	identity
	// defaultNames are the names that the project would have with each of its repositories in front.
	defaultNames []string
}

func ownerOf(ctx context.Context, cfg *config.Config) owner {
	o := owner{identity: identity{name: marker.ProjectID(cfg.Project), repos: marker.ID(cfg.RepoURLs()...)}}
	for _, address := range cfg.Repos {
		o.defaultNames = append(o.defaultNames, marker.ProjectID(address.Path))
	}
	if home := cfg.Home(ctx); home != "" {
		o.homes = []string{marker.ID(home)}
	}
	return o
}

func (o owner) hasDefaultName() bool { return slices.Contains(o.defaultNames, o.name) }

// is reports whether a dashboard's identity is the project's. Two settings files
// that only happen to start with the same repository describe two projects.
func (o owner) is(stored identity) bool {
	if len(o.homes) > 0 && slices.Contains(stored.homes, o.homes[0]) {
		return true
	}
	return stored.name == o.name && (len(stored.homes) == 0 || stored.repos == o.repos || !o.hasDefaultName())
}

// was reports whether a dashboard, for which no settings file can decide, is named after one of the project's repositories.
func (o owner) was(stored identity) bool {
	if !slices.Contains(o.defaultNames, stored.name) {
		return false
	}
	if len(o.homes) > 0 {
		return len(stored.homes) == 0
	}
	return o.hasDefaultName() && (len(stored.homes) == 0 || stored.repos == o.repos || stored.name == o.name)
}

// update returns what the project's dashboard is to say of it. Only a run with a settings file changes that.
func (o owner) update(stored identity) identity {
	const keptHomes = 8
	switch {
	case len(o.homes) == 0 && stored.name != "":
		return stored
	case stored.name != o.name:
		return o.identity
	case !slices.Contains(stored.homes, o.homes[0]):
		stored.homes = append(stored.homes[max(0, len(stored.homes)+1-keptHomes):], o.homes[0])
	}
	stored.repos = o.repos
	return stored
}

var identityLine = regexp.MustCompile(`(?m)^<!-- tatara:project repos=(\w*) settings=([\w,]*) -->`)

// identityIn reads a dashboard's body. The name is the id of its marker.
func identityIn(body string) identity {
	stored := identity{name: marker.Parse(body).ID}
	if match := identityLine.FindStringSubmatch(body); match != nil {
		stored.repos = match[1]
		stored.homes = strings.FieldsFunc(match[2], func(r rune) bool { return r == ',' })
	}
	return stored
}

func (i identity) line() string {
	return fmt.Sprintf("<!-- tatara:project repos=%s settings=%s -->", i.repos, strings.Join(i.homes, ","))
}
