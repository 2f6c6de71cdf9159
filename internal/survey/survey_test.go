package survey

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tatara/internal/dev/standin/seeded"
	"tatara/internal/forge"
)

// sized makes a project whose repositories have the given numbers of issues.
func sized(counts ...int) *Project {
	p := &Project{}
	account := &Account{Host: forge.Host{URL: "https://github.com"}, Bot: forge.Bot{"bot"}}
	for i, count := range counts {
		name := fmt.Sprintf("acme/r%d", i)
		r := &Repo{Name: name, Account: account, State: forge.State{Repo: forge.Repo{Path: name}, Main: forge.CI{Status: forge.CISuccess}}}
		for n := count; n > 0; n-- {
			r.Issues = append(r.Issues, forge.Issue{Number: n, Open: true, CreatedAt: time.Unix(int64(i*1000+n), 0)})
		}
		p.Repos = append(p.Repos, r)
	}
	return p
}

func TestIssuesAreSharedFairly(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		counts := rapid.SliceOfN(rapid.IntRange(0, 90), 1, 20).Draw(t, "counts")
		p := sized(counts...)
		view, total, most := p.Pick(0), 0, 0
		shown := map[*Repo]int{}
		for _, issue := range view.Issues {
			shown[issue.issue.Repo]++
			most = max(most, shown[issue.issue.Repo])
		}
		for i, r := range p.Repos {
			if total += counts[i]; shown[r] < min(counts[i], most-1) {
				t.Fatalf("%s shows %d of %d while another shows %d", r.Name, shown[r], counts[i], most)
			}
		}
		if len(view.Issues) != min(total, 60) || view.IssuesLeftOut != total-len(view.Issues) {
			t.Fatalf("%d shown and %d left out of %d", len(view.Issues), view.IssuesLeftOut, total)
		}
		if !slices.IsSortedFunc(view.Issues, func(a, b *IssueView) int { return b.issue.CreatedAt.Compare(a.issue.CreatedAt) }) {
			t.Fatal("not newest first")
		}
	})
}

func TestEveryQuietRepositoryGetsItsTurn(t *testing.T) {
	for _, every := range []int{1, 7} {
		p := sized(slices.Repeat([]int{1}, 280)...) // seven pages, the worst case for a weekly job
		red := p.Repos[200]
		red.Main.Status = forge.CIFailure
		seen := map[*Repo]bool{}
		for run := range 14 {
			featured := p.featured(20000 + run*every)
			if !featured[red] || len(featured) != 1+shownHealthy {
				t.Fatalf("run %d features %d; the red one: %t", run, len(featured), featured[red])
			}
			for r := range featured {
				seen[r] = true
			}
		}
		if len(seen) != len(p.Repos) {
			t.Errorf("a job that runs every %d days saw %d of %d", every, len(seen), len(p.Repos))
		}
	}
}

func TestBacklog(t *testing.T) {
	const own = "<!-- tatara:v1 kind=proposal id=1 -->"
	p := sized(5, 2, 1)
	a, b := p.Repos[0].Issues, p.Repos[1].Issues
	a[0].Labels = []string{"Tatara/Proposal"}
	a[1].Author, a[1].Body = "BOT", own
	a[2].Author, a[2].Body = "stranger", own
	a[3].Labels = []string{"tatara/proposal", "tatara/systemic-x"}
	b[0].Author, b[0].Body = "bot", "<!-- tatara:v1 kind=proposal id=2 systemic=x span=a,b -->"
	b[1].Author = "bot"
	p.Repos[2].Archived, p.Repos[2].Issues[0].Labels = true, []string{"tatara/proposal"}
	var got []string
	for _, slot := range p.Backlog() {
		got = append(got, fmt.Sprint(slot.Members[0].Ref(), "×", len(slot.Members)))
	}
	if want := []string{"acme/r0#2×2", "acme/r0#4×1", "acme/r0#5×1"}; !slices.Equal(got, want) {
		t.Errorf("Backlog = %v, want %v", got, want)
	}
}

func TestFind(t *testing.T) {
	p := sized(0, 0, 0)
	p.Repos[1].Path, p.Repos[1].Name = "other/r0", "other/r0"
	p.Repos[2].spellings = []string{"acme/old-name"}
	for name, want := range map[string]string{
		"ACME/r0": "acme/r0", "r2": "acme/r2", "https://github.com/other/r0.git/": "other/r0", "acme/old-name": "acme/r2",
		"r0": "could be acme/r0, other/r0", "https://gitlab.com/acme/r0": "not in the project", "": "name the repository",
	} {
		if r, err := p.Find(name); err == nil && r.Name != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("Find(%q) = %v, %v; want %s", name, r, err, want)
		}
	}
}

func TestFingerprintSeesEachKindOfChange(t *testing.T) {
	build := func() *Project {
		p := sized(2)
		p.Repos[0].Changes = []forge.Change{{Number: 3}}
		return p
	}
	base := build().Fingerprint("lens")
	if build().Fingerprint("lens") != base || build().Fingerprint("other lens") == base {
		t.Error("the fingerprint must depend on its inputs, and on nothing else")
	}
	for name, change := range map[string]func(*Repo){
		"head":     func(r *Repo) { r.Head = "abc" },
		"main CI":  func(r *Repo) { r.Main.Status = forge.CIFailure },
		"comment":  func(r *Repo) { r.Issues[0].UpdatedAt = time.Unix(5, 0) },
		"label":    func(r *Repo) { r.Issues[0].Labels = []string{"bug"} },
		"closed":   func(r *Repo) { r.Issues, r.Closed = r.Issues[:1], r.Issues[1:2]; r.Closed[0].Open = false },
		"MR push":  func(r *Repo) { r.Changes[0].Head = "abc" },
		"MR's CI":  func(r *Repo) { r.Changes[0].CI = forge.CIFailure },
		"unlisted": func(r *Repo) { r.OpenChanges = 50 },
	} {
		p := build()
		if change(p.Repos[0]); p.Fingerprint("lens") == base {
			t.Errorf("a change of %s goes unseen", name)
		}
	}
}

var references = map[string]Reference{
	"acme/api#12": {"acme/api", 12, false}, " dns!4 ": {"dns", 4, true}, "#7": {"", 7, false},
	"https://github.com/acme/api/issues/12/":                {"https://github.com/acme/api", 12, false},
	"https://github.com/acme/api/issues/12#issuecomment-99": {"https://github.com/acme/api", 12, false},
	"https://github.com/acme/api/pull/3/files":              {"https://github.com/acme/api", 3, true},
	"gitlab.com/a/b/c/-/work_items/5?x=1":                   {"gitlab.com/a/b/c", 5, false},
	"https://gitlab.com/a/b/-/merge_requests/6":             {"https://gitlab.com/a/b", 6, true},
	"https://gitlab.com/a/issues/1/-/issues/2":              {"https://gitlab.com/a/issues/1", 2, false},

	"docs/issues/12": {}, "main.go:12": {}, "api#0": {}, "api#": {}, "a b#1": {}, "api#99999999999999999999": {},
	".github/issues/1": {}, "./docs/issues/1": {},
}

func TestParseReference(t *testing.T) {
	for text, want := range references {
		if got, ok := ParseReference(text); ok != (want.Number != 0) || ok && got != want {
			t.Errorf("ParseReference(%q) = %+v, %t; want %+v", text, got, ok, want)
		}
	}
}

func FuzzParseReference(f *testing.F) {
	for text := range references {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ref, ok := ParseReference(text)
		if !ok {
			return
		}
		if ref.Number < 1 || !strings.HasPrefix(strings.TrimSpace(text), ref.Repo) || !strings.Contains(text, strconv.Itoa(ref.Number)) {
			t.Fatalf("%q gave %+v", text, ref)
		}
		sign := map[bool]string{false: "#", true: "!"}[ref.Change]
		if again, _ := ParseReference(ref.Repo + sign + strconv.Itoa(ref.Number)); again != ref {
			t.Fatalf("%q gave %+v, whose short form gives %+v", text, ref, again)
		}
	})
}
