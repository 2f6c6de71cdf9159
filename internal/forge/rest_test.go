package forge_test

import (
	"net/http"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/fault"
	"tatara/internal/forge"
)

func TestAWriteWhoseReplyShowsNothingIsUnclear(t *testing.T) {
	onBoth(t, func(f *fixture) {
		ctx := f.Context()
		repo := f.repo(f.add("acme/api"))
		for _, body := range []string{"null", "{}", `{"labels":[{},7]}`} {
			f.always(forges.Fault{Status: http.StatusOK, Body: body})
			_, _, opening := f.CreateChange(ctx, repo, forge.NewChange{Branch: "topic", Title: "Do it"})
			for _, err := range []error{
				opening,
				errOf(f.CreateIssue(ctx, repo, "An idea", "", nil)),
				errOf(f.FilePrivately(ctx, repo, "A path escapes", "", nil)),
				errOf(f.CreateComment(ctx, repo, 1, "A note")),
				errOf(f.Reply(ctx, repo, 1, "12", "A reply")),
				f.EditIssue(ctx, repo, 1, "", "A body"),
				f.EditChangeBody(ctx, repo, 1, "A body"),
				f.CloseChange(ctx, repo, 1),
			} {
				f.fails(err, forge.ErrUnclear, "acme/api")
			}
		}
	})
}

func TestAListedIssueWithoutAnIDIsAnErrorOnGitLab(t *testing.T) {
	f := start(t, forge.GitLab)
	repo := f.repo(f.add("acme/api"))
	f.always(forges.Fault{Status: http.StatusOK, Body: `[{"iid":1}]`})
	_, err := f.PrivatelyFiled(f.Context(), repo, forge.Bot{f.bot})
	f.fails(err, nil, "acme/api", "malformed")
	same(f, "class", fault.Of(err), fault.Passing)
}

func TestNamesInRoutesAreEscapedOnce(t *testing.T) {
	onBoth(t, func(f *fixture) {
		r := f.add("acme/api.v2")
		repo := f.repo(r)
		for _, name := range []string{"tatara/100% sure?", "v1.0 #2", "été"} {
			f.ok(f.EnsureLabels(f.Context(), repo, []forge.Label{{Name: name, Color: "111111"}}))
			defined, err := f.DefinesLabel(f.Context(), repo, name)
			f.ok(err)
			same(f, name, defined, true)
			f.ok(f.DeleteLabel(f.Context(), repo, name))
			same(f, "labels left", len(r.Labels()), 0)
		}
	})
}

func TestARESTListThatGoesInCirclesIsAnError(t *testing.T) {
	onBoth(t, func(f *fixture) {
		repo := f.repo(f.add("acme/api"))
		next := http.Header{"X-Next-Page": {"2"}, "Link": {"<" + f.server.URL + `/list?page=2>; rel="next"`}}
		f.always(forges.Fault{Status: http.StatusOK, Body: "[]", Header: next})
		_, err := f.ChangesBy(f.Context(), repo, f.bot, day(1))
		f.fails(err, nil, "acme/api", "same page twice")
	})
}
