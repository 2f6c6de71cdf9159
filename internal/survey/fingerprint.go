package survey

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"tatara/internal/forge"
)

// Fingerprint digests the heads, issues, changes and CI of the project, with
// whatever else would change the agent's answer.
func (p *Project) Fingerprint(others ...string) string {
	h := sha256.New()
	fmt.Fprintf(h, "%q\n", others)
	for _, r := range p.Repos {
		fmt.Fprintf(h, "%+v %v %t %t %d\n", r.Repo, r.Main, r.ReadErr() != nil, r.ChangesErr != nil, r.OpenChanges)
		for _, issues := range [][]forge.Issue{r.Issues, r.Closed} {
			for _, i := range issues {
				labels := slices.Sorted(slices.Values(i.Labels))
				fmt.Fprintln(h, i.Number, i.Open, i.Reason, i.UpdatedAt.UnixNano(), labels, i.Title, len(i.Body), i.Body)
			}
		}
		for _, c := range r.Changes {
			fmt.Fprintln(h, c.Number, c.Head, c.CI, c.Draft, c.Title)
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}
