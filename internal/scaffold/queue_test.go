package scaffold

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestThePreflightPutsOlderPipelinesFirst(t *testing.T) {
	requests := make(chan string, 10)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := r.Header.Get("Private-Token")
		requests <- r.Method + " " + r.URL.Path + " " + r.FormValue("process_mode") + " " + token
		if token == "reporter" {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer api.Close()
	p := newPipeline(t, (*machine).withEchoingProgram)
	p.Setenv("ANTHROPIC_API_KEY=key", "TATARA_ACTIVITY=implement", "CI_API_V4_URL="+api.URL+"/api/v4", "CI_PROJECT_ID=7")

	succeed(t, p.run("tatara:preflight", "GITLAB_TOKEN=developer"))
	p.expect("requests", len(requests), 1)
	contains(t, <-requests, "PUT /api/v4/projects/7/resource_groups/tatara-default-implement oldest_first developer")

	t.Log("A refusal stops nothing, and a token for another host is not sent.")
	contains(t, succeed(t, p.run("tatara:preflight", "GITLAB_TOKEN=reporter")), "Queueing")
	contains(t, succeed(t, p.run("tatara:preflight", "GITLAB_TOKEN=other", "GITLAB_HOST="+p.server.URL)), "Queueing")
	p.expect("requests", len(requests), 1)
}
