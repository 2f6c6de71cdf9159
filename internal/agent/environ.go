package agent

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// env is a set of environment variables.
type env map[string]string

func parseEnv(environ []string) env {
	e := env{}
	for _, pair := range environ {
		if name, value, ok := strings.Cut(pair, "="); ok {
			e[name] = value
		}
	}
	return e
}

func (e env) list() []string {
	list := make([]string, 0, len(e)) // never nil, which exec takes as "inherit everything"
	for _, name := range e.names() {
		list = append(list, name+"="+e[name])
	}
	return list
}

func (e env) names() []string { return slices.Sorted(maps.Keys(e)) }

// only returns the variables whose names match one of the patterns.
func (e env) only(patterns ...[]string) env {
	all, kept := slices.Concat(patterns...), env{}
	for name, value := range e {
		if matches(all, name) {
			kept[name] = value
		}
	}
	return kept
}

func (e env) isOn(name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(e[name]))
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

// The allow-list. Whatever it leaves out, a forge token above all, claude
// never sees; nor does it see the variables that would override its flags.
var (
	systemVariables = []string{
		"HOME", "PATH", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ", "LANG", "LC_*",
		"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME",
		"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
		"DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DO_NOT_TRACK",
	}
	proxyVariables = []string{
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
	}
	trustVariables = []string{
		"NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
	}
	modelVariables = []string{
		"ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_OAUTH_REFRESH_TOKEN", "CLAUDE_CODE_OAUTH_SCOPES",
		"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_ANTHROPIC_AWS",
		"CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_GATEWAY", "CLAUDE_CODE_SKIP_*_AUTH",
		"CLAUDE_CODE_CERT_STORE", "CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY*", "CLAUDE_CODE_PROXY_RESOLVES_HOSTS",
		"CLAUDE_CODE_API_KEY_HELPER_TTL_MS", "CLAUDE_CODE_SUBAGENT_MODEL", "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
		"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "DISABLE_PROMPT_CACHING*", "API_TIMEOUT_MS",
	}
	awsVariables    = []string{"AWS_*"}
	googleVariables = []string{
		"GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GCLOUD_PROJECT", "CLOUDSDK_*", "CLOUD_ML_REGION", "VERTEX_REGION_*",
	}
	azureVariables = []string{
		"AZURE_CLIENT_*", "AZURE_TENANT_ID", "AZURE_AUTHORITY_HOST", "AZURE_FEDERATED_TOKEN_FILE", "AZURE_CONFIG_DIR",
		"AZURE_TOKEN_CREDENTIALS", "IDENTITY_ENDPOINT", "IDENTITY_HEADER", "MSI_ENDPOINT", "MSI_SECRET",
	}
)

// A provider is a cloud that serves the model. Its variables pass only when it
// is chosen, since they usually open much more than a model.
type provider struct {
	name, chosenBy string
	variables      []string
}

var providers = []provider{
	{"Amazon Bedrock", "CLAUDE_CODE_USE_BEDROCK", awsVariables},
	{"Amazon Bedrock", "CLAUDE_CODE_USE_MANTLE", awsVariables},
	{"Claude Platform on AWS", "CLAUDE_CODE_USE_ANTHROPIC_AWS", awsVariables},
	{"Google Vertex AI", "CLAUDE_CODE_USE_VERTEX", googleVariables},
	{"Microsoft Foundry", "CLAUDE_CODE_USE_FOUNDRY", azureVariables},
}

// provider is the zero value for Anthropic's own API.
func (e env) provider() provider {
	for _, p := range providers {
		if e.isOn(p.chosenBy) {
			return p
		}
	}
	return provider{}
}

// modelAccess returns the variables that choose and unlock the model.
func (e env) modelAccess() env { return e.only(modelVariables, e.provider().variables) }

// allowed returns what any start of claude may inherit.
func (e env) allowed() env {
	return e.only(systemVariables, proxyVariables, trustVariables, modelVariables, e.provider().variables)
}
