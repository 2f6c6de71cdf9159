package gitlab

import (
	"context"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

const (
	// oldestRelease follows 17.1, in which a merge request has no closedAt.
	oldestRelease = "17.2"
	// checkedRelease is that of the schema against which the queries are tested.
	checkedRelease = "18.8"
)

// Release implements forge.Reader.
func (c *Client) Release(ctx context.Context) (forge.Release, error) {
	server, err := one(c.rest.Version.GetVersion(gl.WithContext(ctx)))
	release := forge.Release{Product: "GitLab", Version: forge.Version(server.Version), Oldest: oldestRelease, Checked: checkedRelease}
	return release, transport.Describe(err, "asking for the version of %s", c.Host.URL)
}
