package similar

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	uploadBody = "The upload client gives up on the first network error, so a large transfer over a flaky link starts again by hand.\n" +
		"It should retry with exponential backoff, and resume from the last chunk that the server acknowledged."
	exportBody = "The CSV exporter loads every row into memory before it writes anything. Big accounts run out of memory and the worker is killed."
	dnsBody    = "Every request resolves the same host names again. Keeping answers for their TTL would save about 20 ms a call."

	formTop = "<!-- Thanks for reporting! Fill in every section below. -->\n### Checklist\n- [x] I searched the existing issues\n" +
		"- [ ] I run the latest release\n\nThank you for taking the time to report a problem. Maintainers triage reports weekly, " +
		"and close those without reproduction steps.\n\n**Describe the bug**\nA clear and concise description of what went wrong, such as a crash or a slow page.\n"
	formEnd = "\n\n### Environment\nOperating system: Linux\nBrowser: Firefox\nInstalled from: package manager\n\n" +
		"Attach logs and screenshots where possible, after removing passwords, tokens and personal data.\n" +
		"By submitting you agree to follow the code of conduct and the contribution guidelines of this community."
)

type pair struct {
	name        string
	open, asked Doc
	want        Likeness
}

// pairs are model-written and model-labelled.
var pairs = []pair{
	{"grammar", Doc{"Add retries to the upload client", uploadBody}, Doc{"Add retry to upload client", dnsBody}, NearCopy},
	{"prefix", Doc{"Add retries to the upload client", ""}, Doc{"feat(upload): add retries to UploadClient.", ""}, NearCopy},
	{"scope first", Doc{"Add retries to the upload client", ""}, Doc{"Upload client: implement retries", ""}, NearCopy},
	{"inert text", Doc{"Ping @\u2060dana when it f\u2060ixes #1", ""}, Doc{"Ping @dana when it fixes #1", ""}, NearCopy},
	{"copied body", Doc{"Add retries to the upload client", uploadBody}, Doc{"Make transfers survive flaky links", uploadBody}, NearCopy},
	{"copied body, edited", Doc{"Add retries to the upload client", uploadBody}, Doc{"Retry uploads with backoff", uploadBody + " Thanks."}, NearCopy},
	{"accents", Doc{"Réessayer les téléversements échoués", ""}, Doc{"Reessayer les televersements echoues", ""}, NearCopy},
	{"Russian", Doc{"Добавить повторы загрузки файлов", ""}, Doc{"добавить повтор загрузки файла", ""}, NearCopy},
	{"Japanese", Doc{"アップロードの再試行を追加する", ""}, Doc{"ｱｯﾌﾟﾛｰﾄﾞの再試行を追加する。", ""}, NearCopy},

	{"other object", Doc{"Add retries to the upload client", uploadBody}, Doc{"Add retries to the download client", uploadBody}, LookAlike},
	{"opposite", Doc{"Add retries to the upload client", uploadBody}, Doc{"Remove retries from the upload client", uploadBody}, LookAlike},
	{"negation", Doc{"Retry uploads on network errors", uploadBody}, Doc{"Don't retry uploads on network errors", uploadBody}, LookAlike},
	{"other version", Doc{"Upgrade the upload client to 3.1", uploadBody}, Doc{"Upgrade the upload client to 3.2", uploadBody}, LookAlike},
	{"other direction", Doc{"Convert JSON to YAML", ""}, Doc{"Convert YAML to JSON", ""}, LookAlike},
	{"other scope", Doc{"fix(api): handle idle timeouts", ""}, Doc{"fix(web): handle idle timeouts", ""}, LookAlike},
	{"other language", Doc{"Generate C++ client bindings", ""}, Doc{"Generate C# client bindings", ""}, LookAlike},
	{"other word order", Doc{"Add retries to the upload client", uploadBody}, Doc{"The upload client needs retries", ""}, LookAlike},
	{"same idea: uploads", Doc{"Add retries to the upload client", uploadBody}, Doc{"Resume failed uploads with backoff",
		"One dropped connection aborts the whole upload. Retrying each chunk with backoff would let transfers finish on bad networks."}, LookAlike},
	{"same idea: exports", Doc{"Stream rows in the CSV exporter", exportBody}, Doc{"Large exports exhaust the worker's memory",
		"Exporting a big account to CSV holds all rows in memory. Write them in batches, so that the worker stays small."}, LookAlike},
	{"same idea: DNS", Doc{"Cache DNS lookups in the resolver", dnsBody}, Doc{"Avoid resolving host names on each request",
		"A small DNS cache that honours the TTL would take a lookup off every request."}, LookAlike},
	{"same idea: Chinese", Doc{"为上传客户端添加重试机制", "网络不稳定时上传会失败，需要自动重试。"}, Doc{"上传客户端失败后自动重试", "网络中断会导致上传失败。"}, LookAlike},

	{"other idea", Doc{"Add retries to the upload client", uploadBody}, Doc{"Stream rows in the CSV exporter", exportBody}, Unrelated},
	{"same component", Doc{"Add retries to the upload client", uploadBody}, Doc{"Show progress while an upload runs",
		"People can't tell whether a large upload is moving. Print the bytes sent and the time left."}, Unrelated},
	{"same verbs", Doc{"Add support for dark mode", ""}, Doc{"Add support for Postgres", ""}, Unrelated},
	{"same body, other subject", Doc{"Add retries to the upload client", uploadBody}, Doc{"Cache DNS lookups in the resolver", uploadBody}, Unrelated},
	{"template", Doc{"Exporter drops the last row", formTop + "One row is missing." + formEnd}, Doc{"Login button overlaps the logo", formTop + "See the header." + formEnd}, Unrelated},
	{"empty template", Doc{"Exporter drops the last row", formTop + formEnd}, Doc{"Login button overlaps the logo", formTop + formEnd}, Unrelated},
	{"template with the titles' words", Doc{"Crash on the login page", formTop + "Login dies at once." + formEnd},
		Doc{"Exporter crash with slow disks", formTop + "The exporter exits." + formEnd}, Unrelated},
	{"empty template with the titles' words", Doc{"Crash on the login page", formTop + formEnd},
		Doc{"Exporter hangs with slow disks", formTop + formEnd}, Unrelated},
	{"nothing", Doc{}, Doc{"the", "?"}, Unrelated},
}

// madeUp returns n docs of about 1 KB in an invented language with a natural spread of words.
func madeUp(n int) []Doc {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.1, 5, 40_000)
	text := func(words int) string {
		var out strings.Builder
		for i := range words {
			for id := zipf.Uint64() + 100; id > 0; id /= 50 {
				out.Write([]byte{"bdgkmnprvz"[id%10], "aeiou"[id/10%5]})
			}
			out.WriteByte(" \n"[i%15/14])
		}
		return out.String()
	}
	docs := make([]Doc, n)
	for i := range docs {
		docs[i] = Doc{text(7), text(180)}
	}
	return docs
}

func likenessOf(matches []Match, doc int) Likeness {
	if i := slices.IndexFunc(matches, func(m Match) bool { return m.Doc == doc }); i >= 0 {
		return matches[i].Likeness
	}
	return Unrelated
}

func TestLikenessHoldsAtEveryProjectSize(t *testing.T) {
	for _, size := range []int{1, 2, 5, 100} {
		rest := madeUp(size - 1)
		for _, p := range pairs {
			for _, way := range [][2]Doc{{p.open, p.asked}, {p.asked, p.open}} {
				if got := likenessOf(NewIndex(append([]Doc{way[0]}, rest...)).Alike(way[1]), 0); got != p.want {
					t.Errorf("%s, among %d: %q is %d, want %d", p.name, size, way[1].Title, got, p.want)
				}
			}
		}
	}
}

func TestLikenessHoldsInALargeProject(t *testing.T) {
	docs := madeUp(10_000)
	// Under three titles, the shared body would be template text.
	pairs := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.open.Body == uploadBody && p.open != pairs[0].open })
	for i, p := range pairs {
		docs[i] = p.open
	}
	ix := NewIndex(docs)
	for i, p := range pairs {
		if got := likenessOf(ix.Alike(p.asked), i); got != p.want {
			t.Errorf("%s: %d, want %d", p.name, got, p.want)
		}
	}
}

func TestLinesSharedByManyIssuesAreTemplate(t *testing.T) {
	const report = "The nightly build failed on the main branch. Its logs, artifacts and test results are kept for thirty days."
	asked := Doc{"Main branch fails lint in the nightly build", report}
	docs := []Doc{{"Nightly build: flaky exporter test", report}, {"Disk full on runner", report}, {"Expired signing key", report}}
	if got := likenessOf(NewIndex(docs).Alike(asked), 0); got == NearCopy {
		t.Error("a body that three issues share made a near copy")
	}
	if got := NewIndex(docs).Search("artifacts kept", 5); len(got) != 0 {
		t.Errorf("template text was found: %v", got)
	}
}

func TestAlikeReturnsEveryNearCopyAndTwentyLookAlikes(t *testing.T) {
	var docs []Doc
	for range 300 {
		docs = append(docs, Doc{"Add retry to upload client", ""}, Doc{"Make transfers survive flaky links", uploadBody},
			Doc{"The upload client needs retries", ""})
	}
	matches := NewIndex(docs).Alike(Doc{"Add retries to the upload client", uploadBody})
	var counts [NearCopy + 1]int
	for _, m := range matches {
		counts[m.Likeness]++
	}
	if counts != [...]int{0, 20, 600} || !slices.IsSortedFunc(matches, bestFirst) {
		t.Errorf("unrelated, look-alikes and near copies: %v", counts)
	}
}

func TestSearch(t *testing.T) {
	ix := NewIndex([]Doc{
		{"Add retries to the upload client", uploadBody},
		{"Stream rows in CSVExporter", exportBody},
		{"Cache DNS lookups in the resolver", dnsBody + " The upload path gains most."},
		{"为上传客户端添加重试机制", ""},
		{"Huge log", "read_timeout " + strings.Repeat("noise ", 1<<20) + "needle"},
	})
	var wait sync.WaitGroup
	for query, want := range map[string][]int{
		"uploading": {0, 2}, "csv export": {1}, "lookups\nhost names": {2}, "resolvre": {2}, "重试": {3}, "ReadTimeout": {4},
		"needle": nil, "from the": nil, "": nil,
	} {
		wait.Go(func() {
			var got []int
			for _, m := range ix.Search(query, 10) {
				got = append(got, m.Doc)
			}
			if !slices.Equal(got, want) {
				t.Errorf("Search(%q) = %v, want %v", query, got, want)
			}
		})
	}
	wait.Wait()
	if got := ix.Search("Add retry to upload client", 1); len(got) != 1 || got[0].Likeness != NearCopy {
		t.Errorf("the best match is %v, want one near copy", got)
	}
	if got := NewIndex(nil).Search("upload", -1); len(got) != 0 {
		t.Errorf("an empty index found %v", got)
	}
}

func FuzzADocIsItsOwnCopy(f *testing.F) {
	f.Add("fix(a): don't 3.1 C++ _\xff", "<!-- a -->\n- [ ] b\n**c**\n日本語")
	f.Fuzz(func(t *testing.T, title, body string) {
		d := Doc{"upload " + head(title, 200), body}
		matches := NewIndex([]Doc{d}).Alike(d)
		if len(matches) != 1 || matches[0].Likeness != NearCopy || !(matches[0].Score > 0.9) {
			t.Errorf("%q matches itself as %v", d, matches)
		}
	})
}

func BenchmarkNewIndex15000(b *testing.B) {
	docs := madeUp(15_000)
	b.ReportAllocs()
	for b.Loop() {
		NewIndex(docs)
	}
}

func BenchmarkQueries10000(b *testing.B) {
	docs := madeUp(10_001)
	asked, ix := docs[0], NewIndex(docs[1:])
	b.Run("Search", func(b *testing.B) {
		for b.Loop() {
			ix.Search(asked.Title+"\n"+asked.Body, 10)
		}
	})
	b.Run("Alike", func(b *testing.B) {
		for b.Loop() {
			ix.Alike(asked)
		}
	})
}
