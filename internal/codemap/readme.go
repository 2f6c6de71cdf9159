package codemap

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"tatara/internal/markdown"
)

// Readme returns the README among a repository's files, if it has one.
func Readme(files []File) (File, bool) {
	for _, folder := range []string{"", ".github/", "docs/"} {
		for _, extension := range []string{".md", ".markdown", ".rst", ".adoc", ".org", ".txt", ""} {
			i := slices.IndexFunc(files, func(f File) bool { return strings.EqualFold(f.Path, path.Join(folder, "readme"+extension)) })
			if i >= 0 {
				return files[i], true
			}
		}
	}
	return File{}, false
}

var (
	// decoration matches code blocks, images, HTML headings and tags, and lines that are not prose.
	decoration = regexp.MustCompile("(?ms)```.*?```|!\\[[^\\]]*\\](\\([^)]*\\)|\\[[^\\]]*\\])?|<h\\d.*?</h\\d>|<[^>]*>|" +
		`^[^\n]+\n[=~-]{3,}[ \t]*$|^[ \t]*(#|=|\||\.\. |:\w+:|\[[^\]\n]+\]: )[^\n]*`)
	link      = regexp.MustCompile(`\[([^\]]*)\](\([^)]*\)|\[[^\]]*\])`)
	paragraph = regexp.MustCompile(`\n\s*\n`)
)

// firstParagraph returns the first paragraph of prose, past the title and the badges.
func firstParagraph(readme string) string {
	const shortest = 20
	text := markdown.Visible(readme)
	for _, block := range paragraph.Split(decoration.ReplaceAllString(text, ""), -1) {
		outsideLinks := strings.Join(strings.Fields(link.ReplaceAllString(block, "")), "")
		if len(outsideLinks) >= shortest {
			return strings.TrimLeft(strings.Join(strings.Fields(link.ReplaceAllString(block, "$1")), " "), "> ")
		}
	}
	return ""
}
