package forges

import (
	"cmp"
	"net/http"
)

// listCommits lists the history of a ref, newest first and merges included.
func listCommits[J any](c *call, ref string, render func(commit Commit, parents []string) J) reply {
	head := c.repo.resolveRef(cmp.Or(ref, "HEAD"))
	if head == "" {
		return statusFailure(http.StatusNotFound)
	}
	parents := must(c.repo.git.Parents(head))
	return ok(paged(c, must(c.repo.git.Log(head)), func(commit Commit) J { return render(commit, parents[commit.SHA]) }))
}

func ghListCommits(c *call) reply {
	type object struct {
		SHA string `json:"sha"`
	}
	type details struct {
		Message string `json:"message"`
	}
	type listed struct {
		object
		Commit  details  `json:"commit"`
		Parents []object `json:"parents"`
	}
	return listCommits(c, c.query("sha"), func(commit Commit, parents []string) listed {
		return listed{object{commit.SHA}, details{commit.Message}, mapped(parents, func(sha string) object { return object{sha} })}
	})
}

func glListCommits(c *call) reply {
	type listed struct {
		ID      string   `json:"id"`
		Message string   `json:"message"`
		Parents []string `json:"parent_ids"`
	}
	return listCommits(c, c.query("ref_name"), func(commit Commit, parents []string) listed {
		return listed{commit.SHA, commit.Message + "\n", parents}
	})
}
