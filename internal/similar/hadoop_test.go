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

func TestHadoopReportsAreRarelyRefused(t *testing.T) {
	r := loadReports(t)
	ix := NewIndex(r.docs)
	paired := map[int]bool{}
	for _, pair := range r.pairs {
		paired[pair.Original], paired[pair.Duplicate] = true, true
	}
	var closest [NearCopy + 1]int
	for i, d := range r.docs {
		if !paired[i] {
			closest[append(others(ix.Alike(d), i), Match{})[0].Likeness]++
		}
	}
	total := len(r.docs) - len(paired)
	t.Logf("of %d other reports, %d have a near copy, and %d more a look-alike", total, closest[NearCopy], closest[LookAlike])
	if closest[NearCopy]*100 >= total {
		t.Errorf("%d of %d have a near copy, want under 1%%", closest[NearCopy], total)
	}
}
