package githubsim

import (
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/gorilla/mux"
)

// site is the state behind the pages that a browser visits.
type site struct {
	// registration is nil unless the App was made from a manifest.
	registration *registration
	// grants are by their code, and sessions map a person's token to their login.
	grants   map[string]grant
	sessions map[string]string
}

func (s *Sim) routeSite(router *mux.Router) {
	s.site = site{grants: map[string]grant{}, sessions: map[string]string{}}
	handle := func(method, path string, serve http.HandlerFunc) {
		router.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			defer s.lock()()
			serve(w, r)
		}).Methods(method)
	}
	handle(post, "/settings/apps/new", s.reviewManifest)
	handle(post, "/organizations/{org}/settings/apps/new", s.reviewManifest)
	handle(post, "/settings/apps", s.createApp)
	handle(get, installPath, func(w http.ResponseWriter, r *http.Request) { ask(w, form{Button: "install", Action: r.URL.Path}) })
	handle(post, installPath, s.install)
	handle(get, "/login/oauth/authorize", func(w http.ResponseWriter, r *http.Request) {
		ask(w, form{Button: "authorize", Action: r.URL.RequestURI(), Field: "login"})
	})
	handle(post, "/login/oauth/authorize", s.authorize)
	handle(post, "/login/oauth/access_token", s.exchange)
	handle(get, "/{owner}/{repo}/{kind:issues|pull}/{number:[0-9]{1,6}}", s.showIssue)
	handle(get, "/favicon.ico", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })

	byPerson := func(r *http.Request, _ *mux.RouteMatch) bool {
		return strings.Contains(r.Header.Get("Authorization"), " "+personPrefix)
	}
	router.Handle(apiRoot+"/repositories/{repository_id}", s.api(route{get, repoPath, byHandler, getRepoAsPerson})).Methods(get).MatcherFunc(byPerson)
}

// form is a page with one button, whose id is "github-" and its name.
type form struct{ Button, Action, Field string }

var formPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Parse(`<!doctype html><title>Simulated GitHub</title><h1>Simulated GitHub</h1>
<form method="post" action="{{.Action}}">{{with .Field}}<label>{{.}} <input name="{{.}}"></label>{{end}}
<button id="github-{{.Button}}">{{.Button}}</button></form>`))
})

func ask(w http.ResponseWriter, f form) {
	_ = formPage().Execute(w, f) // the reader has gone
}

func sendBack(w http.ResponseWriter, r *http.Request, address string, query url.Values) {
	http.Redirect(w, r, address+"?"+query.Encode(), http.StatusFound)
}
