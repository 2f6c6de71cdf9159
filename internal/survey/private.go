package survey

import (
	"context"

	"tatara/internal/fault"
	"tatara/internal/forge"
)

// Exposed reports whether people outside the project can see the repository.
func (r *Repo) Exposed() bool { return r.Visibility != forge.Private }

// PrivatelyFiled reads the findings that tatara filed where only maintainers can see them.
// A token that may not read them can't have filed any.
func (r *Repo) PrivatelyFiled(ctx context.Context) ([]Issue, error) {
	if r.Account == nil {
		return nil, nil
	}
	filed, err := r.Account.PrivatelyFiled(ctx, r.Repo, r.Account.Bot)
	if fault.Of(err) == fault.Final {
		return nil, nil
	}
	return r.own(filed), err
}

// MayFilePrivately is false where the forge says that the token can't. The advice then names the right that it needs.
func (r *Repo) MayFilePrivately(ctx context.Context) (may bool, advice string) {
	if r.Account == nil {
		return true, ""
	}
	rights, _ := r.Account.Rights(ctx, r.Repo) // where the forge can't tell, the write will
	return rights.FilePrivately != forge.Denied, rights.PrivateAdvice
}
