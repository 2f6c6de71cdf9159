package batch

import "tatara/internal/forge"

// Grant is a token's rights, from which an adapter takes away what it finds missing.
type Grant struct{ forge.Rights }

// NewGrant starts from all that the repository's own settings permit. Unless
// the token tells its scopes, what is not denied stays untold.
func NewGrant(scopesKnown, archived, issuesEnabled bool) *Grant {
	best := forge.Untold
	if scopesKnown {
		best = forge.Allowed
	}
	g := &Grant{forge.Rights{FileIssues: best, Label: best, Push: best}}
	if archived {
		g.Deny("the repository is archived", &g.FileIssues, &g.Label, &g.Push)
	}
	if !issuesEnabled {
		g.Deny("turn the repository's issues on", &g.FileIssues, &g.Label)
	}
	return g
}

// Deny takes rights away, and gives the advice unless they were all denied already.
func (g *Grant) Deny(advice string, rights ...*forge.Right) {
	news := false
	for _, right := range rights {
		news = news || *right != forge.Denied
		*right = forge.Denied
	}
	if news && g.Advice != "" {
		g.Advice += "; "
	}
	if news {
		g.Advice += advice
	}
}
