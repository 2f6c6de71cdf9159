package markdown_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tatara/internal/dev/standin/forges/prose"
	"tatara/internal/dev/standin/seeded"
	"tatara/internal/markdown"
)

func TestCommitBodyIsTheOpeningProse(t *testing.T) {
	for text, want := range map[string]string{
		"## Why\n<!-- say why -->\nA **dropped** [link](https://example.com) restarts.\n\n## Tests\nRan them.": "A dropped link restarts.",
		"- [x] I read the guide\n\n## What\n- keeps parts\n- retries\n\n```\ncode\n```":                        "keeps parts; retries",
		"Note:skip-checks: true":         "Note -skip-checks - true",
		"https://example.com/a has more": "https://example.com/a has more",
		strings.Repeat("word ", 16):      strings.Repeat("word ", 13) + "word\nword word",
		"":                               "",
	} {
		if got := markdown.CommitBody(text); got != want {
			t.Errorf("CommitBody(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWithoutSkipCI(t *testing.T) {
	for _, request := range []string{"skip ci", "CI SKIP", "no ci", "skip actions", "actions skip", "ci_skip", "skip-ci", "skip travis"} {
		if got := markdown.WithoutSkipCI("Retry [" + request + "]"); got != "Retry ("+request+")" {
			t.Errorf("[%s] became %q", request, got)
		}
	}
	const code = "Count rows[skip], seen[skipped] and opts[skip_count]"
	if got := markdown.WithoutSkipCI(code); got != code {
		t.Errorf("got %q", got)
	}
}

func TestCommitBodyIsInert(t *testing.T) {
	active := regexp.MustCompile(`(?im)\[(skip ci|ci skip|no ci)\]|^[\w-]+:\s|-by:\s|skip-checks:\s|(^|\s)@\w|^#`)
	pieces := rapid.SampledFrom([]string{
		"Fixes", "closes:", " #2", " ", "\n", "\n\n", "- ", "**", "[", "]", "skip", " ci", "[skip ci]", "[no ci]", "](x)", " @dana",
		"Signed-off-by: A", "Tatara-Tree: 1", "skip-checks: true", "Fixes: a", ":", strings.Repeat("long ", 13),
	})
	seeded.Check(t, func(t *rapid.T) {
		body := markdown.CommitBody(strings.Join(rapid.SliceOfN(pieces, 0, 30).Draw(t, "pieces"), ""))
		if found := active.FindString(body); found != "" || len(prose.GitHubCommitCloses(body))+len(prose.GitLabCloses(body)) > 0 {
			t.Fatalf("%q is active (%q)", body, found)
		}
	})
}
