package markdown

import (
	"slices"
	"strings"
	"testing"
)

// marked shows the joiner as "·", so that the tables can be read.
func marked(text string) string { return strings.ReplaceAll(text, Joiner, "·") }

func TestInertLeavesOrdinaryMarkdownAlone(t *testing.T) {
	for _, text := range []string{
		"",
		"## Why\n\nUploads **stall** when a < b, see #12 and acme/api#3.\n\n---\n\n> quoted\n",
		"Use `@Override`, `List<String>`, ``a ` b`` and `![x](y)`.",
		"It costs $5 with `@Override`.",
		"```java\n@Override\nList<String> f() {} // <!-- x -->\n/usr/bin/env\n```\n",
		"````md\n```\n@dana\n```\n````",
		"1. First:\n   ```java\n   @Override\n\n   void f() {}\n   ```\n2. Then\n   - nested `@a`\n",
		"> ```\n> @dana\n>\n> ```",
		"| a | b |\n|---|:-:|\n| `@x` | one<br>two |\n| `a\\|@b` | |\n",
		"Write to dana@example.com or <dana@example.com>, and pin cobra@v1.10.",
		"See [the docs][docs].\n\n[docs]: https://example.com/docs",
		"<details>\n<summary>The <b>log</b></summary>\n\n```\n@dana\n```\n\n</details>\n",
		"Press <kbd>Ctrl+C</kbd>; items[0]: first; http://[::1]:80/",
		"> [!NOTE]\n> Mind `@Override`.",
		"- [ ] open\n- [x] done",
		"The fix is in #12. 日本語 👩‍💻 ❤️",
	} {
		if got := Inert(text); got != text {
			t.Errorf("Inert(%q)\n  = %q", text, marked(got))
		}
	}
}

func TestInertKeepsThePageOfWhatItRewrites(t *testing.T) {
	for _, text := range []string{
		"~~~\n>>> @dana\n~~~",
		"Code:\n\n    @Override\n    List<String> x;\n",
		"A span `over\n@two` lines.",
		"See https://packages.example/package/@types/node and <https://medium.com/@dana>.",
		"[types](https://packages.example/package/@types/node \"title\") and [`@types/node`](https://example.com/a_(b))",
		"Title\n=====\n\nPart #\n---\n\n\n* * *\n## Closed ##",
		"1. one\n1. two\nlazy\n\n7) seven\n8)\ttab\n\n   more",
		"-   wide\n    -   nested\n\n        ```\n        \t@a\n        ```\n>quoted\nlazily",
		"| a |\n|---|\n| `@b` |\n---\nafter",
		"[a]( https://example.com 'title' ) costs $5, and $x^2$ is (https://example.com/@a).",
	} {
		if got := Inert(text); pageOf(got) != pageOf(text) {
			t.Errorf("Inert(%q) = %q, which renders as\n%s", text, marked(got), render(got))
		}
		checkAll(t, text, render)
	}
}

func TestInert(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"mentions", "thanks @dana and @acme/core, @all", "thanks @·dana and @·acme/core, @·all"},
		{"mentions in disguise", `\@a &#64;b &commat;c @&#100; _@e_`, `\@·a &#64;·b &commat;·c @·&#100; _@·e_`},
		{"mention after a reference", "#1@dana", "#1@·dana"},
		{"mention behind a control", "@\x00dana @\u202edana", "@·dana @·dana"},
		{"URL that may not be linked", "[ https://example.com/@dana", "·[ <https://example.com/@dana>"},
		{"URL within a word", "a=https://example.com/@dana", "a=https://example.com/%40dana"},
		{"relative link", "[a](docs/@types/x)", "[a](docs/%40types/x)"},
		{"quick actions", "/close\ntext\r/merge\r\n  /label ~x", "·/close\ntext\n·/merge\n·/label ~x"},
		{"quick action in a span", "`a\n/close\nb`", "`a /close b`"},
		{"quick action in a fence", "~~~\n/close\n\n\tx\n~~~", " ```\n /close\n\n \tx\n ```"},
		{"tatara's line in a fence", "```\n<!-- tatara:seen -->\n```", " ```\n <!-- tatara:seen -->\n ```"},
		{"tatara's line in indented code", "    <!-- tatara:appendix -->", " ```\n <!-- tatara:appendix -->\n ```"},
		{"closing phrases", "Fixes #1, closes: a/b#2, RESOLVED GH-3", "F·ixes #1, c·loses: a/b#2, R·ESOLVED GH-3"},
		{"GitLab's closing phrases", "Implementing issues #1 and #2", "I·mplementing issues #1 and #2"},
		{"closing URL", "fix https://gitlab.com/a/b/-/issues/1", "f·ix https://gitlab.com/a/b/-/issues/1"},
		{"closing link", "fixes [it](https://github.com/a/b/issues/1)", "f·ixes [it](https://github.com/a/b/issues/1)"},
		{"closing phrases in disguise", "**fixes** \\#1 &#102;ix&#32;#2", "**f·ixes** \\#1 &#102;·ix&#32;#2"},
		{"closing phrase in code", "`fixes #1`\n```\ncloses #2\n```", "`f·ixes #1`\n```\nc·loses #2\n```"},
		{"closing keyword that ends a URL", "https://example.com/fix #1", "https://example.com/%66ix #1"},
		{"images", "![a](https://x.io/a) ![b][c] ![](u)", "!·[a](https://x.io/a) !·[b][c] !·[image](u)"},
		{"HTML", "<img src=x> <video src=x> List<String>", "&lt;img src=x> &lt;video src=x> List&lt;String>"},
		{"placeholder in a URL", "https://example.com/<group>", "https://example.com/<·group>"},
		{"comment", "a <!-- b --> <!-- c", "a &lt;!-- b --> &lt;!-- c"},
		{"hidden definitions", "[//]: # (a)\n[x]: https://x.io\n[^1]: b", "·[//]: # (a)\n·[x]: https://x.io\n·[·^1]: b"},
		{"bidi", "a\u202eb &#x202E;", "ab &·#x202E;"},
		{"open fence", "```go\n@a", "```go\n@a\n```"},
		{"open fence in a list", "- ```\n  @a\n@b", "- ```\n  @a\n  ```\n\n@·b"},
		{"fence in a doubtful list", "- [x] \na\n2. ```", "- [x] \n  a\n\n2. ```\n   ```"},
		{"ragged fence", "  ```\n@a\n```", "```\n@a\n```"},
		{"line that might close a fence", "```\n    ```\n@a\n```", "````\n    ```\n@a\n````"},
		{"open details", "<details>\n\na", "&lt;details>\n\na"},
		{"details without blank lines", "<details>\n`@a`\n</details>", "<details>\n\n`@a`\n\n</details>"},
		{"GitLab's quote", ">>>\na", "·>>>\na"},
		{"GitLab's front matter", "---\na", "___\n\na"},
		{"GitLab's other front matter", "+++\na", "·\n\n+++\na"},
		{"GitLab's alert with a title", "> [!NOTE]`@a`", "> ·[!NOTE]·`@a`"},
		{"GitLab's wiki link", "[[a `b]] @c`", "[·[a `b]] @c`"},
		{"stray backtick", "a ` @b", "a \\` @·b"},
		{"span that a URL swallows", "https://x.io/`a @b` `@c`", "https://x.io/ `a @b` `@c`"},
		{"span that a table cuts", "a|b\n-|-\n`c|@d`", "a|b\n-|-\n\\`c|@·d\\`"},
		{"span that GitLab's math swallows", "$a`b$ @c`", "\\$a·`b$ @c`"},
		{"span that a link swallows", "[a](b`c) @d`", "[a]·(b·`c) @d`"},
		{"code that trimming would expose", "    @a", "```\n@a\n```"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := marked(Inert(c.text)); got != c.want {
				t.Errorf("Inert(%q)\n got %q\nwant %q", c.text, got, c.want)
			}
			checkAll(t, c.text, render)
		})
	}
}

func TestInertReadsTheSame(t *testing.T) {
	text := "thanks @dana, this fixes #1 and https://example.com/@a\n/close `x` a`b\n\n```\n/close\n  @b\n```\n\n[a](https://example.com/b) dana@example.com"
	got := Inert(text)
	if reading(got) != reading(text) || !slices.Equal(linksOf(got), linksOf(text)) {
		t.Errorf("reads %q with links %q, want %q with %q", reading(got), linksOf(got), reading(text), linksOf(text))
	}
	if code, want := textOf(render(got), "pre"), "/close\n  @b\n"; code != want {
		t.Errorf("the fence shows %q, want %q", code, want)
	}
	if got := reading(Inert("a List<String> b")); got != "a List<String> b" {
		t.Errorf("generics read %q", got)
	}
}

func TestOneLineForms(t *testing.T) {
	for _, c := range []struct {
		clean      func(string) string
		text, want string
	}{
		{InertLine, "Use **`@Retry`** with [docs](https://example.com)", "Use **`@Retry`** with [docs](https://example.com)"},
		{InertLine, "Quick fix", "Quick fix"},
		{InertLine, "a\n\n# b @c", "a # b @·c"},
		{InertLine, "# a", "·# a"},
		{InertLine, "1. a", "·1. a"},
		{InertLine, "[x] a", "·[x] a"},
		{InertLine, "#1 first", "·#1 first"},
		{InertLine, "a ` $5 \\", "a \\` \\$5 \\·"},
		{InertPlain, "Fix retry loop in uploader", "Fix retry loop in uploader"},
		{InertPlain, "Fix UTF-8 in List<T> for a@b.io (#12)", "Fix UTF-8 in List<T> for a@b.io (#12)"},
		{InertPlain, "fix: #1\n`@dana` `closes #2`", "f·ix: #1 `@·dana` `c·loses #2`"},
		{Code, "a  b", "`a  b`"},
		{Code, "`a` b\nc", "`` `a` b c ``"},
		{Code, "", "` `"},
		{Escape, "Plain snake_case, v1.2 (a & b) #12", "Plain snake_case, v1.2 (a & b) #12"},
		{Escape, "*a* | [b] <c> @d &amp;", `\*a\* \| \[b\] &lt;c> @·d &amp;amp;`},
		{func(s string) string { return Fence("diff", s) }, "+```\n", "````diff\n+```\n````"},
		{func(s string) string { return Fence("a`\nb", s) }, "", "```a b\n```"},
	} {
		if got := marked(c.clean(c.text)); got != c.want {
			t.Errorf("%q became %q, want %q", c.text, got, c.want)
		}
	}
}

// hostileTexts seed FuzzText. Each once broke a property, under goldmark, cmark-gfm or comrak.
var hostileTexts = []string{
	"`@dana` fixes #1\n/close",
	"[[^`@dana`]",
	"www.a.bc@dana www.a.bc&#64;dana",
	"www.%.a@dana www.a~b.c@dana www.a=b.c@dana www.a#b.c@dana https://a%b.c@dana https://a:b.c@dana",
	"```@dana`\n<details>\n`",
	"`\r<pre>`@dana`",
	"https://example.com/`\n` _`@dana`|",
	"- >1. ~~~\n\n",
	">>>~~~\na",
	"```g```g",
	"\\(https://example.com/@dana",
	"a`a@b.co@dana`",
	"www.a.bc<a`b`",
	"<`@dana><img src=x>`@dana`",
	"- [x] \n/close\n2. ```",
	"https://example.com/@dana](",
	"[^       `@dana`]",
	"://$](       @dana$",
	"[a](b \"  `\") @dana`",
	"[!NOTE]",
	"-|-\n-\n`",
	"[ref]: https://example.com/@&#x202E;",
}

// floods are the shapes on which Markdown parsers are known to slow down.
var floods = []string{
	"a ", "@a ", "`", "\\``", "`a` ", "[", "[a](", "[a]:", "]:", "![", "<", "<a ", "<b>", "<http://", "<!--", "> ", "- ", "- a\n\n", "*a_", "1", "&", "&#",
	"fix ", "fix #1 ", "fix [", "fix:[a](", "fix a/", "http://a.bc/@", "(http", "|-\n", "```\n", "- ```\n", "$`", "<details>\n", "[!", "\n", "a@", "\x1b]", "\x1b[1", "::",
}

func flood(piece string, size int) string { return strings.Repeat(piece, size/len(piece)) }

func TestFloodsStayInertAndBounded(t *testing.T) {
	for _, piece := range floods {
		text := flood(piece, 400)
		checkBody(t, text, render)
		if got := Inert(text); len(got) > 5*len(text) {
			t.Errorf("a flood of %q grew from %d to %d bytes", piece, len(text), len(got))
		}
	}
}

func BenchmarkInertFloods(b *testing.B) {
	for _, piece := range floods {
		text := flood(piece, 70_000)
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				Inert(text)
			}
		})
	}
}
