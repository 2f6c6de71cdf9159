package markdown

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"tatara/internal/dev/standin/seeded"
)

// pieces are the bits of syntax that hostile texts are assembled from.
var pieces = []string{
	"\n", "\n", "\n", "\n\n", "\n\n", " ", " ", "  ", "   ", "    ", "\t", "\r", "\r\n", "a", "word", "é", "1",
	"`", "`", "``", "```", "\n```\n", "````", "~~~", "`@dana`", "`<img src=x>`", "\\", "*", "**", "_", "~", "$", "$$", "\"", "'",
	"> ", ">", ">>>", "- ", "-", "* ", "1. ", "2. ", "- [x] ", "# ", "---", "===", "+++", ": ", ":", "|", "\n|-|-|\n", "\n-|-\n", "a|b",
	"@", "@dana", "@acme/core", "&#64;", "&commat;", "&#x40;", "&", "&#100;", "&#x202E;", "&#10;", "&nbsp;", "dana@example.com",
	"/close", "/", "fixes", "Closes ", "fix ", "#1", "#", "acme/api#2", "GH-3", "issue ",
	"https://example.com/", "http://", "www.example.com", "[", "]", "(", ")", "](", "]:", "[x]: ", "[ref]: https://example.com/", "[ref]",
	"[^1]", "[^1]: ", "[[", "]]", "[!NOTE]", "!", "![a](https://example.com/a.png)", "<", "<img src=x>", "<!--", "-->", "<br>", "<?", "<![CDATA[", "<!-- tatara:seen -->",
	"<details>", "</details>", "\n<details>\n", "\n</details>\n", "<summary>s</summary>", "<kbd>", "</kbd>", "<b>x</b>", "<pre>", "<div>",
	"\x1b[31m", "\x1b]", "\x00", "\xff", "\u202e", "\u2028", "\u2060", "\u200b", "\U000E0041", "::", "::error::", "##[", "##",
}

func hostileText() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 3, 40).Draw(t, "pieces"), "")
	})
}

// failer is what *testing.T and *rapid.T share.
type failer interface {
	Fatalf(format string, args ...any)
}

func checkBody(t failer, text string, render func(string) string) {
	got := Inert(text)
	if err := effectOf(got, render); err != nil {
		t.Fatalf("Inert(%q) = %q: %v", text, got, err)
	}
	if again := Inert(got); again != got {
		t.Fatalf("Inert(%q) = %q, and then %q", text, got, again)
	}
}

func checkFragments(t failer, first, second string, render func(string) string) {
	a, b := InertLine(first), InertLine(second)
	if strings.Contains(a, "\n") || InertLine(a) != a {
		t.Fatalf("InertLine(%q) = %q, and then %q", first, a, InertLine(a))
	}
	for _, line := range []string{a + " " + b, "- [ ] **" + a + "**: " + b, a + " " + Code(second), Escape(first) + " " + b} {
		if err := effectOf(line, render); err != nil {
			t.Fatalf("fragments %q and %q as %q: %v", first, second, line, err)
		}
	}
	if page := render(a + " end"); !strings.HasPrefix(page, "<p>") {
		t.Fatalf("InertLine(%q) = %q opens a block: %s", first, a, page)
	}
}

func checkLiterals(t failer, text string, render func(string) string) {
	visible := func(s string) string { return strings.Join(strings.Fields(strings.ReplaceAll(s, Joiner, "")), " ") }
	escaped := Escape(text)
	for _, source := range []string{
		escaped, Code(text), Fence("text", text), "|" + escaped + "|\n|-|", "[" + escaped + "](https://example.com)",
	} {
		if err := effectOf(source, render); err != nil {
			t.Fatalf("%q as %q: %v", text, source, err)
		}
		// A closing keyword at the end of a URL is percent-encoded, which shows.
		if got, want := visible(textOf(render(source))), visible(printable(text)); got != want && !strings.Contains(got, "%") {
			t.Fatalf("%q as %q shows %q", text, source, got)
		}
	}
}

var runnerCommand = regexp.MustCompile(`(?m)^[\s\pZ]*::.*::|##\[`)

func checkPlain(t failer, text string) {
	plain := InertPlain(text)
	if liveMention.MatchString(plain) || liveClosing.MatchString(plain) || InertPlain(plain) != plain {
		t.Fatalf("InertPlain(%q) = %q", text, plain)
	}
	line, lines, snippet := Line(text), Lines(text), Snippet(text, 20)
	for _, got := range []string{line, lines, snippet} {
		if err := unprintableIn(got); err != nil || runnerCommand.MatchString(got) {
			t.Fatalf("%q became %q (%v)", text, got, err)
		}
	}
	if strings.ContainsAny(plain+line+snippet, "\n\t") || Line(line) != line || Lines(lines) != lines ||
		utf8.RuneCountInString(snippet) > 21 {
		t.Fatalf("%q became %q, %q and %q", text, line, lines, snippet)
	}
}

func checkAll(t failer, text string, render func(string) string) {
	checkBody(t, text, render)
	checkFragments(t, text[:len(text)/2], text[len(text)/2:], render)
	checkLiterals(t, text, render)
	checkPlain(t, text)
}

func TestHostileTextDoesNothing(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) { checkAll(t, hostileText().Draw(t, "text"), render) })
}

// ordinaryBlocks draws the well-formed Markdown of which proposals are made, nested to a depth.
func ordinaryBlocks(t *rapid.T, depth int) string {
	words := rapid.SampledFrom([]string{
		"word", "**bold `@a`**", "_it_", "~~no~~", "`List<T>`", "``a ` b``", "`$HOME`", "$5", "a < b", "a_b", "#12", "@dana", "fixes #1", "\\*", "&amp;",
		"[a `b`](https://example.com/c_(d))", "https://example.com/@a/b", "dana@example.com", "items[0]", "<kbd>q</kbd>",
	})
	line := func() string { return "A " + strings.Join(rapid.SliceOfN(words, 1, 5).Draw(t, "words"), " ") }
	nested := func(marker, margin string) string {
		return marker + strings.ReplaceAll(ordinaryBlocks(t, depth-1), "\n", "\n"+margin)
	}
	kinds := []func() string{
		func() string { return line() + "\n" + line() },
		func() string { return "### " + line() },
		func() string { return "~~~go\n@Override\n\n  /close ```\n~~~" },
		func() string { return "| a | b |\n|---|--:|\n| " + line() + " | `c\\|d` |" },
		func() string { return "- [x] " + line() + "\n  * " + line() + "\n- [ ] " + line() },
	}
	if depth > 0 {
		kinds = append(kinds,
			func() string { return nested("> ", "> ") },
			func() string { return nested("+   ", "    ") + "\n" + nested("+ ", "  ") },
			func() string { return nested("9. ", "   ") + "\n\n" + nested("9. ", "   ") })
	}
	blocks := make([]string, rapid.IntRange(1, 3).Draw(t, "blocks"))
	for i := range blocks {
		blocks[i] = kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "kind")]()
	}
	return strings.Join(blocks, "\n\n")
}

func TestOrdinaryMarkdownRendersTheSame(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := ordinaryBlocks(t, 2) + "\n\n<details><summary>More</summary>\n\n" + ordinaryBlocks(t, 0) + "\n\n</details>\n"
		if got := Inert(text); pageOf(got) != pageOf(text) {
			t.Fatalf("Inert(%q) = %q, which renders as\n%s\nand not as\n%s", text, got, pageOf(got), pageOf(text))
		}
	})
}

// maxFuzzed keeps a text's nesting within what the oracle's HTML parser accepts.
const maxFuzzed = 400

// FuzzText mutates bytes.
func FuzzText(f *testing.F) {
	for _, text := range hostileTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkAll(t, text[:min(len(text), maxFuzzed)], render) })
}

// FuzzSyntax reads each byte as one of the pieces, which reaches nested syntax much sooner.
func FuzzSyntax(f *testing.F) {
	f.Add([]byte("some pieces"))
	f.Fuzz(func(t *testing.T, picks []byte) {
		var text strings.Builder
		for _, pick := range picks[:min(len(picks), maxFuzzed/3)] {
			text.WriteString(pieces[int(pick)%len(pieces)])
		}
		checkAll(t, text.String(), render)
	})
}
