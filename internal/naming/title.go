package naming

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"tatara/internal/markdown"
)

const (
	minTitle = 12
	maxTitle = 255
	maxScope = 60
	guidance = `say what changes and where, as in "Retry uploads that stall on slow links"`
)

// filler holds the words that could title any change at all.
var filler = strings.Fields(`
	update updates updated updating fix fixes fixed fixing bugfix hotfix change changes changed changing
	wip misc miscellaneous chore chores tweak tweaks cleanup improve improvement improvements
	refactor refactoring minor small various some more several few other stuff things thing
	bug bugs issue issues code file files work progress todo tmp temp
	a an the and or of in on to for with up
	go golang python py java javascript js typescript ts rust ruby php c cpp csharp kotlin swift scala
	bash shell sql html css yaml yml json markdown md node nodejs npm yarn pip cargo maven gradle make
	makefile docker dockerfile helm terraform ansible kubernetes k8s git github gitlab ci lint linter`)

// CheckTitle returns nil for a title that says enough, or else why it is weak and what a good one
// looks like. A conventional prefix doesn't count towards it.
func CheckTitle(title string) error {
	if reason := weakness(Subject(markdown.Line(strings.Map(dropInvisible, title)))); reason != "" {
		return errors.New("the title " + reason + ": " + guidance)
	}
	return nil
}

func weakness(subject string) string {
	words := slices.DeleteFunc(strings.Fields(subject), func(w string) bool { return !strings.ContainsFunc(w, isWordRune) })
	switch {
	case subject == "":
		return "is empty"
	case length(subject) < minTitle:
		return fmt.Sprintf("is under %d characters", minTitle)
	case len(words) <= 2 && !isUnspaced(subject):
		return "has two words or fewer"
	case onlyFiller(subject):
		return "is only filler words"
	}
	return ""
}

func dropInvisible(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Of the scripts in denseScripts, one character says about as much as two letters.
var (
	denseScripts    = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Yi}
	unspacedScripts = []*unicode.RangeTable{
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Bopomofo, unicode.Yi, unicode.Thai, unicode.Lao,
		unicode.Khmer, unicode.Myanmar, unicode.Tibetan, unicode.Tai_Le, unicode.New_Tai_Lue, unicode.Tai_Tham,
		unicode.Tai_Viet, unicode.Javanese, unicode.Balinese, unicode.Buginese, unicode.Ethiopic,
	}
)

// length counts a title's characters, and those of a dense script twice.
func length(text string) int { return utf8.RuneCountInString(text) + countIn(text, denseScripts) }

// isUnspaced reports whether text has enough of a script written without spaces that counting
// words would misjudge it.
func isUnspaced(text string) bool {
	const enough = 3
	return countIn(text, unspacedScripts) >= enough
}

func countIn(text string, scripts []*unicode.RangeTable) int {
	count := 0
	for _, r := range text {
		if unicode.In(r, scripts...) {
			count++
		}
	}
	return count
}

// unspacedFiller matches a run of Chinese or Japanese words like those in filler.
var unspacedFiller = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(strings.Fields(`
	修复 修復 修改 修正 更新 变更 變更 変更 优化 優化 改进 改進 改善 重构 重構 调整 調整 清理 问题 問題 错误 錯誤 代码 代碼 文件
	一些 若干 其他 小 和 的 了 バグ 不具合 コード ファイル いくつか 軽微な その他 しました する の を と bugs?`), "|") + `)+$`)
})

func onlyFiller(text string) bool {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isWordRune(r) })
	return !slices.ContainsFunc(words, func(w string) bool { return !slices.Contains(filler, w) && !unspacedFiller().MatchString(w) })
}

// ChangeTitle returns the title of a pull or merge request: the proposed one, else
// "<kind>(<repoName>): <issueTitle>", else one built from the changed paths. It is never weak, and
// is one inert line of at most 255 characters.
func ChangeTitle(proposed string, kind Kind, repoName, issueTitle string, paths []string) string {
	prefix := prefixOf(kind, repoName)
	for _, candidate := range []string{
		withOnePrefix(markdown.Line(proposed)),
		prefix + Subject(markdown.Line(issueTitle)),
		prefix + describe(paths),
	} {
		if title := markdown.Truncate(markdown.InertPlain(markdown.Line(candidate)), maxTitle); CheckTitle(title) == nil {
			return title
		}
	}
	return prefix + "implement the change that the issue asks for"
}

// withOnePrefix keeps the first of several conventional prefixes.
func withOnePrefix(title string) string {
	rest, _ := cutPrefix(title)
	if !strings.HasSuffix(title, rest) || Subject(title) == title {
		return title
	}
	return strings.TrimSuffix(title, rest) + Subject(rest)
}

func prefixOf(kind Kind, repoName string) string {
	scope := strings.Map(func(r rune) rune {
		if isWordRune(r) || strings.ContainsRune("-_.", r) {
			return r
		}
		return -1
	}, markdown.Line(markdown.Truncate(path.Base(repoName), maxScope)))
	if scope == "" {
		return string(kind) + ": "
	}
	return fmt.Sprintf("%s(%s): ", kind, scope)
}

// describe names one or two changed files, or the first of many and the folder that they share.
func describe(paths []string) string {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	paths = slices.DeleteFunc(paths, func(p string) bool { return strings.TrimSpace(p) == "" })
	switch len(paths) {
	case 0:
		return ""
	case 1:
		return "revise the file " + paths[0]
	}
	dir := path.Dir(paths[0])
	for dir != path.Dir(dir) && !strings.HasPrefix(paths[len(paths)-1], dir+"/") {
		dir = path.Dir(dir)
	}
	others := fmt.Sprintf("%d other files", len(paths)-1)
	if len(paths) == 2 {
		others = strings.TrimPrefix(paths[1], dir+"/")
	}
	text := fmt.Sprintf("revise %s and %s", strings.TrimPrefix(paths[0], dir+"/"), others)
	if dir != path.Dir(dir) {
		text += " in " + dir
	}
	return text
}
