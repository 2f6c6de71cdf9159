package dashboard

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"tatara/internal/forge"
	"tatara/internal/markdown"
	"tatara/internal/standing"
)

// Both forges look for references to issues everywhere but in links and code. So all
// text that is not tatara's own stands in one of those, and leaves no note on another issue.

// link shows text from a forge. Its address leads to the page without counting as a reference to it.
func link(text, address string) string {
	const titleChars = 90
	shown := markdown.Escape(markdown.Brief(text, titleChars))
	target, err := url.Parse(address)
	if err != nil || target.Scheme != "https" && target.Scheme != "http" {
		return quote(text)
	}
	if target.Host == "github.com" && (strings.Contains(target.Path, "/issues/") || strings.Contains(target.Path, "/pull/")) {
		target.Host = "redirect.github.com" // GitHub's documented way to make no backlink
	} else {
		target.RawQuery = "via=tatara.dashboard" // GitLab takes no address with a dot in its query for a reference
	}
	return "[" + shown + "](" + strings.NewReplacer("(", "%28", ")", "%29", "|", "%7C").Replace(target.String()) + ")"
}

// quote shows an error or a name from anywhere. It is not for a table's cell.
func quote(text string) string {
	const quoteChars = 200
	return markdown.Code(markdown.Brief(text, quoteChars))
}

// reference shows the name of a repository or an issue, which holds no pipe.
func reference(name string) string { return markdown.Code(name) }

// prose shows tatara's own words. A dollar sign could open a formula.
func prose(text string) string { return strings.ReplaceAll(text, "$", `\$`) }

func dollars(usd float64) string { return prose(fmt.Sprintf("$%.2f", usd)) }

func date(t time.Time) string { return t.UTC().Format("Jan\u00a02") }

func changeName(item standing.Item) string {
	if item.Repo.Kind == forge.GitLab {
		return fmt.Sprintf("MR\u00a0%d", item.Change.Number)
	}
	return fmt.Sprintf("PR\u00a0%d", item.Change.Number)
}
