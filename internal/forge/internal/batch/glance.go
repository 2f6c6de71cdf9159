package batch

import "tatara/internal/forge"

// The first pages of a glance hold all that most repositories have. The cap on proposals is 10 by default.
const (
	firstOwnPage       = 12
	firstGlanceChanges = 50
)

func firstGlance(req forge.SurveyRequest, shrink int) FirstPages {
	changes := Ask[ChangeList]{Key: ChangeList{Glance: true}, Size: Shrunk(firstGlanceChanges, shrink)}
	return FirstPages{Issues: ownIssues(req, Open, shrink), Changes: changes, Shrink: shrink}
}

func firstMarked(req forge.SurveyRequest, shrink int) FirstPages {
	return FirstPages{Issues: append(ownIssues(req, Open, shrink), ownIssues(req, Closed, shrink)...), Shrink: shrink}
}

// firstCheckup counts the open issues. Where the repositories are few, a list that fits one page is then read.
func firstCheckup(req forge.SurveyRequest, fewRepos bool, shrink int) FirstPages {
	count := []Ask[IssueList]{{Key: IssueList{State: Open}}}
	first := FirstPages{Issues: append(count, ownIssues(req, Open, shrink)...), UnreadFrom: 1, MainCI: true, Shrink: shrink}
	if fewRepos {
		first.UnreadFrom = PageSize + 1
	}
	return first
}

// ownIssues asks for the issues in one state that have one of the request's labels, or that its bot wrote.
func ownIssues(req forge.SurveyRequest, state IssueState, shrink int) []Ask[IssueList] {
	lists := []IssueList{{Label: req.ProposalLabel}, {Label: req.ApprovedLabel}}
	for _, login := range req.Bot {
		lists = append(lists, IssueList{Author: login})
	}
	var asks []Ask[IssueList]
	for _, list := range lists {
		if list != (IssueList{}) {
			list.State = state
			asks = append(asks, Ask[IssueList]{Key: list, Size: Shrunk(firstOwnPage, shrink)})
		}
	}
	return asks
}
