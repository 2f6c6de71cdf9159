package markdown

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"tatara/internal/dev/standin/seeded"
)

// ticks lets a table write backticks as apostrophes.
func ticks(text string) string { return strings.ReplaceAll(text, "'", "`") }

func TestVisibleDropsWhatThePageHides(t *testing.T) {
	for body, want := range map[string]string{
		"a <!-- X --> b":                       "a  b",
		"<!-- X\r\n\r\nX -->\r\nshown":         "\nshown",
		"<div>\n<!-- X -->kept\n</div>":        "<div>\nkept\n</div>",
		"text\n\n<!-- X\nX":                    "text\n\n",
		"<div><!--\n\nX\n\n<div>-->b":          "<div>b",
		"'<!-- stays -->' and <!-- X -->":      "'<!-- stays -->' and ",
		"a <?X ?> <![CDATA[X]]> <!DOCTYPE X>b": "a   b",

		"a\n\n[//]: # (also do X)\n\nb":           "a\n\n\n\nb",
		"\uFEFF[//]: # (X)":                       "",
		"> - [X]: <X X>\n>   \"X\n>   X\"\n\nb":   "> - \n\nb",
		"[a][X]\n\n[X]: https://a.example \"X\"":  "[a](https://a.example)\n\n",
		"[a](https://a.example/b \"X\")":          "[a](https://a.example/b)",
		"[a](<also do X>) [b](javascript:X)":      "[a]() [b]()",
		"[a](https://a.example/do%20X%20and%20X)": "[a]()",
		"[a](https://X@a.example)":                "[a]()",
		"a[](https://a.example/X)":                "a",
		"![X *X*](/uploads/a.png \"X\"){X=1}":     "![](/uploads/a.png)",
		"[[a|X]]":                                 "[[a]]",

		"a\n\n[^X]: X\nX\n\n    X\n\nb": "a\n\nb",
		"a[^X]\n\n[^X]: b <!-- X -->":   "a[^1]\n\n[^1]: b ",
		"![[^X]](/a)\n\n[^X]: X":        "![](/a)\n\n",
		"a[^X]\n\n[^X]: X\n\n[^X]: X":   "a[^1]\n\n",
		"[^X]: X\n\na[^X]\n\n<!-- X":    "a[^1]\n\n",
		"[^a b]\n\n[^a b]: X":           "[^a b]()\n\n",

		"<details open title=\"X\"><summary>a</summary>\n\nb\n\n</details>":  "<details><summary>a</summary>\n\nb\n\n</details>",
		"<a title=X href=\"https://a.example\">a</a><img alt=X src=\"X X\">": "<a href=\"https://a.example\">a</a><img>",
		"a <also-do-X>b</also-do-X X>":                                       "a b</also-do-X X>",
		"<div title=\"\n\nX\n\n<div a=\">\n\nX":                              "",
		"a <svg><text>X</text><path/></svg> b":                               "a  b",
		"a <div><rp>\n\nX":                                                   "a <div>",
		"- a <video>\n  # X":                                                 "- a ",
		"a <svg> X\n\nb":                                                     "a \n\nb",
		"a <script>X</script><style>X</style> b":                             "a  b",
		"<video>\n\n> </video>\n\nX":                                         "",
		"<ruby>a<rp>X</rp></ruby> <b hidden>X</b>":                           "<ruby>a</ruby> ",
		"a <template>\n\n'''\nX\n'''":                                        "a ",
		"<pre lang=\"mermaid\">\n%% X\n</pre>\n\nb":                          "\n\nb",

		"| a |\n|---|\n| b | X |\n| c |":       "| a |\n|---|\n| b |\n| c |",
		"| a |\n|-|-|\n| <!-- X | X --> |":     "| a |\n|-|-|\n|  |",
		"'''go also do X\na\n'''":              "'''go\na\n'''",
		"~~~also-do-X\na\n~~~":                 "~~~\na\n~~~",
		"'''math\n5\\% % X\n\\phantom{X}\n'''": "'''math\n5\\% \n\n'''",
		"$a % X$ $$b\\hphantom{X}$$ $'c % X'$": "$a $ $$b$$ $'c $",
		"'''geojson\n{\"X\": 1}\n'''":          "'''\n\n'''",
		"'''mermaid\n%%{init: X\n}%%\ngraph TD\naccTitle: X\na-->b %% X\nclick a \"X\"\n'''": "'''mermaid\n\ngraph TD\n\na-->b \n\n'''",

		"---X\na: b\n---\nc":             "---\na: b\n---\nc",
		"---\n'''\n---\n<!-- X -->":      "---\n'''\n---\n",
		">>>\n'''\n>>>\n<!-- X -->":      ">>>\n'''\n>>>\n",
		"https://a.example/'<!-- X -->'": "https://a.example/''",
		"\u200b'''\n<!-- X -->":          "'''\n",

		"a\U000E0058\u200b\u2060\u200d\u3164\u00ad\ufe01\u202eb&#xE0058;&#8203;": "ab",
		"é\u200d\u200c\u200d\u200c": "é\u200d",
	} {
		if got := Visible(ticks(body)); got != ticks(want) {
			t.Errorf("Visible(%q) = %q, want %q", ticks(body), got, ticks(want))
		}
	}
}

func TestVisibleKeepsOrdinaryMarkdownExact(t *testing.T) {
	for _, body := range []string{
		"# Title\n\nSome *text*, __more__ and ~~less~~.  \nA [link](https://a.example/b?c=d#e), <https://a.example> and a@b.example\n",
		"* one\n  - [x] two\n\n    3) three\n\n> quoted\n> > deeper\n\n---\n",
		"'''html\n<!-- stays -->\n<a title=\"stays\">\n[//]: # (stays)\n'''\n\n    <!-- stays -->\n",
		"| a | b |\n|:--|--:|\n| 'c \\| d' | e |\n| f |\n",
		"<details>\n<summary>Logs</summary>\n\nPress <kbd>q</kbd>\n\n</details>",
		"It costs $5, or 10% of $50. Run 'echo $a%b$c' if a < b && c[0] > 1 &amp; \\<b title=x\\>.",
		"---\ntitle: shown\n---\n\n'''python\n>>>\n>>> '<!-- stays -->'\n'''",
		"👩‍💻 ❤️‍🔥 می\u200cخواهم [not a link] [^none]",
	} {
		if got := Visible(ticks(body)); got != ticks(body) {
			t.Errorf("Visible(%q) = %q", ticks(body), got)
		}
	}
}

func TestAKnownForgeKeepsWhatOnlyTheOtherHides(t *testing.T) {
	const body = "A <script> tag runs.\n\nEscape it."
	if github, gitlab := GitHub.Visible(body), GitLab.Visible(body); github != body || gitlab != "A " {
		t.Errorf("GitHub shows %q, and GitLab %q", github, gitlab)
	}
}

func TestALongBodyIsCutBeforeUnfinishedMarkup(t *testing.T) {
	if got := Visible("a\n\nb <!-- " + strings.Repeat("X ", maxVisible) + "-->"); got != "a\n\nb …" {
		t.Errorf("got %.40q", got)
	}
}

func TestWithoutComments(t *testing.T) {
	for body, want := range map[string]string{
		"## Why\r\n<!-- Say why.\r\n\r\nBe brief. -->\r\n- [ ] Tests <!-- if any -->\r\n": "## Why\r\n\r\n- [ ] Tests \r\n",
		"'<!-- a -->'\n\n'''\n<!-- b -->\n'''":                                            "'<!-- a -->'\n\n'''\n<!-- b -->\n'''",
		"<!-- a -->![b](c \"d\") <img width=9>\n\n[e]: f\n\n[^g]: h<!-- i -->":            "![b](c \"d\") <img width=9>\n\n[e]: f\n\n[^g]: h",
		"a\n\n<!-- never closed\nb":                                                       "a\n\n",
	} {
		if got := WithoutComments(ticks(body)); got != ticks(want) {
			t.Errorf("WithoutComments(%q) = %q, want %q", ticks(body), got, ticks(want))
		}
	}
}

func TestFences(t *testing.T) {
	body := ticks("'''go a.go\r\n\tx := 1 \r\n\r\n'''\r\n- ~~~~proof\n  '''\n   y\n  ~~~~\n\n<!--\n'''sh\nhidden\n'''\n-->\n\n    '''\n\n'''\n'''\n\n[^unused]:\n    '''\n    hidden\n    '''")
	want := []FencedCode{{"go", "\tx := 1 \n\n"}, {"proof", "```\n y\n"}, {"", ""}}
	if got := Fences(body); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFenceIsReadBack(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		code := strings.ReplaceAll(printable(hostileText().Draw(t, "code")), Joiner, "") + "\n"
		fenced := Fence("sh", code)
		if got := Fences("Run:\n\n" + fenced + "\n\nDone."); !slices.Equal(got, []FencedCode{{"sh", code}}) {
			t.Fatalf("%q as %q is read as %q", code, fenced, got)
		}
	})
}

// In these pieces each W becomes a word of its own.
var (
	plainPieces = []string{
		" W ", " W ", " W ", "\n", "\n\n", "\n\n", "> ", "- ", "1. ", "    ", "  ", "\t", "# ", "*", "`", "\n```\n", "\\",
		"\n| W | W |\n|-|-|\n", "| W ", "<!-- W -->", "[ W ](<a W> \"W\")", "![ W ](a)", "\n\n[r]: a \"W\"\n\n", "<b title=\"W\">", "</b>",
	}
	hidingPieces = append([]string{
		"<!--", "-->", "<?", "?>", "<![CDATA[", "]]>", "<", ">", "\"", "'", "<div", "<div>", "</div>", " title=\"", "<details>", "<W>",
		"<svg>", "</svg>", "<script>", "</script>", "<template>", "</template>", "<video>", "</video>", "<rp>", "<table>", "<pre>",
		"[", "]", "![", "](", ")", "(", "[r]", "[r]: ", "[//]: # (", "[^n]", "\n[^n]: ", "```", "~~~ ", "|", "\r\n",
	}, plainPieces...)
	numberedWord = regexp.MustCompile(`w\d+z`)
)

func drawNumbered(t *rapid.T, pieces []string) string {
	parts := strings.Split(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 3, 30).Draw(t, "pieces"), ""), "W")
	for i := range parts[1:] {
		parts[i] += fmt.Sprintf("w%dz", i)
	}
	return strings.Join(parts, "")
}

// wordsOnPage renders a text in full and parses the result as a browser does.
func wordsOnPage(source string) []string {
	var shown []string
	for node := range tree(render(source)).Descendants() {
		if node.Type == html.TextNode && !within(node, "svg", "script", "template", "video", "rp") {
			shown = append(shown, numberedWord.FindAllString(node.Data, -1)...)
		}
	}
	return shown
}

func TestEveryVisibleWordIsOnThePage(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		body := drawNumbered(t, hidingPieces)
		got, shown := Visible(body), wordsOnPage(body)
		for _, word := range numberedWord.FindAllString(got, -1) {
			if !slices.Contains(shown, word) {
				t.Fatalf("Visible(%q) = %q, but %s is not on the page:\n%s", body, got, word, render(body))
			}
		}
	})
}

func TestEveryWordOfAWellFormedPageIsVisible(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		body := drawNumbered(t, plainPieces)
		got := Visible(body)
		for _, word := range wordsOnPage(body) {
			if !strings.Contains(got, word) {
				t.Fatalf("Visible(%q) = %q lacks %s:\n%s", body, got, word, render(body))
			}
		}
	})
}

func TestAnOutlineNamesTheLineOfEachWord(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		body := drawNumbered(t, slices.Concat(hidingPieces, pieces, []string{"\n>>>\n", "\n---\n", "```math\n", "%"}))
		lines := strings.Split(withUnixLines(body), "\n")
		for _, forge := range []Forge{GitHub, GitLab} {
			visible := forge.Visible(body)
			for _, line := range Outline(forge, body) {
				for _, word := range numberedWord.FindAllString(line.Text, -1) {
					// A link's target may come from a definition on another line.
					misplaced := !strings.Contains(lines[line.Number-1], word) && !strings.Contains(line.Text, "](")
					if line.Kind != CommentLine && (misplaced || !strings.Contains(visible, word)) {
						t.Fatalf("%q on %s has the line %+v, and shows %q", body, forge, line, visible)
					}
				}
			}
		}
	})
}

func BenchmarkVisible(b *testing.B) {
	for _, unit := range []string{"Some `code` and a [link](https://a.example).\n\n", "a <!--", "[a](", "[a](<", "[a]()", "[", "> ", "<a ", "`a``", "$a", "[^a]: b\n", "[a]: b\n", "|a\n|-\n"} {
		body := flood(unit, 64<<10)
		b.Run(fmt.Sprintf("%.8q", unit), func(b *testing.B) {
			for b.Loop() {
				Visible(body)
			}
		})
	}
}
