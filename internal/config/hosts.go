package config

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"tatara/internal/forge"
)

// Hosts are the web roots of the two forges. Only the environment can name
// them, so no file can send a token elsewhere.
type Hosts struct {
	GitHub, GitLab *url.URL
}

// LoadHosts reads the hosts from the environment.
func LoadHosts() (hosts Hosts, err error) {
	if hosts.GitHub, err = hostFrom("github.com", "GITHUB_SERVER_URL", "GH_HOST"); err != nil {
		return hosts, err
	}
	hosts.GitLab, err = hostFrom("gitlab.com", "GITLAB_HOST", "CI_SERVER_URL")
	return hosts, err
}

func firstSet(names ...string) (name, value string) {
	for _, name := range names {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return name, value
		}
	}
	return "", ""
}

func hostFrom(fallback string, variables ...string) (*url.URL, error) {
	name, text := firstSet(variables...)
	if text == "" {
		text = fallback
	}
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		return nil, Errorf("%s is not a host name or an http(s) URL", name)
	}
	root := &url.URL{Scheme: parsed.Scheme, Host: webHost(parsed), Path: strings.TrimRight(parsed.Path, "/")}
	// GitLab's front server compares a request's escaped path with its unescaped subpath, so it would answer only 404.
	if root.EscapedPath() != root.Path {
		return nil, Errorf("%s has the path %s, and no forge can be served under a path that needs percent-escaping: "+
			"give the forge's own web root, which for GitLab is its external_url", name, root.EscapedPath())
	}
	return root, nil
}

// webHost is a URL's host in lower case, without its scheme's default port.
func webHost(u *url.URL) string {
	host := strings.ToLower(u.Host)
	if u.Scheme == "http" {
		return strings.TrimSuffix(host, ":80")
	}
	return strings.TrimSuffix(host, ":443")
}

// Root returns the web root of a forge.
func (h Hosts) Root(kind forge.Kind) *url.URL {
	if kind == forge.GitHub {
		return h.GitHub
	}
	return h.GitLab
}

// EnvironmentTokens returns every forge token in the environment, used or not, and the signing key, for masking.
func EnvironmentTokens() []string {
	tokens := signingKeySecrets()
	for _, name := range []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
		"GITLAB_TOKEN", "CI_JOB_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"} {
		tokens = append(tokens, os.Getenv(name))
	}
	return tokens
}

// SignIn returns a forge's host with its token, and says where the token came from.
func (h Hosts) SignIn(ctx context.Context, kind forge.Kind) (host forge.Host, source string, err error) {
	root := h.Root(kind)
	host = forge.Host{Kind: kind, URL: root.String()}
	if kind == forge.GitHub {
		source, host.Token, err = githubToken(ctx, root)
	} else {
		source, host.Token, err = gitlabToken(ctx, root)
	}
	return host, source, err
}

func githubToken(ctx context.Context, root *url.URL) (source, token string, err error) {
	source, token = firstSet("GH_TOKEN", "GITHUB_TOKEN")
	if token == "" {
		source = "the gh login"
		token = soleWord(askCLI(ctx, "", "gh", "auth", "token", "--hostname", root.Host))
	}
	if token == "" {
		return "", "", Errorf("no token for %s: set GH_TOKEN, or run `gh auth login`", root.Host)
	}
	return source, token, nil
}

func gitlabToken(ctx context.Context, root *url.URL) (source, token string, err error) {
	source, token = firstSet("GITLAB_TOKEN")
	if token == "" {
		source = "the glab login"
		token = glabToken(ctx, root)
	}
	if job := os.Getenv("CI_JOB_TOKEN"); job != "" && (token == "" || token == job) {
		return "", "", Errorf("CI_JOB_TOKEN can't use GitLab's issues API: set GITLAB_TOKEN to a project, group " +
			"or personal access token with the api scope (a protected variable reaches only protected branches)")
	}
	if token == "" {
		return "", "", Errorf("no token for %s: set GITLAB_TOKEN (scope api), or run `glab auth login`", root.Host)
	}
	return source, token, nil
}

// glabToken returns glab's login, or "" when it has none. One that was made in
// a browser lasts two hours, and glab renews it when asked as git's credential helper.
func glabToken(ctx context.Context, root *url.URL) string {
	setting := func(name string) string {
		return soleWord(askCLI(ctx, "", "glab", "config", "get", name, "--host", root.Host))
	}
	if setting("is_oauth2") != "true" {
		return setting("token")
	}
	request := "protocol=" + root.Scheme + "\nhost=" + root.Host + "\n\n"
	for line := range strings.Lines(askCLI(ctx, request, "glab", "auth", "git-credential", "get")) {
		if token, found := strings.CutPrefix(line, "password="); found {
			return soleWord(token)
		}
	}
	return ""
}

// askCLI returns what a forge's own CLI prints, or "" when it fails.
func askCLI(ctx context.Context, input, program string, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/" // glab also reads settings from the checkout that it stands in
	cmd.Env = append(os.Environ(), "GLAB_CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false", "GH_NO_UPDATE_NOTIFIER=1")
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return string(out)
}

// soleWord returns "" unless the text is one word, as a token is.
func soleWord(text string) string {
	if fields := strings.Fields(text); len(fields) == 1 {
		return fields[0]
	}
	return ""
}
