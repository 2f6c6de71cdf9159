package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"tatara/internal/forge"
	"tatara/internal/marker"
)

func TestAFaultyProposalIsRefusedWithTheCause(t *testing.T) {
	evidence := func(text string) func(*Proposal) { return func(p *Proposal) { p.Evidence = []string{text} } }
	for _, c := range []struct {
		edit func(*Proposal)
		want string
	}{
		{func(p *Proposal) { p.Repo = "other/api" }, "not in the project"},
		{func(p *Proposal) { p.Title = "Fix stuff" }, "title"},
		{func(p *Proposal) { p.Title = strings.Repeat("word ", 60) }, "limit is 255"},
		{func(p *Proposal) { p.Body = " \n\u202e" }, "body is blank"},
		{func(p *Proposal) { p.Body = strings.Repeat("x", 70000) }, "limit is 65536"},
		{func(p *Proposal) { p.Body = strings.Repeat("x", 65400) }, "with what tatara adds"},
		{func(p *Proposal) { p.Body = "it is " + runSecret }, "secret"},
		{func(p *Proposal) { p.Body = runSecret[:5] + "\x00" + runSecret[5:] }, "secret"},
		{func(p *Proposal) { p.Title = runSecret }, "secret"},
		{func(p *Proposal) { p.Decisions[0].Options[1].Tradeoff = "ghp_" + strings.Repeat("a1", 18) }, "secret"},
		{evidence(runSecret), "secret"},
		{inGroup("a,b"), "no comma"},
		{inGroup(strings.Repeat("a", 35)), "limit is 34"},
		{func(p *Proposal) { p.ID = "a --> b" }, "id must be"},
		{func(p *Proposal) { p.Decisions = nil }, "at least one"},
		{func(p *Proposal) { p.Decisions[0].Options = p.Decisions[0].Options[:1] }, "two or three"},
		{func(p *Proposal) { p.Decisions[0].Recommended = "Neither" }, "one of its options"},
		{func(p *Proposal) { p.Decisions[0].Options[1].Name = "on the SERVER" }, "two options are named"},
		{func(p *Proposal) { p.Evidence = nil }, "evidence needs"},
		{evidence("gone.go"), "no such path"},
		{evidence("main.go:4"), "has 3 lines"},
		{evidence("main.go:0"), "count from 1"},
		{evidence("docs:1"), "folder"},
		{evidence("../main.go"), "repository's root"},
		{evidence("/etc/hosts"), "repository's root"},
		{evidence("api#9"), "acme/api#9 does not exist"},
		{evidence("dns#31"), "acme/infra/dns#31 does not exist"},
		{evidence("other/x#1"), "not in the project"},
	} {
		d := newWorld().draft(Brainstorm)
		err := d.Propose(t.Context(), idea("api", c.edit))
		if expect(t, c.want, err, c.want); !Faulty(err) || !d.Plan("").Empty() {
			t.Errorf("%s: the refusal must be a fault, and leave the plan empty", c.want)
		}
	}
}

func TestProposalsAsPosted(t *testing.T) {
	w := newWorld()
	addIssue(w.api, forge.Issue{Title: "Something else entirely"})
	w.files[".gitlab-ci.yml"] = "test:\n"
	d := w.draft(Brainstorm)
	for _, p := range []Proposal{
		idea("dns", inGroup("Resume-Uploads"), func(p *Proposal) { p.Evidence = []string{"./main.go:1-3", ".gitlab-ci.yml", "dns!31", "docs/"} }),
		idea("api", inGroup("resume-uploads"), func(p *Proposal) {
			p.Evidence = []string{"main.go:1-3", "docs/a b(1).md:1", "#1", "api#31", "acme/api#1"}
		}),
	} {
		expect(t, p.Repo, d.Propose(t.Context(), p), "")
	}
	var posted strings.Builder
	for _, write := range d.Writes() {
		fmt.Fprintf(&posted, "%s: %s %v\n%s\n", write.Repo.Name, write.Title, write.Labels, write.Body)
	}
	goldie.New(t).Assert(t, "proposals", []byte(posted.String()))
}

func TestQuota(t *testing.T) {
	d := newWorld().draft(Brainstorm)
	expect(t, "first", d.Propose(t.Context(), idea("api")), "")
	expect(t, "second", d.Propose(t.Context(), idea("dns")), "one standalone")
	expect(t, "skip", d.Skip("never mind"), "already in the plan")

	d = newWorld().draft(Brainstorm)
	expect(t, "member", d.Propose(t.Context(), idea("api", inGroup("x"))), "")
	if alone := d.Writes()[0]; len(alone.Labels) != 1 || strings.Contains(alone.Body, "systemic") {
		t.Errorf("a group of one must be standalone: %v\n%s", alone.Labels, alone.Body)
	}
	expect(t, "same repository", d.Propose(t.Context(), idea("api", inGroup("x"))), "one proposal per repository")
	expect(t, "other group", d.Propose(t.Context(), idea("dns", inGroup("y"))), "same systemicId")
	for i := range 5 {
		expect(t, "member", d.Propose(t.Context(), idea(fmt.Sprint("r", i+1), inGroup("x"))), "")
	}
	expect(t, "seventh", d.Propose(t.Context(), idea("dns", inGroup("x"))), "at most 6")
}

func TestAGroupIsCompletedButNeverJoined(t *testing.T) {
	w := newWorld()
	w.Cap = 1
	d := w.draft(Brainstorm)
	for _, repo := range []string{"api", "dns"} {
		expect(t, repo, d.Propose(t.Context(), idea(repo, inGroup("x"))), "")
	}
	planned := d.Writes()
	post(planned[0])
	writes, refusals := Review(t.Context(), w.Rules, Brainstorm, d.Plan(""))
	if len(writes) != 1 || writes[0].Body != planned[1].Body || len(refusals) != 1 || !errors.As(refusals[0].Err, &Written{}) {
		t.Fatalf("resuming at the cap: %v, %v", writes, refusals)
	}
	expect(t, "joining", w.draft(Brainstorm).Propose(t.Context(), idea("r1", inGroup("x"))), "earlier group")
	expect(t, "new group", w.draft(Brainstorm).Propose(t.Context(), idea("r1", inGroup("y"))), "at its cap")
}

func TestBlindAndPrivacy(t *testing.T) {
	for _, c := range []struct {
		change func(*world)
		want   string
	}{
		{func(w *world) { w.api.IssuesErr = errors.New("502") }, "could not be read"},
		{func(w *world) { w.api.Archived = true }, "archived"},
		{func(w *world) { w.api.IssuesEnabled = false }, "turned off"},
		{func(w *world) { w.api.Visibility = forge.Public }, "allowPrivateToPublic"},
		{func(w *world) { w.api.Visibility = forge.Mixed }, "allowPrivateToPublic"},
		{func(w *world) { w.api.Visibility, w.Project.Repos = forge.Mixed, w.Project.Repos[:1] }, ""},
		{func(w *world) { w.api.Visibility, w.AllowPrivateToPublic = forge.Public, true }, ""},
	} {
		w := newWorld()
		c.change(w)
		expect(t, c.want, w.draft(Brainstorm).Propose(t.Context(), idea("api")), c.want)
	}
	w := newWorld()
	w.api.Visibility, w.Project.Repos = forge.Public, w.Project.Repos[:1]
	writes, refusals := Review(t.Context(), w.Rules, Brainstorm, Plan{NonPublic: []string{"https://github.com/acme/vault"}, Proposals: []Proposal{idea("api")}})
	if len(writes) != 0 || len(refusals) != 1 {
		t.Errorf("a plan that read private code was admitted to a public repository: %v", refusals)
	}
}

func TestComments(t *testing.T) {
	w := newWorld()
	for _, reason := range []forge.CloseReason{"", "", "", "", forge.Completed} {
		addIssue(w.api, forge.Issue{Reason: reason})
	}
	d := w.draft(HealthCheck)
	for _, c := range []struct {
		number      int
		duplicateOf Ref
		want        string
	}{
		{5, "", "is closed"}, {9, "", "does not exist"}, {1, "#1", "of itself"}, {1, "dns#1", "does not exist"},
		{1, "api#2", ""}, {1, "", "already holds"}, {2, "", ""}, {3, "", ""}, {4, "", "at most 3"},
	} {
		expect(t, fmt.Sprint(c), d.Comment(t.Context(), Comment{Repo: "api", Number: c.number, Body: "It is the cache.", DuplicateOf: c.duplicateOf}), c.want)
	}
	first := d.Writes()[0]
	if !strings.Contains(first.Body, w.api.Issues[1].URL) || !slices.Equal(first.Labels, []string{marker.DuplicateLabel}) {
		t.Errorf("duplicateOf adds the link and the label: %+v", first)
	}
	w.comments = []forge.Comment{{Author: "bot", Body: "anything"}}
	comment := Comment{Repo: "api", Number: 1, Body: "Again."}
	expect(t, "engaged", w.draft(HealthCheck).Comment(t.Context(), comment), "already commented")
	expect(t, "brainstorm", w.draft(Brainstorm).Comment(t.Context(), comment), "makes no comments")
}
