package codemap

import (
	"slices"
	"strings"
	"unicode"

	"tatara/internal/naming"
)

// intent is what a commit's subject says of its purpose.
type intent int

const (
	// chore changes no behaviour: formatting, wording, a release.
	chore intent = iota
	feature
	fix
)

var (
	choreWords = set(`typo typos spelling misspelling grammar wording whitespace indentation reformat gofmt gofumpt rustfmt prettier
		clippy lint linter linters linting eslint flake8 pylint ruff mypy pyright typing errorprone prone grammatical codespell javadoc docstring docstrings
		copyright readme changelog bump nit nits`)
	// choreObjects follow "fix" in the subject of a chore.
	choreObjects = set(`test tests doc docs documentation comment comments warning warnings build ci formatting style imports flaky compiler compilation`)
	fixWords     = set(`fix fixes fixed fixing bugfix hotfix bug bugs revert reverts reverted regression crash crashes panic panics segfault
		leak leaks race deadlock hang overflow corruption corrupt broken incorrect incorrectly wrong workaround prevent repair cve npe
		behebe behoben corrige corrigir corregir correction arregla`)
	// fixSigns are found inside words, for scripts that have no spaces or many endings.
	fixSigns = []string{"修复", "修正", "修復", "バグ", "버그", "исправ", "🐛"}
)

func lowerWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func intentOf(subject string) intent {
	subject = strings.ToLower(subject)
	words := lowerWords(subject)
	// The colon may come late, as in "doc,test: fix the example".
	hasChorePrefix := len(words) > 0 && naming.IsChorePrefix(words[0]) && strings.ContainsAny(subject, ":：")
	if hasChorePrefix || anyIn(words, choreWords) {
		return chore
	}
	// In "fix(build): ...", the author chose the type, and the next word names a component.
	isTyped := strings.HasPrefix(subject, "fix(")
	if i := slices.IndexFunc(words, func(word string) bool { return fixWords[word] }); i >= 0 {
		if strings.HasPrefix(words[i], "fix") && anyIn(words[i+1:min(i+3, len(words))], choreObjects) && !isTyped {
			return chore
		}
		return fix
	}
	if slices.ContainsFunc(fixSigns, func(sign string) bool { return strings.Contains(subject, sign) }) {
		return fix
	}
	return feature
}

// isUpdate reports whether a subject is that of a dependency's update or of a merge.
func isUpdate(subject string) bool {
	words := lowerWords(subject)
	return slices.Contains(words, "bump") || slices.Contains(words, "deps") || strings.HasPrefix(subject, "Merge ")
}
