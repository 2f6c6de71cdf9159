package codemap

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"
)

// Named returns the repository that a focus names: by its whole name, or by a last part that no other has.
func Named(focus string, candidates []Candidate) (Candidate, bool) {
	tokens := pathTokens(strings.ToLower(focus))
	for _, fit := range []func(token, name string) int{wholeNameFit, lastNameFit} {
		for _, token := range tokens {
			token = strings.TrimSuffix(token, ".git")
			byFit := map[int][]Candidate{}
			best := 0
			for _, c := range candidates {
				n := fit(token, strings.ToLower(c.Name))
				byFit[n] = append(byFit[n], c)
				best = max(best, n)
			}
			if best > 0 && len(byFit[best]) == 1 {
				return byFit[best][0], true
			}
		}
	}
	return Candidate{}, false
}

// wholeNameFit is the length of the name, if the token holds all of it.
func wholeNameFit(token, name string) int {
	if strings.Contains(name, "/") && strings.Contains("/"+token+"/", "/"+name+"/") {
		return len(name)
	}
	return 0
}

// lastNameFit is the length of the longest end of the name that the token starts with.
func lastNameFit(token, name string) int {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if strings.HasPrefix(token+"/", name+"/") {
			return len(name)
		}
	}
	return 0
}

var quoted = regexp.MustCompile("`[^`]+`|\"[^\"]+\"|'[^']+'")

// namedFiles returns the files that a focus names, themselves or by a folder, in the order of their paths.
func namedFiles(focus, repo string, files []*file) []*file {
	if strings.TrimSpace(focus) == "" {
		return nil
	}
	index := indexPaths(files)
	var named []*file
	// What stands alone or in quotes is a path even as a plain word, and may hold spaces.
	for _, phrase := range append(quoted.FindAllString(focus, -1), focus) {
		typed := strings.ReplaceAll(strings.Trim(phrase, "`\"' \t\r\n"), `\`, "/")
		if found := index.findIn(repo, typed); len(found) > 0 {
			named = append(named, found...)
			focus = strings.Replace(focus, phrase, " ", 1)
		}
	}
	// Brackets are cut from a word only if it is no path with them, since some frameworks name files so.
	for word := range strings.FieldsSeq(focus) {
		whole := strings.TrimRight(strings.ReplaceAll(word, `\`, "/"), ".,;:?!")
		if found := index.findInSentence(repo, whole); len(found) > 0 {
			named = append(named, found...)
			continue
		}
		for _, token := range pathTokens(word) {
			named = append(named, index.findInSentence(repo, token)...)
		}
	}
	slices.SortFunc(named, byPath)
	return slices.Compact(named)
}

// findInSentence takes a plain word for a path only where it is spelt like Makefile.
func (index pathIndex) findInSentence(repo, token string) []*file {
	found := index.findIn(repo, token)
	if strings.ContainsAny(token, "./") || len(found) == 1 && path.Base(found[0].Path) == token && token != strings.ToLower(token) {
		return found
	}
	return nil
}

// linkToTree matches what a forge's link has between the repository and a path.
var linkToTree = regexp.MustCompile(`^(-/)?(blob|tree)/[^/]+/`)

// findIn is find for a path that may have the repository's name in front.
func (index pathIndex) findIn(repo, typed string) []*file {
	_, after, hasName := strings.Cut(strings.ToLower("/"+typed+"/"), strings.ToLower("/"+repo+"/"))
	if hasName && strings.Contains(repo, "/") {
		return index.find(linkToTree.ReplaceAllString(after, ""))
	}
	if found := index.find(typed); len(found) > 0 {
		return found
	}
	if first, rest, _ := strings.Cut(typed, "/"); strings.EqualFold(first, path.Base(repo)) {
		return index.find(rest)
	}
	return nil
}

var (
	fillers = set(`the and are any all for how why what when where which who does can could should would with from that this there
		into not its our your has have was were look check find review see about code file files bug bugs src lib pkg internal main
		an as at be by do go if in is it me my no of on or so to up us we`)
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
)

// roots returns the words of a text or a path, without their English endings.
func roots(text string) []string {
	var found []string
	for _, word := range lowerWords(wordStart.ReplaceAllString(text, "$1 $2")) {
		if len(word) > 1 && !fillers[word] {
			found = append(found, english.Stem(word, true))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// alike also matches a short form, such as "auth" for "authentication".
func alike(a, b string) bool {
	const shortest = 4
	shared := sharedLength(a, b)
	return a == b || shared >= shortest && shared == min(len(a), len(b))
}

// bestMatch returns the first of the ranked areas whose paths best match the focus, or nil when none does.
// A word counts for more the fewer areas have it.
func bestMatch(focus, repo string, areas []*area) *area {
	ofRepo := roots(repo)
	asked := slices.DeleteFunc(roots(focus), func(word string) bool { return slices.Contains(ofRepo, word) })
	if len(asked) == 0 || len(areas) == 0 {
		return nil
	}
	matches := map[string][]*area{}
	for _, a := range areas {
		var paths strings.Builder
		for _, f := range a.files {
			paths.WriteString(strings.TrimSuffix(f.Path, path.Ext(f.Path)) + " ")
		}
		own := roots(paths.String())
		for _, word := range asked {
			if slices.ContainsFunc(own, func(root string) bool { return alike(word, root) }) {
				matches[word] = append(matches[word], a)
			}
		}
	}
	scores := map[*area]float64{}
	for _, word := range asked {
		for _, a := range matches[word] {
			scores[a] += math.Log(float64(len(areas)) / float64(len(matches[word])))
		}
	}
	best := slices.MaxFunc(areas, func(a, b *area) int { return cmp.Compare(scores[a], scores[b]) })
	if scores[best] == 0 {
		return nil
	}
	return best
}
