package gitlab

import (
	"context"
	"net/http"

	gl "gitlab.com/gitlab-org/api/client-go"

	"tatara/internal/fault"
	"tatara/internal/forge/internal/batch"
)

// valueOf reads one of the library's optional fields.
func valueOf[T any](optional *T) T {
	if optional == nil {
		var zero T
		return zero
	}
	return *optional
}

// one takes the results of a call for one thing. The library returns nil for a failure, and for a reply of null.
func one[T any](reply *T, _ *gl.Response, err error) (T, error) { return valueOf(reply), err }

// list reads a REST list to its end, or until it is longer than a limit other than 0.
// It follows the next page, since totals vanish from long lists.
func list[T any](limit int, read func(gl.ListOptions) ([]*T, *gl.Response, error)) ([]T, error) {
	count := 0
	readPage := func(page int64) ([]T, int64, error) {
		replies, resp, err := read(gl.ListOptions{Page: max(page, 1), PerPage: batch.PageSize})
		if err != nil {
			return nil, 0, err
		}
		items := make([]T, len(replies))
		for i, reply := range replies {
			items[i] = valueOf(reply)
		}
		count += len(items)
		if limit > 0 && count > limit {
			return items, 0, nil
		}
		return items, resp.NextPage, nil
	}
	return decoding(func() ([]T, error) { return batch.Pages(readPage) })
}

// decoding makes a call whose reply the library may panic on, as it does on an issue
// without an id, and on a merge request whose labels are of mixed types.
func decoding[T any](call func() (T, error)) (reply T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Passing.Errorf("the reply is malformed: %v", cause)
		}
	}()
	return call()
}

// loginOf returns the login of an account in a REST reply, which is empty for a deleted one.
func loginOf(username string) string { return user{Username: username}.login() }

// settings reads what REST knows of a project and GraphQL doesn't. It follows a rename.
func (c *Client) settings(ctx context.Context, path string) (gl.Project, error) {
	return one(c.rest.Projects.GetProject(path, nil, gl.WithContext(ctx)))
}

// get reads a route whose reply has a field that the library drops.
func (c *Client) get(ctx context.Context, route string, reply any) error {
	req, err := c.rest.NewRequest(http.MethodGet, route, nil, []gl.RequestOptionFunc{gl.WithContext(ctx)})
	if err == nil {
		_, err = c.rest.Do(req, reply)
	}
	return err
}
