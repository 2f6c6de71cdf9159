package config

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"tatara/internal/forge"
)

// Address is a repository or, with All, every active repository of the owner or group at Path.
type Address struct {
	Kind forge.Kind
	Path string
	All  bool
}

// Same reports whether two addresses mean the same; forges ignore letter case.
func (a Address) Same(b Address) bool {
	return a.Kind == b.Kind && a.All == b.All && strings.EqualFold(a.Path, b.Path)
}

// Covers reports whether b is the same, or lies under a's wildcard.
func (a Address) Covers(b Address) bool {
	isBelow := strings.HasPrefix(strings.ToLower(b.Path), strings.ToLower(a.Path)+"/")
	return a.Same(b) || a.All && a.Kind == b.Kind && isBelow
}

// URL returns the web address of a repository or owner.
func (h Hosts) URL(a Address) string { return h.Root(a.Kind).String() + "/" + a.Path }

var (
	scpForm = regexp.MustCompile(`^(?:[^/@:]+@([^/:]+)|([^/@:]+\.[^/@:]+)):(.*)$`)
	port    = regexp.MustCompile(`^\d+/`)
	segment = regexp.MustCompile(`^[\w.+-]*\w[\w.+-]*$`)
	// GitLab reserves these names, so in a pasted URL they end the project's path.
	pages = []string{"-", "tree", "blob", "raw", "commits", "blame", "edit", "wikis"}
	// These end it only in front of a number.
	lists = []string{"issues", "pull", "merge_requests"}
	// Other names that the public forges answer to.
	hostAliases = map[string]string{"www.github.com": "github.com", "ssh.github.com": "github.com",
		"www.gitlab.com": "gitlab.com", "altssh.gitlab.com": "gitlab.com"}
)

// ParseAddress reads a repository as people write it: a web, clone or ssh URL,
// a URL of one of its pages, or owner/name for GitHub.
func (h Hosts) ParseAddress(text string) (Address, error) {
	kind, parts, err := h.split(text)
	if err != nil {
		return Address{}, err
	}
	address := Address{Kind: kind}
	if kind == "" {
		address.Kind = forge.GitHub
	}
	address.All = len(parts) > 1 && parts[len(parts)-1] == "*"
	if address.All {
		parts = parts[:len(parts)-1]
	}
	address.Path = strings.Join(parts, "/")
	switch {
	case len(parts) == 0 || slices.ContainsFunc(parts, func(part string) bool { return !segment.MatchString(part) }):
		return address, fmt.Errorf("%q is not a repository: write owner/name, owner/* or a URL", address.Path)
	case kind == "" && (len(parts) > 2 || address.All && len(parts) > 1):
		return address, fmt.Errorf("%q has no host, and on GitHub a path is owner/name: for GitLab write %s/%s",
			text, h.GitLab, strings.Trim(text, "/"))
	case len(parts) == 1 && !address.All:
		return address, fmt.Errorf("%q names no repository: write %[1]s/NAME, or %[1]s/* for all of that owner's", address.Path)
	}
	return address, nil
}

// split returns the forge that text names ("" when it has no host) and the segments of its repository path.
func (h Hosts) split(text string) (forge.Kind, []string, error) {
	u, err := parseRemote(strings.TrimSpace(text))
	if err != nil {
		return "", nil, err
	}
	var kind forge.Kind
	rest := u.Path
	if u.Host != "" {
		if kind, rest, err = h.locate(u); err != nil {
			return "", nil, err
		}
	}
	parts := strings.FieldsFunc(rest, func(r rune) bool { return r == '/' })
	if len(parts) > 1 && (kind == forge.GitHub && parts[0] == "orgs" || kind == forge.GitLab && parts[0] == "groups") {
		parts = parts[1:]
		if kind == forge.GitHub && parts[len(parts)-1] != "*" {
			parts = parts[:1] // a page of the organisation
		}
	}
	parts = withoutPage(kind, parts)
	if last := len(parts) - 1; last >= 0 && strings.EqualFold(path.Ext(parts[last]), ".git") {
		parts[last] = parts[last][:len(parts[last])-len(".git")]
	}
	return kind, parts, nil
}

// withoutPage cuts off the segments that name a page of the repository.
func withoutPage(kind forge.Kind, parts []string) []string {
	for i, part := range parts {
		beforeNumber := i+1 < len(parts) && strings.Trim(parts[i+1], "0123456789") == ""
		isPage := kind == forge.GitHub || slices.Contains(pages, part) || beforeNumber && slices.Contains(lists, part)
		if part == "-" || i >= 2 && isPage {
			return parts[:i]
		}
	}
	return parts
}

// parseRemote never quotes its input in an error: a clone URL can hold a password.
func parseRemote(text string) (*url.URL, error) {
	first, _, nested := strings.Cut(text, "/")
	scp := scpForm.FindStringSubmatch(text)
	switch {
	case strings.Contains(text, "://"):
	case scp != nil && (scp[1] != "" || !port.MatchString(scp[3])):
		text = "ssh://" + scp[1] + scp[2] + "/" + scp[3]
	case nested && strings.ContainsAny(first, ".:") && strings.Trim(first, ".") != "":
		text = "https://" + text
	default:
		return &url.URL{Path: text}, nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return nil, errors.New("a repository's URL is malformed: write https://HOST/owner/name")
	}
	return u, nil
}

// locate finds the forge that serves a URL, and the path below that forge's root.
func (h Hosts) locate(u *url.URL) (kind forge.Kind, rest string, err error) {
	web := u.Scheme == "http" || u.Scheme == "https"
	name := func(u *url.URL) string {
		if alias, ok := hostAliases[strings.ToLower(u.Hostname())]; ok {
			return alias
		}
		if web {
			return webHost(u)
		}
		return strings.ToLower(u.Hostname()) // ssh has a port of its own
	}
	for _, candidate := range []forge.Kind{forge.GitHub, forge.GitLab} {
		root := h.Root(candidate)
		below := strings.HasPrefix(strings.ToLower(u.Path), strings.ToLower(root.Path)+"/")
		if name(root) != name(u) || web && !below {
			continue
		}
		if kind != "" {
			return "", "", fmt.Errorf("%s serves both GitHub and GitLab here: write the repository's web URL", name(u))
		}
		kind = candidate
		rest = u.Path
		if web {
			rest = u.Path[len(root.Path):]
		}
	}
	if kind == "" {
		return "", "", fmt.Errorf("%s%s is on neither %s nor %s, and a token goes only to a host that the environment names: "+
			"set GH_HOST (in Actions, GITHUB_SERVER_URL) or GITLAB_HOST to that host", name(u), u.Path, h.GitHub, h.GitLab)
	}
	return kind, rest, nil
}
