package gitlab

import (
	"fmt"
	"slices"

	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
)

func commentsIn(ref forge.IssueRef, window, pageInfo string) string {
	return inIssue(ref, fmt.Sprintf("notes(%s, filter: ONLY_COMMENTS) { %s nodes { %s } }", window, pageInfo, noteFields))
}

func oldestCommentsField(ask batch.Ask[forge.IssueRef]) string {
	return commentsIn(ask.Key, gql.First(ask), gql.Forward)
}

func oldestCommentsPage(p *project, errs gql.Errors) batch.Page[forge.Comment] {
	page := commentsPage(p, errs)
	slices.Reverse(page.Items)
	return page
}
