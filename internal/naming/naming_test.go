package naming

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"tatara/internal/dev/standin/seeded"
)

func TestParseKind(t *testing.T) {
	for text, want := range map[string]Kind{"FIX": Fix, "Feat": Feat, "docs": "docs"} {
		if got, err := ParseKind(text); got != want || err != nil {
			t.Errorf("ParseKind(%q) = %q, %v", text, got, err)
		}
	}
	if _, err := ParseKind("bug"); err == nil || !strings.Contains(err.Error(), "feat, fix, chore") {
		t.Errorf("the error doesn't list the kinds: %v", err)
	}
}

func TestKindOf(t *testing.T) {
	for labels, want := range map[string]Kind{
		"": Feat, "enhancement,debugger": Feat, "not a bug": Feat, "needs-tests": Feat,
		"tatara/allow-ci-changes,tatara/systemic-fix-docs": Feat,
		"Type::Bug": Fix, "kind/bug": Fix, "🐛 bug": Fix, "docs,C-regression": Fix,
		"Documentation": Chore, "type::maintenance": Chore, "tech-debt": Chore,
	} {
		if got := KindOf(strings.Split(labels, ",")); got != want {
			t.Errorf("KindOf(%s) = %s, want %s", labels, got, want)
		}
	}
}

func TestBranch(t *testing.T) {
	for title, want := range map[string]string{
		"Uploads stall on slow links!":                    "-uploads-stall-on-slow-links",
		"Größe des Cafe\u0301s":                           "-grosse-des-cafes",
		"Исправить кэш":                                   "-ispravit-kesh",
		"read_all..config.lock":                           "-read-all-config-lock",
		"🎉 ???":                                           "",
		strings.Repeat("x", 50):                           "-" + strings.Repeat("x", 40),
		"Retry the uploads that stall on slow net links":  "-retry-the-uploads-that-stall-on-slow-net",
		"Retry the uploads that stall on slow networking": "-retry-the-uploads-that-stall-on-slow",
	} {
		if got := Branch(Fix, 7, title); got != "tatara/fix-7"+want {
			t.Errorf("Branch(%q) = %q, want it to end in %q", title, got, want)
		}
	}
}

func TestTaskBranch(t *testing.T) {
	for name, want := range map[string]string{
		"Nightly_Scan.v2": "Nightly_Scan.v2", "a/B": "a/B", "größe": "größe",
		"My Task": "my-task", "a..b": "a-b", "x.lock": "x-lock", "a\u202eb": "ab",
	} {
		if got, err := TaskBranch(name); got != "tatara/task-"+want || err != nil {
			t.Errorf("TaskBranch(%q) = %q, %v", name, got, err)
		}
	}
	for _, name := range []string{"", " ", "..", "~^:"} {
		if got, err := TaskBranch(name); err == nil {
			t.Errorf("TaskBranch(%q) = %q, want an error", name, got)
		}
	}
}

func TestCheckTitle(t *testing.T) {
	for title, want := range map[string]string{
		"Fix retry loop in uploader": "", "feat(api)!: page the exporter": "", "Update Go to 1.26": "",
		"uploader: retry stalls": "", "アップロードの再試行を追加する": "", "为上传客户端添加失败重试机制": "",
		"登录审计导出报错": "", "ログインが遅い": "", "로그인 오류 수정": "", "ส่งออกรายงานไม่ได้": "", "fix: 导出 CSV 时报错": "",
		"修复了一些小问题":                            "filler",
		"いくつかのバグを修正":                          "filler",
		"feat（导出）：修复错误":                       "under 12",
		" \n":                                 "is empty",
		"fix(everything-at-once): ":           "is empty",
		"chore(dependencies): a b c":          "under 12",
		"修复错误":                                "under 12",
		"a b c" + strings.Repeat("\u200b", 9): "under 12",
		"Authentication - overhaul":           "two words",
		"Update Go, Docker and CI":            "filler",
		"WIP: fix: misc minor changes":        "filler",
	} {
		err := CheckTitle(title)
		if (err == nil) != (want == "") || err != nil && !regexp.MustCompile(want+".*: say what changes").MatchString(err.Error()) {
			t.Errorf("CheckTitle(%q) = %v, want %q", title, err, want)
		}
	}
}

func TestChangeTitle(t *testing.T) {
	for _, c := range []struct{ proposed, issue, paths, want string }{
		{"Retry stalled\nuploads twice", "", "", "Retry stalled uploads twice"},
		{"fix(api): fix: retry stalled uploads", "", "", "fix(api): retry stalled uploads"},
		{"wip", "Uploads stall on slow links", "", "fix(api): Uploads stall on slow links"},
		{"", "feat(x): Uploads stall on slow links", "", "fix(api): Uploads stall on slow links"},
		{"登录审计导出报错", "", "a.go", "登录审计导出报错"},
		{"", "Bug：登录审计导出报错", "a.go", "fix(api): 登录审计导出报错"},
		{"", "bug", "up/retry.go", "fix(api): revise the file up/retry.go"},
		{"", "bug", "up/b.go up/a.go", "fix(api): revise a.go and b.go in up"},
		{"", "bug", "up/b.go up/a.go main.go", "fix(api): revise main.go and 2 other files"},
		{"", "", "", "fix(api): implement the change that the issue asks for"},
	} {
		if got := ChangeTitle(c.proposed, Fix, "acme/api", c.issue, strings.Fields(c.paths)); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func awkwardText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		".", "..", "/", ".lock", "@{", "@", "-", "a", "Z", " ", "\\", "*", "\n", "\xff", "é", "fix: ", "feat(", ")", "!", ":", "fixes #1",
		strings.Repeat("long ", 60),
	}))
	return rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestGitAcceptsEveryBranch(t *testing.T) {
	dir := t.TempDir()
	gitAccepts := func(branch string) bool {
		git := exec.Command("git", "check-ref-format", "refs/heads/"+branch)
		git.Dir, git.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		return git.Run() == nil
	}
	shape := regexp.MustCompile(`^tatara/[a-z]+-\d+(-[a-z0-9][a-z0-9-]{0,39})?$`)
	printable := regexp.MustCompile(`^[!-~]{1,200}$`)
	seeded.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		branch := Branch(Kind(rapid.SampledFrom(kinds).Draw(t, "kind")), rapid.IntMin(0).Draw(t, "number"), text)
		if !gitAccepts(branch) || !shape.MatchString(branch) {
			t.Fatalf("Branch gave %q", branch)
		}
		task, err := TaskBranch(text)
		if err == nil && !gitAccepts(task) {
			t.Fatalf("TaskBranch gave %q", task)
		}
		if typed := "tatara/task-" + text; task != typed && printable.MatchString(text) && gitAccepts(typed) {
			t.Fatalf("TaskBranch changed the valid name %q to %q", text, task)
		}
	})
}

func TestChangeTitleIsNeverWeak(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := awkwardText()
		title := ChangeTitle(text.Draw(t, "proposed"), Fix, text.Draw(t, "repo"), text.Draw(t, "issue"), rapid.SliceOf(text).Draw(t, "paths"))
		rest, _ := cutPrefix(title)
		if CheckTitle(title) != nil || strings.Contains(title, "\n") || utf8.RuneCountInString(title) > 255 ||
			Subject(title) != title && Subject(rest) != rest {
			t.Fatalf("ChangeTitle gave %q", title)
		}
	})
}
