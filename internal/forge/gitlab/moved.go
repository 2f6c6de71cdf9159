package gitlab

import gl "gitlab.com/gitlab-org/api/client-go"

// restProject is a project's present path.
type restProject struct {
	Path string `json:"path_with_namespace"`
}

func projectRoute(path string) string { return "projects/" + gl.PathEscape(path) }
