package gitlab

import (
	"context"
	"slices"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
)

// visibility goes by the settings that GraphQL shows. Those of the code and of CI are not among them.
func (p *project) visibility() forge.Visibility {
	switch {
	case p.Visibility != "public":
		return forge.Private
	case p.IssuesAccessLevel.StringValue == "PRIVATE", p.MergeRequestsAccessLevel.StringValue == "PRIVATE", p.PublicJobs != nil && !*p.PublicJobs:
		return forge.Mixed
	}
	return forge.Public
}

// confirmPublic finds the public projects that keep their code or CI to members. REST shows that, at
// a request a project, so it is asked only where a visitor can't see the CI, which is never more open than the code.
func (c *Client) confirmPublic(ctx context.Context, states []forge.State) {
	const pathsPerQuery = 50
	var public []*forge.Repo
	for i := range states {
		if repo := &states[i].Repo; repo.Visibility == forge.Public {
			repo.Visibility = forge.Mixed
			public = append(public, repo)
		}
	}
	type visit struct {
		FullPath    string
		JobsEnabled bool
	}
	gql.ForEach(transport.AsPublic(ctx), c.graphql, batch.Spread{Most: 1}, slices.Collect(slices.Chunk(public, pathsPerQuery)), func(repos []*forge.Repo) string {
		paths := make([]string, len(repos))
		for i, repo := range repos {
			paths[i] = repo.Path
		}
		return projectsField(paths, "jobsEnabled")
	}, func(repos []*forge.Repo, seen *gql.Connection[visit], _ gql.Errors) {
		for _, repo := range repos {
			if slices.ContainsFunc(seen.Each(), func(v *visit) bool { return v.FullPath == repo.Path && v.JobsEnabled }) {
				repo.Visibility = forge.Public
			}
		}
	})
	doubtful := slices.DeleteFunc(public, func(repo *forge.Repo) bool { return repo.Visibility == forge.Public })
	batch.Run(ctx, doubtful, batch.Spread{Most: 1}, func(ctx context.Context, repos []*forge.Repo, _ int) error {
		settings, err := c.settings(ctx, repos[0].Path)
		if err == nil && settings.RepositoryAccessLevel != gl.PrivateAccessControl && settings.BuildsAccessLevel != gl.PrivateAccessControl {
			repos[0].Visibility = forge.Public
		}
		return err
	}, func(*forge.Repo, error) {}) // it stays Mixed, which is safe
}
