package survey

import (
	"cmp"
	"path"

	"tatara/internal/workspace"
)

// Source says where git finds the repository, and the commit that the survey saw.
func (r *Repo) Source() workspace.Source {
	source := workspace.Source{
		Folder: path.Join(cmp.Or(string(r.Kind), "local"), r.Path),
		URL:    r.URL, Branch: r.DefaultBranch, Head: r.Head,
	}
	if r.Account != nil {
		source.URL += ".git"
		source.Token = r.Account.Host.Token
	}
	return source
}
