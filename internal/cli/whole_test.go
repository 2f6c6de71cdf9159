package cli

import (
	"testing"

	"tatara/internal/config"
	"tatara/internal/forge"
)

func TestAPartIsKnownByItsNameOrItsRepositories(t *testing.T) {
	api := config.Address{Kind: forge.GitHub, Path: "acme/api"}
	labs := config.Address{Kind: forge.GitHub, Path: "labs", All: true}
	other := config.Address{Kind: forge.GitHub, Path: "labs-two/web"}
	whole := &config.Config{Project: "acme/api", Repos: []config.Address{api, labs}}
	for _, c := range []struct {
		project string
		repos   []config.Address
		want    bool
	}{
		{"labs/web", []config.Address{{Kind: forge.GitHub, Path: "Labs/web"}}, true},
		{"labs", []config.Address{labs, api}, true},
		{"ACME/api", []config.Address{other}, true},
		{"labs", []config.Address{labs, other}, false},
		{"labs/web", []config.Address{{Kind: forge.GitLab, Path: "labs/web"}}, false},
		{"acme/api", whole.Repos, false},
	} {
		if got := isPartOf(&config.Config{Project: c.project, Repos: c.repos}, whole); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
