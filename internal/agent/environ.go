package agent

import (
	"slices"
	"strings"

	"tatara/internal/machine"
)

// env is a set of environment variables.
type env = machine.Env

// The allow-list. Whatever it leaves out, a forge token above all, claude
// never sees; nor does it see the variables that would override its flags.
var (
	claudeVariables = []string{
		"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
		"DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DO_NOT_TRACK",
	}
	modelVariables = []string{
		"ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_OAUTH_REFRESH_TOKEN", "CLAUDE_CODE_OAUTH_SCOPES",
		"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_ANTHROPIC_AWS",
		"CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_GATEWAY", "CLAUDE_CODE_SKIP_*_AUTH",
		"CLAUDE_CODE_CERT_STORE", "CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY*", "CLAUDE_CODE_PROXY_RESOLVES_HOSTS",
		"CLAUDE_CODE_API_KEY_HELPER_TTL_MS", "CLAUDE_CODE_SUBAGENT_MODEL", "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
		"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "ENABLE_TOOL_SEARCH", "DISABLE_PROMPT_CACHING*", "API_TIMEOUT_MS",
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

// providerOf returns the zero value for Anthropic's own API.
func providerOf(e env) provider {
	for _, p := range providers {
		if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(e[p.chosenBy])) {
			return p
		}
	}
	return provider{}
}

// modelAccess returns the variables that choose and unlock the model.
func modelAccess(e env) env { return e.Only(modelVariables, providerOf(e).variables) }

// allowed returns what any start of claude may inherit.
func allowed(e env) env {
	return e.Only(
		machine.SystemVariables, machine.ProxyVariables, machine.TrustVariables,
		claudeVariables, modelVariables, providerOf(e).variables,
	)
}
