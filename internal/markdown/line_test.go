package markdown

import (
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"Use std::vector and a::b::c [x] ## y":  "Use std::vector and a::b::c [x] ## y",
		"::before is ignored":                   "::before is ignored",
		"日本語 👩‍💻":                               "日本語 👩‍💻",
		"  a\tb\r\nc\u2028d\u0085e\vf\u00a0 ":   "a b c d e f",
		"\x1b[31mred\x1b[0m\x07":                "red",
		"\x1b]8;;https://x.io\x1b\\link":        "link",
		"a\x1b]unended\nb":                      "a]unended b",
		"a\u009b31m\xff":                        "a31m\ufffd",
		"a\u202eb\u2066c\U000E0041":             "abc",
		" ::error::boom":                        ": :error::boom",
		"\u200b:\u200b:stop-commands::x":        "\u200b:\u200b :stop-commands::x",
		"a ##[error]b #\x00#[group]":            "a ## [error]b ## [group]",
		"\x1b[0Ksection_start:1:a\r\x1b[0Khide": "section_start:1:a hide",
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLines(t *testing.T) {
	text := "a\r\n\tb  c\n\n  ::add-mask::x\r::error::y\x1b[2J\n"
	if got, want := Lines(text), "a\n\tb  c\n\n  : :add-mask::x\n: :error::y\n"; got != want {
		t.Errorf("Lines(%q) = %q, want %q", text, got, want)
	}
}

func TestSnippet(t *testing.T) {
	for _, c := range []struct {
		body string
		n    int
		want string
	}{
		{"one\n\ntwo", 7, "one two"},
		{"one\n\ntwo!", 7, "one two…"},
		{"日本語のテキスト", 3, "日本語…"},
		{"<!-- a\nb -->\none <!-->two<!-- c -->", 20, "one two"},
		{"<!--" + strings.Repeat("x", 9999) + "-->" + strings.Repeat(" ", 9999) + "one", 5, "one"},
		{"a <!-- open", 20, "a <!-- open"},
		{strings.Repeat("é", 9999), 2, "éé…"},
		{"a", 0, ""},
	} {
		if got := Snippet(c.body, c.n); got != c.want {
			t.Errorf("Snippet(%.30q, %d) = %q, want %q", c.body, c.n, got, c.want)
		}
	}
}

func TestTruncate(t *testing.T) {
	for n, want := range []string{"", "…", "é…", "éa…", "éa…", "éa bc", "éa bc"} {
		if got := Truncate("éa bc", n); got != want {
			t.Errorf("Truncate to %d = %q, want %q", n, got, want)
		}
	}
}

func BenchmarkLine(b *testing.B) {
	for b.Loop() {
		Line("Uploads stall on slow links when the proxy closes idle connections")
	}
}

func BenchmarkSnippet(b *testing.B) {
	body := flood("Uploads stall on slow links.\r\n", 1<<20)
	for b.Loop() {
		Snippet(body, 200)
	}
}
