package codemap

import (
	"path"
	"strings"
	"unicode"
)

// pathTokens cuts text into the pieces that could each be a path, with forward slashes and no closing punctuation.
func pathTokens(text string) []string {
	tokens := strings.FieldsFunc(text, func(r rune) bool {
		if r > unicode.MaxASCII {
			return unicode.IsSpace(r) || unicode.IsPunct(r)
		}
		return r <= ' ' || strings.ContainsRune("`'\"()[]{}<>,;:#?!*=|", r)
	})
	for i, token := range tokens {
		tokens[i] = strings.TrimRight(strings.ReplaceAll(token, `\`, "/"), ".")
	}
	return tokens
}

// pathIndex finds files and folders by their last name, in lower case.
type pathIndex map[string][]*place

// place is a file or a folder, with the files in it.
type place struct {
	path  string
	files []*file
}

func indexPaths(files []*file) pathIndex {
	index := pathIndex{}
	places := map[string]*place{}
	for _, f := range files {
		for name := f.Path; name != "." && name != "/"; name = path.Dir(name) {
			if places[name] == nil {
				places[name] = &place{path: name}
				base := strings.ToLower(path.Base(name))
				index[base] = append(index[base], places[name])
			}
			places[name].files = append(places[name].files, f)
		}
	}
	return index
}

// find returns the files of the one place that fits a typed path best. The path may lack its start,
// as a base name does, or have more in front, as a link or a stack trace does.
func (index pathIndex) find(typed string) []*file {
	typed = path.Clean("/" + typed)
	var best *place
	bestFit := 0
	for _, p := range index[strings.ToLower(path.Base(typed))] {
		fit := p.fit(typed)
		switch {
		case fit > bestFit:
			best = p
			bestFit = fit
		case fit == bestFit:
			best = nil
		}
	}
	if best == nil {
		return nil
	}
	return best.files
}

// fit says how well the place agrees with a path that starts with a slash, or 0 for not at all.
// More shared names fit better, then a whole path, and then the same letter case.
func (p *place) fit(typed string) int {
	own := "/" + p.path
	shared := own
	longer := typed
	if len(typed) < len(own) {
		shared = typed
		longer = own
	}
	if !strings.EqualFold(longer[len(longer)-len(shared):], shared) {
		return 0
	}
	// A folder at the top must not be taken for the end of "read/write".
	isFolder := p.files[0].Path != p.path
	if isFolder && len(typed) > len(own) && !strings.Contains(p.path, "/") {
		return 0
	}
	return 4*strings.Count(shared, "/") + 2*int(bit(shared == own)) + int(bit(strings.HasSuffix(longer, shared)))
}
