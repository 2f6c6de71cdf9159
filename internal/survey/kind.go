package survey

import (
	"slices"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/naming"
)

// KindOf returns the kind of the change that an issue asks for. Where the labels name none, a failing
// proof makes it a fix. It goes by the issue's text alone, so that branch-name needs no further request.
func KindOf(issue forge.Issue) naming.Kind {
	kind := naming.KindOf(issue.Labels)
	if kind == naming.Feat && marker.ShowsProof(issue.Body) {
		return naming.Fix
	}
	return kind
}

// Branch names the branch for the issue's change.
func (i Issue) Branch() string { return naming.Branch(KindOf(*i.Issue), i.Number, i.Title) }

// branches returns the names under which a change for the issue is looked for. Earlier releases went by the labels alone.
func (i Issue) branches() []string {
	return slices.Compact([]string{i.Branch(), naming.Branch(naming.KindOf(i.Labels), i.Number, i.Title)})
}
