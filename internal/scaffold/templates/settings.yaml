# tatara's settings. A key that is commented out shows its default.

# The dashboard and the monthly spending go by this name, so keep it.
project: <% quote .Project %>

# Web or clone URLs, on GitHub and GitLab. OWNER/* means all of an owner's or group's.
repos:
  - <% quote .RepoURL %>
# An entry's long form keeps tatara to another branch, or to a part of a repository:
#   - repo: acme/mono
#     branch: develop
#     paths: [services/billing]
# exclude: []

# The agent reads this on every run, and nothing does more for the proposals.
# Say in a few lines what the project is for, what you want proposed, and what you don't:
#   charter: |
#     A billing API for small shops. Correct sums matter more than speed.
#     We want fewer moving parts. No new services, and no rewrites.
charter: ""

# Brainstorm and health-check stop before the model while this many proposals are open.
# maxOpenProposals: 10

# [internet] gives the agent web search and fetch.
# sources: []

# The account that writes, when that is not the token's own.
# botLogin: ""

# Added to every proposal and PR.
# labels: []

# signOff adds Signed-off-by to commits. While maxOpen PRs are open, further approvals wait.
# pullRequests:
#   draft: false
#   signOff: false
#   reviewers: []
#   maxOpen: 5

# Closes a proposal that no person has touched for this long, such as 45d. 0 is never.
# expireAfter: 0

# One issue that shows what waits and what was spent: true, false, or the repository to hold it.
# dashboard: true

# The limits are for one run and for a calendar month. Each also takes none.
# agent:
#   model: ""
#   effort: xhigh
#   timeout: 45m
#   maxBudgetUSD: 10
#   maxMonthlyUSD: 100
