package plan

import (
	"slices"
	"strings"
	"testing"

	"tatara/internal/forge"
	"tatara/internal/marker"
	"tatara/internal/survey"
)

const (
	retryTitle = "Add retries to the upload client"
	retryBody  = "The upload client gives up on the first network error, so a large transfer over a flaky link starts again by hand."
)

func saying(title, body string) func(*Proposal) {
	return func(p *Proposal) {
		p.Title = title
		p.Body = body
	}
}

func TestACopyIsRefusedOnlyWhereTheOriginalStands(t *testing.T) {
	label := []string{marker.ProposalLabel}
	for _, c := range []struct {
		name, repo string
		issue      forge.Issue
		want       string
	}{
		{"open", "api", forge.Issue{}, "a copy of acme/api#1"},
		{"declined", "api", forge.Issue{Reason: forge.NotPlanned, Labels: label}, "dana: We use a CDN"},
		{"done", "api", forge.Issue{Reason: forge.Completed, Labels: append(label, marker.FixedLabel)}, ""},
		{"simply closed", "api", forge.Issue{Reason: forge.Completed, Labels: label}, "dana: We use a CDN"},
		{"approved, then dropped", "api", forge.Issue{Reason: "untold", Labels: append(label, marker.ApprovedLabel)}, "for good"},
		{"elsewhere", "dns", forge.Issue{}, ""},
		{"a stranger's copy of a marker", "api", forge.Issue{Reason: forge.NotPlanned, Author: "eve", Body: "<!-- tatara:v1 kind=proposal id=1 -->"}, ""},
	} {
		w := newWorld()
		w.comments = []forge.Comment{{Author: "dana", Body: "We use a CDN", Insider: true}, {Author: "eve", Body: "Do it anyway"}}
		c.issue.Title = retryTitle
		addIssue(w.api, c.issue)
		p := idea(c.repo, saying(retryTitle, retryBody))
		expect(t, c.name, w.draft(Brainstorm).Propose(t.Context(), p), c.want)
		p.DistinctFrom = []Ref{"API#1"}
		expect(t, c.name+", with distinctFrom", w.draft(Brainstorm).Propose(t.Context(), p), c.want)
	}
}

func TestOnlyTheSameTitleIsACopy(t *testing.T) {
	const same, differs = "same title", ""
	for _, c := range []struct{ open, proposed, want string }{
		{retryTitle, "add RETRIES to the upload client", same},
		{retryTitle, " Add  retries to the\u00a0upload client.", same},
		{"fix: retry failed uploads?!", "fix:retry failed uploads", same},
		{"Ping @\u2060dana when a job f\u2060ixes #1", "Ping @dana when a job fixes #1", same},
		{"Re\u0301essayer les envois en panne", "RÉESSAYER les envois en panne", same},
		{"为 API 客户端添加 retry 重试机制 now。", "为API客户端添加 retry 重试机制 now", same},

		{"docs: retry failed uploads", "fix: retry failed uploads", differs},
		{"retry failed uploads twice", "fix: retry failed uploads twice", differs},
		{"fix(api): handle idle timeouts", "fix(web): handle idle timeouts", differs},
		{"[api] Handle idle timeouts", "[web] Handle idle timeouts", differs},
		{"[Docs] Handle idle timeouts", "[Bug] Handle idle timeouts", differs},
		{"Do retry uploads on errors", "Do not retry uploads on errors", differs},
		{"Upgrade the upload client to 3.1", "Upgrade the upload client to 3.2", differs},
		{"Upgrade the upload client to 3.1", "Upgrade the upload client to 31", differs},
		{"Convert stored JSON to YAML", "Convert stored YAML to JSON", differs},
		{"Generate client bindings for C++", "Generate client bindings for C#", differs},
		{"Reject upload paths that hold ..", "Reject upload paths that hold ?", differs},
		{"Warn about notable changes", "Warn about no table changes", differs},
		{retryTitle, "Add retry to upload client", differs},
	} {
		w := newWorld()
		addIssue(w.api, forge.Issue{Title: c.open, Body: "The guide never mentions it."})
		expect(t, c.open+" and "+c.proposed, w.draft(Brainstorm).Propose(t.Context(), idea("api", saying(c.proposed, retryBody))), c.want)
	}
}

func TestOnlyTheSameBodyIsACopy(t *testing.T) {
	const live = retryBody + "\n\n/close\n\n@dana says that <b>this</b> fixes #1: ![graph](https://img.example/a.png) <!-- a note -->"
	for _, c := range []struct{ open, proposed, want string }{
		{retryBody, retryBody, "same body"},
		{"<!-- Describe the bug -->\r\n" + retryBody + "\r\n", retryBody, "same body"},
		{live, live, "same body"},
		{retryBody, retryBody + " Downloads do too.", ""},
		{"See the title.", "See the title.", ""},
	} {
		w := newWorld()
		addIssue(w.api, forge.Issue{Title: retryTitle, Body: c.open})
		expect(t, c.open, w.draft(Brainstorm).Propose(t.Context(), idea("api", saying("Make transfers survive flaky links", c.proposed))), c.want)
	}

	w := newWorld()
	d := w.draft(Brainstorm)
	expect(t, "first", d.Propose(t.Context(), idea("api", saying(retryTitle, live))), "")
	post(d.Writes()[0])
	expect(t, "as posted", w.draft(Brainstorm).Propose(t.Context(), idea("api", saying("Make transfers survive flaky links", live))), "same body")
}

func TestABodyThatAnEarlierReleasePostedIsStillACopy(t *testing.T) {
	const written = retryBody + "\n\n1. Take a List<Part>.\n1. Send it:\n\n~~~\nsend(parts)\n~~~"
	w := newWorld()
	addIssue(w.api, forge.Issue{Title: retryTitle, Body: strings.Replace(written, "<", "&lt;", 1), Labels: []string{marker.ProposalLabel}})
	expect(t, "proposed again", w.draft(Brainstorm).Propose(t.Context(), idea("api", saying("Make transfers survive flaky links", written))), "same body")
}

func TestWhatIsNoCopyPassesWithItsOriginalInView(t *testing.T) {
	w := newWorld()
	addIssue(w.api, forge.Issue{Title: "The nightly job hits a timeout", Body: "It stops after an hour."})
	addIssue(w.api, forge.Issue{Title: retryTitle, Body: retryBody, Reason: forge.NotPlanned, Labels: []string{marker.ProposalLabel}})
	for range 40 {
		addIssue(w.api, forge.Issue{Title: "Add a dark theme to the client", Body: "The page is too bright."})
	}
	for title, original := range map[string]int{
		"Evidence for #1: job 4412 hit the same timeout": 1,
		"Add backoff to the upload client":               2,
	} {
		d := w.draft(HealthCheck)
		p := idea("api", saying(title, "It happened again today."))
		p.DistinctFrom = []Ref{"api#2"}
		expect(t, title, d.Propose(t.Context(), p), "")
		if nearest := d.Neighbours(nil).Nearest(p.Title, p.Body, 30); len(nearest) != 30 || nearest[0].Number != original {
			t.Errorf("%q: the nearest are %v, want #%d first", title, nearest, original)
		}
	}
}

func TestNearestRanksLatelyClosedIssuesEachOnce(t *testing.T) {
	w := newWorld()
	addIssue(w.api, forge.Issue{Title: "Show a dark theme"})
	addIssue(w.api, forge.Issue{Title: "Log each upload", Reason: forge.NotPlanned, Labels: []string{marker.ProposalLabel}})
	fetchedAgain := w.api.Closed[0]
	closed := survey.Issue{Repo: w.dns, Issue: &forge.Issue{Number: 1, Title: retryTitle, Body: retryBody}}
	d := w.draft(Brainstorm)
	nearest := d.Neighbours([]survey.Issue{{Repo: w.api, Issue: &fetchedAgain}, closed, closed}).Nearest(retryTitle, retryBody, 30)
	var refs []string
	for _, match := range nearest {
		refs = append(refs, match.Ref())
	}
	if !slices.Equal(refs, []string{"acme/infra/dns#1", "acme/api#2", "acme/api#1"}) || nearest[0].Score < 0.99 || nearest[2].Score != 0 {
		t.Errorf("got %v: %v", refs, nearest)
	}
	if found := d.Search("retrying uploads"); len(found) != 1 || found[0].Ref() != "acme/api#2" {
		t.Errorf("a search finds only known issues that share a word, got %v", found)
	}
}
