package activity

import (
	"slices"

	"tatara/internal/learn"
	"tatara/internal/survey"
)

// The checker's reasons for declining are sought among this many of the latest declined proposals.
const latestDeclined = 12

// lessons are the maintainers' verdicts on closed proposals, read from the survey alone.
type lessons struct {
	lenses learn.Verdicts
	areas  map[*survey.Repo]learn.Verdicts
}

// readLessons leaves out duplicates and proposals that lapsed, since nobody judged their worth.
func readLessons(project *survey.Project) lessons {
	l := lessons{areas: map[*survey.Repo]learn.Verdicts{}}
	// A group is one idea, so its members with the same fate count once for their lens.
	type groupFate struct {
		group string
		fate  survey.Fate
	}
	counted := map[groupFate]bool{}
	for _, issue := range project.PastProposals() {
		fate := issue.Fate()
		if fate != survey.Accepted && fate != survey.Declined {
			continue
		}
		mark := issue.Marker()
		on := func(name string) learn.Verdict {
			return learn.Verdict{Name: name, Accepted: fate == survey.Accepted, At: issue.ClosedAt}
		}
		if mark.Origin.Area != "" {
			l.areas[issue.Repo] = append(l.areas[issue.Repo], on(mark.Origin.Area))
		}
		key := groupFate{mark.Systemic, fate}
		if mark.Origin.Lens != "" && !counted[key] {
			counted[key] = key.group != ""
			l.lenses = append(l.lenses, on(mark.Origin.Lens))
		}
	}
	return l
}

// latelyDeclined returns the proposals that were declined last, apart from those that are shown already.
func latelyDeclined(project *survey.Project, shown []survey.Issue) []survey.Issue {
	declined := slices.DeleteFunc(project.PastProposals(), func(issue survey.Issue) bool {
		return issue.Fate() != survey.Declined || slices.ContainsFunc(shown, func(other survey.Issue) bool { return other.Ref() == issue.Ref() })
	})
	return declined[:min(len(declined), latestDeclined)]
}
