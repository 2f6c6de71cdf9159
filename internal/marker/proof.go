package marker

import "strings"

// ProofLead is the line of a proposal's appendix that introduces a proof which failed.
const ProofLead = "tatara ran this command in a sandbox:"

// ShowsProof reports whether a body shows a failing proof. It doesn't say that the proof can be trusted.
func ShowsProof(body string) bool {
	_, appendix := Split(body)
	return strings.Contains(appendix, "\n"+ProofLead)
}
