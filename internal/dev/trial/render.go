package main

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"tatara/internal/dev/standin/model"
)

// pageBytes leaves room for a heading and a hint within 28,000 characters,
// which is what a shell tool shows of a command's output.
const pageBytes = 27_000

// renderQuestion writes what is new in a question as plain text.
func renderQuestion(q model.Question) string {
	var b strings.Builder
	section := func(heading, text string) {
		fmt.Fprintf(&b, "===== %s =====\n%s\n\n", heading, strings.TrimRight(text, "\n"))
	}
	if q.Opening {
		section("SYSTEM PROMPT", q.System)
		for _, tool := range q.Tools {
			section("TOOL "+tool.Name, tool.Description+"\nInput schema: "+string(tool.Schema))
		}
	}
	for _, news := range q.News {
		switch {
		case news.Tool == "":
			section("MESSAGE", news.Text)
		case news.IsError:
			section(fmt.Sprintf("ERROR FROM CALL %d, %s", news.Call, news.Tool), news.Text)
		default:
			section(fmt.Sprintf("RESULT OF CALL %d, %s", news.Call, news.Tool), news.Text)
		}
	}
	return b.String()
}

// paginate cuts text into at least one page of at most size bytes, at a line's
// end where one is in the page's second half.
func paginate(text string, size int) []string {
	var pages []string
	for len(text) > size {
		end := strings.LastIndexByte(text[:size], '\n') + 1
		if end <= size/2 {
			end = size
			for end > size-utf8.UTFMax && !utf8.RuneStart(text[end]) {
				end--
			}
		}
		pages = append(pages, text[:end])
		text = text[end:]
	}
	return append(pages, text)
}
