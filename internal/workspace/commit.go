package workspace

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"tatara/internal/fault"
	"tatara/internal/markdown"
)

// The trailer names the tree that tatara committed. A commit that a person adds
// lacks it, and one that a person amends or rebases no longer matches it.
const ownTrailer = "Tatara-Tree: "

// parentTrailer marks a commit that was added to a published branch, and names the commit beneath it.
const parentTrailer = "Tatara-Parent: "

const signOffTrailer = "Signed-off-by: "

// Commit is a commit that tatara puts on a branch.
type Commit struct {
	Tree, Subject string
	// Body says why. It may be empty.
	Body        string
	Name, Email string
	// SignOff adds a Signed-off-by trailer with Name and Email.
	SignOff bool
	// Trailers are further lines at the end of the message, such as "Tatara-Step: ID".
	Trailers []string
	// SigningKey, when set, signs the commit. It takes the forms that ParseSigningKey reads.
	SigningKey []byte
	// Remake, when set, has the forge make and sign the commit, and SigningKey is not used. The forge
	// has the tree by then. Remake must move no branch, and is called again after a passing failure.
	Remake func(ctx context.Context, message, tree string, parents []string) (sha string, err error)

	parents []string
}

// Message returns the commit's message: the subject, the body, and then the trailers.
func (c Commit) Message() string {
	paragraphs := []string{oneLine(c.Subject)}
	if body := tidyBody(c.Body); body != "" {
		paragraphs = append(paragraphs, body)
	}
	var trailers []string
	if c.SignOff {
		trailers = append(trailers, fmt.Sprintf("%s%s <%s>", signOffTrailer, oneLine(c.Name), oneLine(c.Email)))
	}
	for _, trailer := range c.Trailers {
		trailers = append(trailers, oneLine(trailer))
	}
	trailers = append(trailers, ownTrailer+c.Tree)
	return strings.Join(append(paragraphs, strings.Join(trailers, "\n")), "\n\n") + "\n"
}

var ownEnding = regexp.MustCompile(`\n` + ownTrailer + `([0-9a-f]{40}|[0-9a-f]{64})\s*$`)

// IsOwnMessage reports whether a message ends as tatara's do. It may still be on a commit that a person amended: AllOwn tells.
func IsOwnMessage(message string) bool { return ownEnding.MatchString(message) }

func oneLine(text string) string { return strings.Join(strings.Fields(markdown.Lines(text)), " ") }

// tidyBody drops what doesn't print, and the spaces at the end of each line.
func tidyBody(body string) string {
	var lines []string
	for line := range strings.Lines(markdown.Lines(body)) {
		lines = append(lines, strings.TrimRightFunc(line, unicode.IsSpace))
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// writeCommit stores the commit, unsigned, and returns its id.
func (s *store) writeCommit(ctx context.Context, commit Commit) (string, error) {
	name := oneLine(commit.Name)
	email := oneLine(commit.Email)
	args := []string{"commit-tree"}
	for _, parent := range commit.parents {
		if err := s.fetch(ctx, parent); err != nil {
			return "", err
		}
		args = append(args, "-p", parent)
	}
	return s.line(ctx, call{
		args:  append(args, commit.Tree),
		stdin: []byte(commit.Message()),
		env:   []string{"GIT_AUTHOR_NAME=" + name, "GIT_AUTHOR_EMAIL=" + email, "GIT_COMMITTER_NAME=" + name, "GIT_COMMITTER_EMAIL=" + email},
	})
}

// signCommit stores a signed copy of a commit, and returns its id.
func (s *store) signCommit(ctx context.Context, id string, pastedKey []byte) (string, error) {
	key, err := ParseSigningKey(pastedKey)
	if err != nil {
		return "", err
	}
	object, err := s.run(ctx, call{args: []string{"cat-file", "commit", id}})
	if err != nil {
		return "", err
	}
	header := signatureHeader
	if isSHA256(id) {
		header = signatureHeaderSHA256
	}
	signed, err := key.sign(object, header)
	if err != nil {
		return "", fault.Final.Errorf("the signing key could not sign the commit: %w", err)
	}
	return s.line(ctx, call{stdin: signed, args: []string{"hash-object", "-t", "commit", "-w", "--stdin"}})
}

const (
	signatureHeader       = "gpgsig"
	signatureHeaderSHA256 = "gpgsig-sha256"
)

// storedCommit is a commit as git holds it.
type storedCommit struct {
	id      string
	tree    string
	parents []string
	message string
	signed  bool
}

// readRemoteCommit fetches a commit that the remote named a moment ago. It tries once, for a caller that repeats.
func (s *store) readRemoteCommit(ctx context.Context, id string, depth int) (storedCommit, error) {
	if err := s.fetchOnce(ctx, id, depth); err != nil {
		return storedCommit{}, passingIfGone(err)
	}
	commits, err := s.readCommits(ctx, id)
	if err != nil {
		return storedCommit{}, err
	}
	return commits[0], nil
}

func (s *store) readCommits(ctx context.Context, ids ...string) ([]storedCommit, error) {
	objects, err := s.objects(ctx, "--batch", ids)
	var commits []storedCommit
	for i, object := range objects {
		commits = append(commits, parseCommit(ids[i], string(object.content)))
	}
	return commits, err
}

func parseCommit(id, text string) storedCommit {
	headers, message, _ := strings.Cut(strings.TrimSpace(text), "\n\n")
	commit := storedCommit{id: id, message: message}
	for line := range strings.SplitSeq(headers, "\n") {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "tree":
			commit.tree = value
		case "parent":
			commit.parents = append(commit.parents, value)
		case signatureHeader, signatureHeaderSHA256:
			commit.signed = true
		}
	}
	return commit
}

func (c storedCommit) isOwn() bool { return strings.HasSuffix(c.message, "\n"+ownTrailer+c.tree) }

// isAppended reports whether Append made the commit.
func (c storedCommit) isAppended() bool {
	return len(c.parents) > 0 && strings.Contains(c.message, "\n"+parentTrailer+c.parents[0]+"\n"+ownTrailer)
}

// holds reports whether the commit has the wanted tree and parents.
func (c storedCommit) holds(wanted Commit) bool {
	return c.tree == wanted.Tree && slices.Equal(c.parents, wanted.parents)
}

func (c storedCommit) hasMessageOf(wanted Commit) bool {
	return c.message == strings.TrimSpace(wanted.Message())
}

// fulfils reports whether this is already the commit that is wanted.
func (c storedCommit) fulfils(wanted Commit) bool {
	wantsSignature := wanted.Remake != nil || len(wanted.SigningKey) > 0
	return c.holds(wanted) && c.hasMessageOf(wanted) && (c.signed || !wantsSignature)
}
