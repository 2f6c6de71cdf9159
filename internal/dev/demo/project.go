package main

import (
	_ "embed"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/marker"
)

//go:embed sample.txtar
var sample []byte

// stock fills the forges with a small shop's three repositories.
func stock(r *rig.Rig) error {
	add := func(server *forges.Server, path string) *forges.Repo {
		files := map[string]string{}
		for _, file := range txtar.Parse(sample).Files {
			if name, ok := strings.CutPrefix(file.Name, path+"/"); ok {
				files[name] = string(file.Data)
			}
		}
		repo := server.AddRepo(forges.RepoSpec{Path: path, Files: files})
		repo.SetCI(forges.Job{Name: "test"})
		return repo
	}
	daysAgo := func(n int) time.Time { return time.Now().AddDate(0, 0, -n) }
	api := add(r.GitHub, "acme/api")
	web := add(r.GitHub, "acme/web")
	dns := add(r.GitLab, "acme/infra/dns")

	api.AddIssue(forges.Issue{Title: "Move the order service to gRPC", Labels: []string{marker.ProposalLabel}, Author: rig.Bot,
		CreatedAt: daysAgo(90), Reason: forges.NotPlanned, Comments: []forges.Comment{{Body: "Our clients are browsers. JSON stays."}}})
	api.AddIssue(forges.Issue{Title: "Checkout froze for 40 minutes on Tuesday", Labels: []string{"bug"}, CreatedAt: daysAgo(6),
		Body: "Every worker was busy and nothing was logged. It cleared when the tax service was restarted."})
	api.AddChange(forges.Change{Title: "Add gift cards", CI: forges.Running})
	web.AddIssue(forges.Issue{Title: "The Pay button spins forever", Labels: []string{"bug"}, CreatedAt: daysAgo(5),
		Body: "Three customers wrote in on Tuesday. No error appears, and reloading empties the form."})
	web.AddIssue(forges.Issue{Title: "Dark mode for the order history", Labels: []string{"enhancement"}, CreatedAt: daysAgo(20)})
	dns.AddIssue(forges.Issue{Title: "A record change took all night to go live", CreatedAt: daysAgo(12),
		Body: "The sync job was green throughout. Killing an old curl on the runner released it."})
	dns.AddChange(forges.Change{Title: "Add the staging zone", CI: forges.Success})
	return r.Configure("charter: Reliability first. Small changes, no rewrites.")
}
