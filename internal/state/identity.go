package state

import (
	"context"
	"slices"

	"tatara/internal/config"
	"tatara/internal/marker"
)

// Identity tells one project from another, on its dashboard and in the cache. No one part of it lasts: a project can be renamed,
// its default name is that of its first repository, and each machine can have its own copy of the settings. All parts are digests.
type Identity struct {
	Name  string `json:"name"`
	Repos string `json:"repos"`
	// Homes are the places of the settings files that have served the project.
	Homes []string `json:"homes,omitempty"`
}

// Owner is the identity of the project that a run is for. It has one home at most.
type Owner struct {
	Identity
	// defaultNames are the names that the project would have with each of its repositories in front.
	defaultNames []string
}

func ownerOf(ctx context.Context, cfg *config.Config) Owner {
	o := Owner{Identity: Identity{Name: marker.ProjectID(cfg.Project), Repos: marker.ID(cfg.RepoURLs()...)}}
	for _, address := range cfg.Repos {
		o.defaultNames = append(o.defaultNames, marker.ProjectID(address.Path))
	}
	if home := cfg.Home(ctx); home != "" {
		o.Homes = []string{marker.ID(home)}
	}
	return o
}

func (o Owner) hasDefaultName() bool { return slices.Contains(o.defaultNames, o.Name) }

func (o Owner) sharesHome(stored Identity) bool {
	return len(o.Homes) > 0 && slices.Contains(stored.Homes, o.Homes[0])
}

// Is reports whether an identity that was found with one of the project's repositories is the project's.
// Two settings files that only happen to start with the same repository describe two projects.
func (o Owner) Is(stored Identity) bool {
	return o.sharesHome(stored) || stored.Name == o.Name && (len(stored.Homes) == 0 || stored.Repos == o.Repos || !o.hasDefaultName())
}

// Was reports whether an identity, for which no settings file can decide, is named after one of the project's repositories.
func (o Owner) Was(stored Identity) bool {
	if !slices.Contains(o.defaultNames, stored.Name) {
		return false
	}
	if len(o.Homes) > 0 {
		return len(stored.Homes) == 0
	}
	return o.hasDefaultName() && (len(stored.Homes) == 0 || stored.Repos == o.Repos || stored.Name == o.Name)
}

// Update returns the identity that is to be stored for the project. Only a run with a settings file changes it.
func (o Owner) Update(stored Identity) Identity {
	const keptHomes = 8
	switch {
	case len(o.Homes) == 0 && stored.Name != "":
		return stored
	case stored.Name != o.Name:
		return o.Identity
	case !o.sharesHome(stored):
		stored.Homes = slices.Concat(stored.Homes[max(0, len(stored.Homes)+1-keptHomes):], o.Homes)
	}
	stored.Repos = o.Repos
	return stored
}
