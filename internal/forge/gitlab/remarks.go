package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/fault"
	"tatara/internal/forge"
	"tatara/internal/forge/internal/batch"
	"tatara/internal/forge/internal/gql"
	"tatara/internal/forge/transport"
	"tatara/internal/parallel"
)

// notesSelection reads a merge request's notes as one list, so that no thread needs paging of its own.
// The drafts of a review that was not submitted are not among them.
func notesSelection(ask batch.Ask[forge.ChangeRef]) string {
	return fmt.Sprintf(`notes(%s) { %s nodes { %s systemNoteMetadata { action }
		resolvable resolved discussion { id } position { filePath newLine oldLine } } }`, gql.First(ask), gql.Forward, noteFields)
}

func notesPage(m *mergeRequest, errs gql.Errors) batch.Page[note] {
	return gql.Whole(m.Notes, errs.Under("notes"), func(n *note) (note, bool) { return *n, !n.Internal })
}

// verdicts are the actions of the system notes that a review leaves.
var verdicts = map[string]forge.Verdict{"approved": forge.Approved, "requested_changes": forge.ChangesRequested}

// remarks converts a merge request's notes. Those in a thread can be resolved, and lone ones can't.
func remarks(notes []note) []forge.Remark {
	unresolved := map[string]bool{}
	for _, n := range notes {
		if n.Resolvable && !n.Resolved {
			unresolved[n.Discussion.ID] = true
		}
	}
	var all []forge.Remark
	for _, n := range notes {
		remark := forge.Remark{Comment: n.comment()}
		switch {
		case n.System:
			remark.Body = ""
			remark.Verdict = verdicts[n.SystemNoteMetadata.Action]
		case n.Resolvable:
			remark.Thread = path.Base(n.Discussion.ID)
			remark.Resolved = !unresolved[n.Discussion.ID]
			remark.Path = n.Position.FilePath
			remark.Line = cmp.Or(n.Position.NewLine, n.Position.OldLine)
		}
		if !n.System || remark.Verdict != forge.NoVerdict {
			all = append(all, remark)
		}
	}
	return all
}

// writersOf says which authors can push. A note carries its author's present role, inherited or not.
func writersOf(notes []note) map[string]bool {
	writers := map[string]bool{}
	for _, n := range notes {
		if login := n.Author.login(); login != "" {
			writers[login] = slices.Contains([]string{"Developer", "Maintainer", "Owner"}, n.MaxAccessLevelOfAuthor)
		}
	}
	return writers
}

// CanPushEach implements forge.Reviewer. It is seldom needed, since notes tell their authors' roles.
func (c *Client) CanPushEach(ctx context.Context, accounts []forge.AuthorRef) []forge.Access {
	answers := make([]forge.Access, len(accounts))
	parallel.Each(accounts, func(i int, account forge.AuthorRef) {
		answers[i].CanPush, answers[i].Err = c.CanPush(ctx, forge.Repo{Path: account.Path}, account.Login)
	})
	return answers
}

var discussionID = regexp.MustCompile(`^[0-9a-f]+$`)

// Reply implements forge.Reviewer.
func (c *Client) Reply(ctx context.Context, repo forge.Repo, number int, thread, body string) (forge.Comment, error) {
	made, err := c.createChangeNote(ctx, repo, int64(number), thread, body)
	if err != nil {
		return forge.Comment{}, transport.Describe(err, "replying on %s!%d", repo.Path, number)
	}
	return postedNote(made, fmt.Sprintf("%s/%s/-/merge_requests/%d", c.Host.URL, repo.Path, number)), nil
}

func (c *Client) createChangeNote(ctx context.Context, repo forge.Repo, number int64, thread, body string) (made gl.Note, err error) {
	switch {
	case thread == "":
		options := &gl.CreateMergeRequestNoteOptions{Body: &body}
		made, err = one(c.rest.Notes.CreateMergeRequestNote(repo.Path, number, options, gl.WithContext(ctx)))
	case discussionID.MatchString(thread):
		options := &gl.AddMergeRequestDiscussionNoteOptions{Body: &body}
		made, err = one(c.rest.Discussions.AddMergeRequestDiscussionNote(repo.Path, number, thread, options, gl.WithContext(ctx)))
	default:
		return made, fault.Final.Errorf("%q is not the id of a thread", thread)
	}
	return made, transport.Confirm(err, made.ID != 0)
}
