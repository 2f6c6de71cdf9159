package naming

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gosimple/unidecode"
	"golang.org/x/text/unicode/norm"
)

// Namespace starts the name of every branch and label that tatara makes.
const Namespace = "tatara/"

const (
	maxSlug = 40
	// Git stores a ref as a file, and both file systems and forges stop at 255 bytes.
	maxTaskName = 200
)

// Branch returns tatara/<kind>-<number>-<slug>, without the slug when the title yields none.
func Branch(kind Kind, number int, title string) string {
	name := fmt.Sprintf("%s%s-%d", Namespace, kind, number)
	if s := slugOf(title, maxSlug); s != "" {
		name += "-" + s
	}
	return name
}

// IsBranchFor reports whether Branch can have made a name for an issue, whatever its kind and title were then.
func IsBranchFor(branch string, number int) bool { return number != 0 && IssueOf(branch) == number }

// IssueOf returns the number of the issue that a branch is named for, or 0.
func IssueOf(branch string) int {
	name, inNamespace := strings.CutPrefix(branch, Namespace)
	kind, rest, _ := strings.Cut(name, "-")
	digits, _, _ := strings.Cut(rest, "-")
	_, err := ParseKind(kind)
	number, _ := strconv.Atoi(digits)
	if !inNamespace || err != nil || digits != strconv.Itoa(number) {
		return 0
	}
	return number
}

// TaskBranch returns tatara/task-<name>. A name that is valid there stays as typed, and any other
// becomes a slug.
func TaskBranch(name string) (string, error) {
	const prefix = Namespace + "task-"
	if name != "" && len(name) <= maxTaskName && validRef(prefix+name) {
		return prefix + name, nil
	}
	if s := slugOf(name, maxTaskName); s != "" {
		return prefix + s, nil
	}
	return "", fmt.Errorf("task name %q leaves nothing to name a branch with: use letters or digits", name)
}

// slugSigns spells out two signs, keeps a word with an apostrophe whole, and parts words at any dash.
var slugSigns = strings.NewReplacer("&", "and", "@", "at", `"`, "", "'", "", "’", "", "‒", "-", "–", "-", "—", "-", "―", "-")

// slugOf transliterates text and cuts it at a word within limit characters.
func slugOf(text string, limit int) string {
	// NFKC first, so that one title gives one slug however its accents were typed.
	text = slugSigns.Replace(norm.NFKC.String(text))
	// The first transliteration takes 10 ms to unpack its table, which most titles don't need.
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		text = unidecode.Unidecode(text)
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r > unicode.MaxASCII || !isWordRune(r) })
	s := strings.Join(words, "-")
	if len(s) <= limit {
		return s
	}
	if end := strings.LastIndexByte(s[:limit+1], '-'); end > 0 {
		return s[:end]
	}
	return s[:limit]
}

// ValidBranch reports whether git takes name for a branch.
func ValidBranch(name string) bool {
	return validRef(name) && name != "HEAD" && name != "@" && !strings.HasPrefix(name, "-")
}

// validRef applies the rules of git-check-ref-format, and also refuses characters that don't print.
func validRef(ref string) bool {
	if !utf8.ValidString(ref) || strings.ContainsAny(ref, ` ~^:?*[\`) || strings.HasSuffix(ref, ".") ||
		strings.Contains(ref, "..") || strings.Contains(ref, "@{") ||
		strings.ContainsFunc(ref, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return false
	}
	for part := range strings.SplitSeq(ref, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return true
}
