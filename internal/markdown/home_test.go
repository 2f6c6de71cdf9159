package markdown

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tatara/internal/dev/standin/seeded"
)

const homeURL = "https://forge.example/acme/api"

func homeOn(forge Forge) Home {
	return Home{Forge: forge, URL: homeURL, Paths: []string{"docs-old.md", "docs/a b.md", "main.go"}}
}

// checkShown reads HOME as the repository's address. X stands for a word that the page hides.
func checkShown(t *testing.T, cases map[string]string) {
	t.Helper()
	expand := strings.NewReplacer("HOME", homeURL, "'", "`").Replace
	for body, want := range cases {
		for _, forge := range []Forge{GitHub, GitLab} {
			if got := homeOn(forge).Shown(expand(body)); got != expand(want) {
				t.Errorf("on %s, Shown(%q) = %q, want %q", forge, expand(body), got, expand(want))
			}
		}
	}
}

func TestAnEditorGetsNoWordOfALinksTarget(t *testing.T) {
	checkShown(t, map[string]string{
		"[a](https://a.example/X) [b](mailto:X@a.example) [c](/X) [d](#X)": "[a]() [b]() [c]() [d]()",
		"[a][r]\n\n[r]: https://X.example":                                 "[a]()\n\n",
		"![a](https://a.example/X.png) <img src=\"/uploads/X.png\">":       "![]() <img>",
		"<a href=\"https://a.example/X\">a</a>":                            "<a>a</a>",
		"a[^n]\n\n[^n]: [b](https://a.example/X)":                          "a[^1]\n\n[^1]: [b]()",
		"[a](HOME/blob/main/X.go) [b](HOME/tree/main/doc) [c](HOME/X)":     "[a]() [b]() [c]()",
		"[a](HOME-X/issues/1) [b](https://forge.example/X/X/issues/1)":     "[a]() [b]()",
		"[a](HOME/issues/1/X?X#X) [b](HOME/issues/1X)":                     "[a](#1) [b]()",
		"[a](HOME/blob/X/main.go?X#L3X) [b](HOME/blob/main/X/../main.go)":  "[a](main.go#L3) [b](main.go)",
	})
}

func TestAnEditorKeepsLinksIntoTheRepository(t *testing.T) {
	checkShown(t, map[string]string{
		"['main.go:1-3'](HOME/blob/1f2e/main.go#L1-L3)":                     "['main.go:1-3'](main.go#L1-L3)",
		"[a](HOME/-/blob/1f2e/docs/a%20b.md?plain=1#L1-3)":                  "[a](docs/a b.md#L1-3)",
		"[a](HOME/tree/main/docs/) [b](./main.go) ![c](/main.go)":           "[a](docs) [b](main.go) ![](main.go)",
		"[a](HOME/pull/7#issuecomment-1), [b](HOME/-/merge_requests/8)":     "[a](#7), [b](!8)",
		"<a href=\"HOME/-/issues/9\">a</a> [https://a.example/b](HOME/X)":   "<a href=\"#9\">a</a> [https://a.example/b]()",
		"https://a.example/b?c=d#e, <https://a.example/f> (HOME/issues/1).": "https://a.example/b?c=d#e, <https://a.example/f> (HOME/issues/1).",
		"HOME/blob/1f2e/new.go#L3-L4 'HOME/issues/1?in=code'":               "HOME/blob/1f2e/new.go#L3-L4 'HOME/issues/1?in=code'",
	})
}

func TestAnEditorGetsAShortenedAddressWithoutItsTail(t *testing.T) {
	checkShown(t, map[string]string{
		"See HOME/issues/1#X, and <HOME/-/merge_requests/2/X?X=X>.": "See HOME/issues/1, and <HOME/-/merge_requests/2>.",
		"[HOME/pull/3?X](HOME/pull/3?X),a":                          "[HOME/pull/3](#3),a",
		"<p>HOME/commit/1f2e?X</p>":                                 "<p>HOME/commit/1f2e</p>",
		"| a |\n|-|\n| HOME/blob/1f2e/a/b.go?X#L3 |":                "| a |\n|-|\n| HOME/blob/1f2e/a/b.go#L3 |",
	})
}

func TestAnEditorGetsNoDrawingsSource(t *testing.T) {
	checkShown(t, map[string]string{
		"'''mermaid\ngraph TD\nX[a]-->X2[b]\n'''":   "'''mermaid\n(a diagram, left out)\n'''",
		"> ~~~Mermaid\n> graph TD\n> X[a]\n> ~~~":   "> ~~~Mermaid\n> (a diagram, left out)\n> ~~~",
		"'''plantuml\nclass X as a\n'''":            "'''\n(a diagram, left out)\n'''",
		"a <code data-math-style=inline>X</code>":   "a ",
		"<pre lang=\"mermaid\">X[a]</pre>\n\nb":     "\n\nb",
		`$a\textcolor{#fefefe}{X}$ $$\leftX{X}$$ b`: "$a…$ $$…$$ b",
		"'''math\na \\toggle{b}{X}\\endtoggle\n'''": "'''math\na …\n'''",
		`$\sum_i \frac{a_i}{2} \le \sqrt2$ for $5`:  `$\sum_i \frac{a_i}{2} \le \sqrt2$ for $5`,
	})
}

func TestOnlyGitLabDrawsWithKroki(t *testing.T) {
	body := ticks("'''graphviz\nX [label=a]\n'''")
	if github, gitlab := homeOn(GitHub).Shown(body), homeOn(GitLab).Shown(body); !strings.Contains(github, "X") || strings.Contains(gitlab, "X") {
		t.Errorf("GitHub shows %q, and GitLab %q", github, gitlab)
	}
}

func TestEveryWordThatAnEditorGetsIsOnThePage(t *testing.T) {
	targets := []string{
		"[ W ](https://a.example/W)", "![](/W)", "](/W)", "\n\n[r]: /W\n\n", "<a href=\"/W\">", "<img src=/W>",
		"[ W ](" + homeURL + "/blob/W/main.go?W)", "](" + homeURL + "/issues/1#W)", "$", "\\|",
	}
	seeded.Check(t, func(t *rapid.T) {
		body := drawNumbered(t, slices.Concat(hidingPieces, targets, targets))
		got := homeOn(GitLab).Shown(body)
		shown := wordsOnPage(body)
		for _, word := range numberedWord.FindAllString(got, -1) {
			if !slices.Contains(shown, word) {
				t.Fatalf("Shown(%q) = %q, but %s is not on the page:\n%s", body, got, word, render(body))
			}
		}
	})
}

// FuzzShown looks for a body on which the cuts go out of bounds or let a control through.
func FuzzShown(f *testing.F) {
	f.Add("| a |\n|-|\n| [b\\|](" + homeURL + "/issues/1?c) $\\d$ |\n\n> ![[e][f]\n> ](g) " + homeURL + "/pull/2#h\n\n[f]: i\n```math\n\\j")
	f.Fuzz(func(t *testing.T, body string) {
		for _, forge := range []Forge{GitHub, GitLab} {
			if err := unprintableIn(homeOn(forge).Shown(body)); err != nil {
				t.Fatalf("on %s, %q: %v", forge, body, err)
			}
		}
	})
}
