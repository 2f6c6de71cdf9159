package gitstore

import "strings"

// Parents returns the parents of each commit that head reaches.
func (s *Store) Parents(head string) (map[string][]string, error) {
	s.work.Lock()
	defer s.work.Unlock()
	out, err := s.git("rev-list", "--parents", head)
	parents := map[string][]string{}
	for line := range strings.Lines(out) {
		commits := strings.Fields(line)
		parents[commits[0]] = commits[1:]
	}
	return parents, err
}
