package similar

import (
	"encoding/json"
	"os"
	"slices"
	"testing"
)

// reports are Apache Hadoop's bug reports, with the duplicates that Hadoop's contributors marked.
// They come from GitBugs (av9ash/gitbugs, arXiv:2504.09651), under CC BY 4.0.
type reports struct {
	docs  []Doc
	pairs []struct{ Original, Duplicate int } // positions in docs
}

func loadReports(t testing.TB) reports {
	path := os.Getenv("TATARA_TEST_DUPLICATES")
	if path == "" {
		t.Skip("set TATARA_TEST_DUPLICATES to the JSON file of Hadoop reports to run this")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Pairs  []struct{ Original, Duplicate int }
		Issues []struct {
			Number int
			Doc
		}
	}
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	r := reports{pairs: file.Pairs}
	position := map[int]int{}
	for i, issue := range file.Issues {
		r.docs, position[issue.Number] = append(r.docs, issue.Doc), i
	}
	for i, pair := range r.pairs {
		r.pairs[i].Original, r.pairs[i].Duplicate = position[pair.Original], position[pair.Duplicate]
	}
	return r
}

func others(matches []Match, self int) []Match {
	return slices.DeleteFunc(matches, func(m Match) bool { return m.Doc == self })
}

func TestHadoopOriginalsRankInTheTopFive(t *testing.T) {
	r := loadReports(t)
	ix := NewIndex(r.docs)
	found, flagged := 0, 0
	for _, pair := range r.pairs {
		d := r.docs[pair.Duplicate]
		isOriginal := func(m Match) bool { return m.Doc == pair.Original }
		if rank := slices.IndexFunc(others(ix.Search(d.Title+"\n"+d.Body, 6), pair.Duplicate), isOriginal); rank >= 0 && rank < 5 {
			found++
		}
		if slices.ContainsFunc(ix.Alike(d), isOriginal) {
			flagged++
		}
	}
	t.Logf("of %d originals, %d are in the top 5, and Alike returns %d", len(r.pairs), found, flagged)
	if found < 55 {
		t.Errorf("%d originals are in the top 5, want at least 55", found)
	}
}

// A report can be refused only because of one filed before it. Counting both sides of each pair
// would hold the reports against themselves: over 1% share their very title with another.
func TestHadoopReportsAreRarelyRefused(t *testing.T) {
	r := loadReports(t)
	ix := NewIndex(r.docs)
	paired := map[int]bool{}
	for _, pair := range r.pairs {
		paired[pair.Original], paired[pair.Duplicate] = true, true
	}
	var earlier, anywhere [NearCopy + 1]int
	sameTitle := 0
	for i, d := range r.docs {
		if paired[i] {
			continue
		}
		matches := others(ix.Alike(d), i)
		if slices.ContainsFunc(matches, func(m Match) bool { return r.docs[m.Doc].Title == d.Title }) {
			sameTitle++
		}
		anywhere[closest(matches)]++
		earlier[closest(slices.DeleteFunc(matches, func(m Match) bool { return m.Doc > i }))]++
	}
	total := len(r.docs) - len(paired)
	t.Logf("%d other reports as unrelated, look-alike and near copy: %v against earlier ones, %v against all (%d by an identical title)",
		total, earlier, anywhere, sameTitle)
	for what, n := range map[string]int{"are refused": earlier[NearCopy], "have a near copy under another title": anywhere[NearCopy] - sameTitle} {
		if n*100 >= total {
			t.Errorf("%d of %d %s, want under 1%%", n, total, what)
		}
	}
}

func closest(matches []Match) Likeness {
	if len(matches) == 0 {
		return Unrelated
	}
	return matches[0].Likeness
}
