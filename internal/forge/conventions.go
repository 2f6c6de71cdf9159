package forge

import "context"

// Conventions reads what a repository asks of the branches and commits that come to it.
type Conventions interface {
	// BranchTips returns, in order, the head and the CI of each branch.
	BranchTips(ctx context.Context, branches []BranchRef) []BranchTip
	// Committer returns the name and address by which the forge knows the commits of login, the token's account.
	Committer(ctx context.Context, login string) (Committer, error)
	// CommitRules returns the rules that a commit on a new branch is held to, as far as the token can see them.
	// It leaves out those that the token's account may bypass.
	CommitRules(ctx context.Context, repo Repo, branch string) ([]CommitRule, error)
	// RecentCommits returns, in one request, those of the last count commits up to the repository's Head that are not merges.
	RecentCommits(ctx context.Context, repo Repo, count int) ([]Commit, error)
	// Standings returns one Standing per repository, in order and in few requests. Its rules are those for branch.
	Standings(ctx context.Context, repos []Repo, branch string) []Standing
}

// CommitSigner is a forge that can make a commit and sign it with its own key.
type CommitSigner interface {
	// SignCommit makes a commit of a tree that the repository has, as the token's account, and moves no branch.
	SignCommit(ctx context.Context, repo Repo, message, tree string, parents []string) (sha string, err error)
}

// BranchRef points at one branch of a forge.
type BranchRef struct{ Path, Name string }

// BranchTip is where a branch stands. With no Err, an empty Head means that the token sees no such branch.
type BranchTip struct {
	Head string
	CI   CI
	Err  error
}

// Committer is an account as its commits name it.
type Committer struct {
	Name, Email string
	// Signer is set when the forge signs this account's commits.
	Signer CommitSigner
}

// Demand is what a rule asks for.
type Demand int

// The demands that can be judged before a change is made. The last three come with a pattern.
const (
	NeedsSignature Demand = iota + 1
	NeedsSignOff
	ForbidsBranch
	NeedsBranchName
	NeedsAuthorEmail
	NeedsCommitterEmail
)

// CommitRule is one demand of a repository.
type CommitRule struct {
	Demand Demand
	// Source names the rule as the forge's settings do, such as `the ruleset "Signed"`.
	Source string
	// Pattern is a regular expression that must match, or with Negate must not.
	Pattern string
	Negate  bool
	// AtMerge is set for a rule of the target branch, which lets the push through and holds up the merge.
	AtMerge bool
}

// Standing is what a token may do in a repository, and what would stand in the way of its changes.
type Standing struct {
	Rights Rights
	// Err is set when the rights could not be read.
	Err error
	// Rules include those that the account may bypass.
	Rules []CommitRule
	// RulesErr says why Rules may lack some.
	RulesErr error
	// Blocked is set when a branch is named like the first folder of the one asked about, so that git can't make it.
	Blocked bool
}
