package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

// edition is one of the ways in which GitHub is hosted.
type edition int

const (
	enterpriseServer edition = iota
	dotCom
	// tenant is Enterprise Cloud with data residency, at TENANT.ghe.com.
	tenant
)

func editionAt(root *url.URL) edition {
	switch host := strings.ToLower(root.Host); {
	case host == "github.com", host == "www.github.com":
		return dotCom
	case strings.HasSuffix(host, ".ghe.com"):
		return tenant
	}
	return enterpriseServer
}

func apiRoot(root *url.URL) *url.URL {
	if editionAt(root) == enterpriseServer {
		return &url.URL{Scheme: root.Scheme, Host: root.Host, Path: root.Path + "/api/v3/"}
	}
	return &url.URL{Scheme: "https", Host: "api." + strings.TrimPrefix(strings.ToLower(root.Host), "www."), Path: "/"}
}

// filtersBy reports whether GraphQL can be trusted to list an author's issues. A tenant finds none of an App's.
func (e edition) filtersBy(author string) bool {
	return e != tenant || !strings.HasSuffix(author, appSuffix)
}

// oldestServer brought closedByPullRequestsReferences, the newest field that tatara asks for.
const oldestServer = "3.16"

// Release implements forge.Reader. The library drops the version from this reply.
func (c *Client) Release(ctx context.Context) (forge.Release, error) {
	if c.edition != enterpriseServer {
		return forge.Release{Product: "GitHub"}, nil
	}
	var meta struct {
		Version forge.Version `json:"installed_version"`
	}
	err := c.send(ctx, http.MethodGet, "meta", nil, &meta)
	release := forge.Release{Product: "GitHub Enterprise Server", Version: meta.Version, Oldest: oldestServer, Checked: oldestServer}
	return release, transport.Describe(err, "asking for the version of %s", c.Host.URL)
}
