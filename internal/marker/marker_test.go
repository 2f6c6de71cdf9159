package marker

import (
	"reflect"
	"testing"
)

// These lines are on users' issues, so every later release must read them the same.
func TestStoredMarkersOpenWhole(t *testing.T) {
	for text, want := range map[string]Marker{
		"<!-- tatara:v1 kind=proposal id=0a1b -->": {Kind: Proposal, ID: "0a1b"},
		"<!-- tatara:v1 kind=proposal id=0a1b systemic=pin-ci span=acme/api,acme/infra/dns -->": {
			Kind: Proposal, ID: "0a1b", Systemic: "pin-ci", Span: []string{"acme/api", "acme/infra/dns"}},
		"<!-- tatara:v1 kind=change id=ff issue=12 -->": {Kind: Change, ID: "ff", Issue: 12},
		"<!-- tatara:v1 kind=comment id=ab -->":         {Kind: Comment, ID: "ab"},
		"<!-- tatara:v1 kind=decline id=ab -->":         {Kind: Decline, ID: "ab"},
	} {
		if got := Parse(text + "\r\n\r\nbody"); !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q) = %+v, want %+v", text, got, want)
		}
		if got := want.String(); got != text {
			t.Errorf("String() = %q, want %q", got, text)
		}
	}
}

func TestOnlyTheFirstMarkerAtALineStartCounts(t *testing.T) {
	own, copied := Marker{Kind: Comment, ID: "own"}.String(), Marker{Kind: Proposal, ID: "copied"}.String()
	for text, want := range map[string]string{
		own + "\n```\n" + copied + "\n```":               "own",
		"A maintainer's note on top.\n" + own:            "own",
		"> " + copied + "\n\nI agree.":                   "",
		"<!-- tatara:v1 kind=comment id=new extra=1 -->": "new",
	} {
		if got := Parse(text).ID; got != want {
			t.Errorf("Parse(%q).ID = %q, want %q", text, got, want)
		}
	}
}

func TestSplitTakesTheLastAppendix(t *testing.T) {
	text, appendix := Split("```\n" + Appendix + "\n```\n" + Appendix + "\nours")
	if text != "```\n"+Appendix+"\n```" || appendix != "\nours" {
		t.Errorf("Split = %q, %q", text, appendix)
	}
}
