package rights

// Archived is the one lack that is the same on both forges.
var Archived = Lack{denies: everything, advice: "the repository is archived"}

const (
	turnIssuesOn       = "turn the repository's issues on"
	advisoryPermission = `"Repository security advisories: write"`
	giveAdvisories     = "give the App or fine-grained token the permission " + advisoryPermission
	advisoryRole       = "drafting a security advisory takes an admin of the repository or a security manager of its organisation"
	noAdvisories       = "GitHub serves no security advisories for this repository; Enterprise Server and private repositories may have none"
)

// What a token can lack on GitHub, where a private finding is a draft security advisory.
var (
	GitHubIssuesOff    = Lack{denies: fileIssues | label, advice: turnIssuesOn}
	GitHubScopesUntold = Lack{doubts: inPublic}
	RepoScope          = Lack{denies: inPublic, advice: "give the token the repo scope (public_repo is enough for a public repository)"}
	WriteRole          = Lack{denies: label | push, advice: "give the token's account the Write role: without it GitHub drops the labels of a new issue"}

	AdvisoryToken = Lack{denies: filePrivately,
		advice: "the Actions token can't draft security advisories: use an App or a fine-grained token with " + advisoryPermission}
	AdvisoryScope            = Lack{denies: filePrivately, advice: "give the token the repo or repository_advisories:write scope"}
	AdvisoryRole             = Lack{denies: filePrivately, advice: advisoryRole}
	AdvisoryRoleUntold       = Lack{doubts: filePrivately, advice: advisoryRole}
	AdvisoryAPI              = Lack{denies: filePrivately, advice: noAdvisories}
	AdvisoryPermission       = Lack{denies: filePrivately, advice: giveAdvisories + ", unless " + noAdvisories}
	AdvisoryPermissionUntold = Lack{doubts: filePrivately, advice: giveAdvisories}
)

// What a token can lack on GitLab, where a private finding is a confidential issue and takes what any issue takes.
var (
	GitLabIssuesOff    = Lack{denies: fileIssues | label | filePrivately, advice: turnIssuesOn}
	GitLabScopesUntold = Lack{doubts: everything, advice: "a confidential issue takes a token with the api scope"}
	APIScope           = Lack{denies: everything, advice: "give the token the api scope: read_api can only read"}
	Membership         = Lack{denies: fileIssues | filePrivately, advice: "make the token's account a member of the project"}
	ReporterRole       = Lack{denies: label, advice: "labelling takes the Reporter role or a higher one"}
	ReporterRoleUntold = Lack{doubts: label}
	DeveloperRole      = Lack{denies: push, advice: "pushing a branch takes the Developer role or a higher one"}
)
