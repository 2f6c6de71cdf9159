package plan

import "slices"

// Repos returns the repository of each of the plan's actions.
func (p Plan) Repos() []string {
	var repos []string
	for _, proposal := range p.Proposals {
		repos = append(repos, proposal.Repo)
	}
	for _, comment := range p.Comments {
		repos = append(repos, comment.Repo)
	}
	if p.Change != nil {
		repos = append(repos, p.Change.Repo)
	}
	if p.Decline != nil {
		repos = append(repos, p.Decline.Repo)
	}
	if p.Notice != nil {
		repos = append(repos, p.Notice.Repo)
	}
	if p.Response != nil {
		repos = append(repos, p.Response.Repo)
	}
	if p.Finding != nil {
		repos = append(repos, p.Finding.Repo)
	}
	return repos
}

// Without returns the plan with no proposal or comment for some repositories. A plan's other actions all have one subject.
func (p Plan) Without(repos []string) Plan {
	p.Proposals = slices.DeleteFunc(slices.Clone(p.Proposals), func(proposal Proposal) bool { return slices.Contains(repos, proposal.Repo) })
	p.Comments = slices.DeleteFunc(slices.Clone(p.Comments), func(comment Comment) bool { return slices.Contains(repos, comment.Repo) })
	return p
}
