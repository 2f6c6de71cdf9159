package forges

import "strings"

// RenameAccount gives an account another login, and frees the old one for anyone. Its roles and
// tokens stay, and its issues, comments and changes show the new login with no date moved.
func (s *Server) RenameAccount(from, to string) {
	defer s.lock()()
	u := s.user(s.enrol(from))
	delete(s.users, strings.ToLower(from))
	u.login = to
	s.users[strings.ToLower(to)] = u
	rename := func(login *string) {
		if *login == from {
			*login = to
		}
	}
	for token, account := range s.tokens {
		rename(&account.Login)
		s.tokens[token] = account
	}
	for _, r := range s.repos {
		for _, issue := range r.issues {
			rename(&issue.Author)
			for i := range issue.Comments {
				rename(&issue.Comments[i].Author)
			}
			for i := range issue.Events {
				rename(&issue.Events[i].Actor)
			}
		}
		for _, change := range r.changes {
			rename(&change.Author)
		}
	}
}
