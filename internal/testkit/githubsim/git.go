package githubsim

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"

	"github.com/gorilla/mux"
)

// preReceive judges the App's pushes to branches; people's do not come over HTTP.
const preReceive = `#!/bin/sh
[ -n "$REMOTE_USER" ] || exit 0
while read -r _ new ref; do
	case $ref in refs/heads/*) ;; *) continue ;; esac
	if [ -n "$REFUSAL" ]; then echo "error: $REFUSAL" >&2; exit 1; fi
	if [ -n "$(git log --format=%H "$new" --not --all -- .github/workflows 2>/dev/null)" ]; then
		echo 'refusing to allow a GitHub App to create or update a workflow without the workflows permission' >&2
		exit 1
	fi
done
`

func (s *Sim) serveGit(w http.ResponseWriter, r *http.Request) {
	service := mux.Vars(r)["service"]
	call := Call{Method: r.Method, Route: "git", Write: service == "git-receive-pack"}
	// The CGI handler takes no chunked bodies.
	body, err := io.ReadAll(r.Body)
	if err != nil || s.disturbed(w, call) {
		return
	}
	repo, env, status := s.admitGit(r)
	if status != http.StatusOK {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		text := http.StatusText(status)
		if repo != nil {
			text = "This repository was archived so it is read-only."
		}
		http.Error(w, text, status)
		return
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	r.URL.Path, r.URL.RawPath = fmt.Sprintf("/%d.git/%s", repo.ID, service), ""
	program, _ := exec.LookPath("git") // it made the repository
	recorded := httptest.NewRecorder()
	(&cgi.Handler{Path: program, Args: []string{"http-backend"}, Dir: s.dir, Env: env, Stderr: io.Discard}).ServeHTTP(recorded, r)
	call.Applied = true
	if call.Write {
		unlock := s.lock()
		repo.pushed(Bot)
		unlock()
		if s.disturbed(w, call) {
			return
		}
	}
	maps.Copy(w.Header(), recorded.Header())
	w.WriteHeader(recorded.Code)
	_, _ = recorded.Body.WriteTo(w)
}

func (s *Sim) admitGit(r *http.Request) (repo *Repo, env []string, status int) {
	defer s.lock()()
	name, access := mux.Vars(r)["owner"]+"/"+mux.Vars(r)["repo"], "read"
	if strings.HasSuffix(r.URL.RequestURI(), "git-receive-pack") {
		access = "write"
	}
	repo = s.find(func(r *Repo) bool { return r.name == name })
	if repo == nil {
		repo = s.find(func(r *Repo) bool { return slices.Contains(r.formerNames, name) })
	}
	user, secret, _ := r.BasicAuth()
	switch t := s.token(secret); {
	case repo != nil && repo.Public && access == "read" && secret == "":
	case t == nil || user != "x-access-token":
		return nil, nil, http.StatusUnauthorized
	case repo == nil || !t.covers(repo):
		return nil, nil, http.StatusNotFound
	case s.suspended || !allows(t.Permissions, "contents", access):
		return nil, nil, http.StatusForbidden
	case repo.archived && access == "write":
		return repo, nil, http.StatusForbidden
	}
	env = append(repo.git().Environ(), "GIT_PROJECT_ROOT="+s.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+Bot, "REFUSAL="+repo.refusal)
	return repo, env, http.StatusOK
}
