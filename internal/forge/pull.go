package forge

import "context"

// Reviewer reads what is said about changes, and answers it.
type Reviewer interface {
	// Pulls reads changes in any state, however long their threads, and returns them in order.
	// A failure is recorded in those that it touched.
	Pulls(ctx context.Context, changes []ChangeRef) []Pull
	// CanPushEach is CanPush for many accounts, in as few requests as the forge allows.
	CanPushEach(ctx context.Context, accounts []AuthorRef) []Access
	// Reply comments in a Remark's Thread, or with an empty thread in the change's own conversation.
	// Like Writer's methods, it never repeats a request that may have taken effect.
	Reply(ctx context.Context, repo Repo, number int, thread, body string) (Comment, error)
}

// ChangeRef points at one PR or MR of a forge.
type ChangeRef struct {
	Path   string
	Number int
	// Branch is the source branch, if it is known. It keeps a batch from reading other changes of that number.
	Branch string
}

// Pull is a change with all that has happened to it. Its CI is that of its
// Head alone, and is pending for as long as any check runs.
type Pull struct {
	Change
	// Err is set when the change could not be read in full.
	Err error
	// Base is the branch that it would be merged into, and BaseHead that branch's present tip.
	Base, BaseHead string
	// Conflicts is false for as long as the forge hasn't worked it out.
	Conflicts bool
	// Failed holds the sorted names of the checks that failed, once CI is a failure.
	Failed []string
	// Commits and Remarks are oldest first.
	Commits []Commit
	Remarks []Remark
	// Writers says who has write access, as far as the forge told that in passing.
	Writers map[string]bool
}

// Commit is a commit of a change or of a branch.
type Commit struct {
	SHA, Message string
}

// Verdict is what a review concludes.
type Verdict string

// The verdicts. A review that was dismissed has none.
const (
	NoVerdict        Verdict = ""
	Approved         Verdict = "approved"
	ChangesRequested Verdict = "changes requested"
)

// Remark is a published comment, review or inline comment on a change.
// On GitLab a verdict is a remark of its own, with no body.
type Remark struct {
	Comment
	// Thread is what Reply takes. It is empty where a reply goes to the conversation.
	Thread string
	// Path and Line place an inline thread. Line is 0 for a whole file.
	Path string
	Line int
	// Hunk is the part of the diff that ends at Line. GitLab doesn't give it.
	Hunk     string
	Resolved bool
	Verdict  Verdict
}

// Access says whether an account has write access.
type Access struct {
	CanPush bool
	Err     error
}
