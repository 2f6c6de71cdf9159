package forges

import "net/http"

func githubDialect() dialect                                  { return dialect{routes: []route{}} }
func gitlabDialect() dialect                                  { return dialect{routes: []route{}} }
func (s *Server) serveLog(http.ResponseWriter, *http.Request) {}
