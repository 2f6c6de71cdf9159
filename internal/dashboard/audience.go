package dashboard

import (
	"encoding/json"
	"slices"

	"tatara/internal/codemap"
	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/state"
	"tatara/internal/survey"
)

// audience is the privacy rule for a dashboard. Where strangers can see it, it names only its own repository
// and the public ones, and quotes no error, since an error can name anything that a run has read.
type audience struct {
	strangers bool
	// shown is the part of the project that may be named, and hidden counts the other repositories.
	shown  *survey.Project
	hidden int
}

func newAudience(project *survey.Project, home *survey.Repo) audience {
	if !home.Exposed() {
		return audience{shown: project}
	}
	// A repository that could not be read has no known visibility.
	repos := slices.DeleteFunc(slices.Clone(project.Repos), func(r *survey.Repo) bool {
		return r.Visibility != forge.Public && r.Address() != home.Address()
	})
	return audience{strangers: true, shown: &survey.Project{Name: project.Name, Repos: repos}, hidden: len(project.Repos) - len(repos)}
}

const plainTitle = "tatara dashboard"

func namedTitle(project string) string {
	const nameChars = 100
	return plainTitle + ": " + markdown.InertPlain(markdown.Truncate(project, nameChars))
}

// title leaves out the project's name where that could be a hidden repository's.
func (a audience) title() string {
	if a.hidden > 0 {
		return plainTitle
	}
	return namedTitle(a.shown.Name)
}

// redact returns the record without what the audience may not read.
func (a audience) redact(record state.Record) state.Record {
	if !a.strangers {
		return record
	}
	record.Memories = record.Memories.Map(func(m state.Memory) state.Memory {
		if m.Cause != "" {
			m.Cause = "see its log"
		}
		return m
	})
	record.Troubles = record.Troubles.Map(func(t state.Trouble) state.Trouble { return state.Trouble{Since: t.Since} })
	isHidden := func(visit codemap.Visit) bool {
		return !slices.ContainsFunc(a.shown.Repos, func(r *survey.Repo) bool { return r.Name == visit.Repo })
	}
	record.Areas = record.Areas.Map(func(stored json.RawMessage) json.RawMessage {
		return repackAreas(stored, codemap.MaxBytes, func(areas *codemap.Memory) { areas.Recent = slices.DeleteFunc(areas.Recent, isHidden) })
	})
	return record
}
