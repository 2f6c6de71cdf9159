package markdown

import "testing"

func TestVisibleDropsOnlyHiddenComments(t *testing.T) {
	for body, want := range map[string]string{
		"a <!-- hidden --> b":               "a  b",
		"<!-- one\n\ntwo -->\nshown":        "\nshown",
		"<div>\n<!-- x -->kept\n</div>":     "<div>\nkept\n</div>",
		"text\n\n<!-- never closed\nrest":   "text\n\n",
		"```html\n<!-- stays -->\n```":      "```html\n<!-- stays -->\n```",
		"`<!-- stays -->` and <!-- not -->": "`<!-- stays -->` and ",
	} {
		if got := Visible(body); got != want {
			t.Errorf("Visible(%q) = %q, want %q", body, got, want)
		}
	}
}
