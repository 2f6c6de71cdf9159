package sandbox

import (
	"slices"

	"tatara/internal/landlock"
	"tatara/internal/machine"
)

// landlockPrefix returns what starts a command that has no bubblewrap. It may read the tools,
// the checkout and the cache, and change only the writable folders. It is empty without Landlock.
func (p *Project) landlockPrefix(tools []string, writable ...string) ([]string, error) {
	if !p.Landlocked {
		return nil, nil
	}
	return landlock.Rules{
		Private:  slices.Concat(p.host.PrivatePaths(), p.hidden),
		Readable: slices.Concat(machine.Resolved(p.showable(tools)), p.ownFolders()),
		Writable: writable,
	}.Prefix()
}
