package marker

import (
	"cmp"
	"slices"
	"strings"

	"tatara/internal/forge"
)

// The labels that tatara sets or obeys.
const (
	ProposalLabel  = "tatara/proposal"
	DuplicateLabel = "tatara/duplicate"
	ApprovedLabel  = "tatara/approved"
	AllowCILabel   = "tatara/allow-ci-changes"
	DashboardLabel = "tatara/dashboard"
	SystemicPrefix = "tatara/systemic-"
)

// HasLabel reports whether labels holds name, in any letter case.
func HasLabel(labels []string, name string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, name) })
}

// SystemicID returns the group that labels name, if any.
func SystemicID(labels []string) string {
	for _, label := range labels {
		if id, ok := strings.CutPrefix(strings.ToLower(label), SystemicPrefix); ok {
			return id
		}
	}
	return ""
}

var looks = map[string]forge.Label{
	ProposalLabel:  {Color: "d9730d", Description: "Proposed by tatara"},
	DuplicateLabel: {Color: "cfd3d7", Description: "tatara found this to repeat another issue"},
	FixedLabel:     {Color: "0e8a16", Description: "tatara closed its proposal, because the fault is gone"},
	ExpiredLabel:   {Color: "cfd3d7", Description: "tatara closed its proposal, because nobody touched it"},
	ApprovedLabel:  {Color: "0e8a16", Description: "Ask tatara to implement this issue"},
	AllowCILabel:   {Color: "b60205", Description: "Let tatara's change for this issue edit CI definitions"},
	DashboardLabel: {Color: "1d76db", Description: "What tatara waits for, works on and has spent"},
}

// Describe gives one of tatara's labels its colour and description. Any other label is grey.
func Describe(name string) forge.Label {
	if strings.HasPrefix(name, SystemicPrefix) {
		return forge.Label{Name: name, Color: "5319e7", Description: "One improvement across several repositories"}
	}
	look := looks[name]
	return forge.Label{Name: name, Color: cmp.Or(look.Color, "ededed"), Description: look.Description}
}
