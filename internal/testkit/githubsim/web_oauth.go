package githubsim

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"proofmill/internal/testkit/standin"
)

// The App's credentials for signing people in.
const (
	ClientID     = "Iv23simulated"
	ClientSecret = "client-secret-of-the-simulator"

	personPrefix = "ghu_"
)

// grant is a person's yes, until its code is exchanged.
type grant struct{ login, challenge, redirect string }

// SignInConfig writes the client's secret to dir, and returns the lines that add sign-in to Config's forge.
func (s *Sim) SignInConfig(dir string) (string, error) {
	yaml := fmt.Sprintf("    client_id: %s\n    client_secret_file: %q\n", ClientID, filepath.Join(dir, "client.secret"))
	return yaml, standin.Files{"client.secret": ClientSecret}.Write(dir)
}

// Revoke ends a person's tokens, as when they withdraw their authorization.
func (s *Sim) Revoke(login string) {
	defer s.lock()()
	maps.DeleteFunc(s.site.sessions, func(_, holder string) bool { return holder == login })
}

// authorize takes any login for granted, and an empty one for a refusal.
func (s *Sim) authorize(w http.ResponseWriter, r *http.Request) {
	g, back := grant{r.FormValue("login"), r.FormValue("code_challenge"), r.FormValue("redirect_uri")}, url.Values{"state": {r.FormValue("state")}}
	if made := s.site.registration; r.FormValue("client_id") != ClientID || made != nil && !slices.Contains(made.CallbackURLs, g.redirect) {
		http.Error(w, "The client or its redirect_uri is not known.", http.StatusNotFound)
		return
	}
	if g.login == "" {
		back.Set("error", "access_denied")
	} else {
		back.Set("code", rand.Text())
		s.site.grants[back.Get("code")] = g
	}
	sendBack(w, r, g.redirect, back)
}

// exchange refuses with the status 200, as GitHub does.
func (s *Sim) exchange(w http.ResponseWriter, r *http.Request) {
	g, known := s.site.grants[r.FormValue("code")]
	delete(s.site.grants, r.FormValue("code"))
	said := url.Values{}
	switch {
	case r.FormValue("client_id") != ClientID || r.FormValue("client_secret") != ClientSecret:
		said.Set("error", "incorrect_client_credentials")
	case !known || g.challenge != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")):
		said.Set("error", "bad_verification_code")
	case g.redirect != r.FormValue("redirect_uri"):
		said.Set("error", "redirect_uri_mismatch")
	default:
		said = url.Values{"access_token": {personPrefix + rand.Text()}, "token_type": {"bearer"}, "expires_in": {"28800"}}
		s.site.sessions[said.Get("access_token")] = g.login
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
	_, _ = w.Write([]byte(said.Encode()))
}

func (q *request) person() string {
	_, secret, _ := strings.Cut(q.Header.Get("Authorization"), " ")
	return q.sim.site.sessions[secret]
}

func getPerson(q *request) answer {
	if q.person() == "" {
		return badCredentials
	}
	return ok(q.sim.profile(q.person()))
}

// getRepoAsPerson hides a repository from someone whose role there is "none".
func getRepoAsPerson(q *request) answer {
	if q.person() == "" {
		return badCredentials
	}
	q.locate()
	if q.repo == nil || q.repo.roles[q.person()] == "none" {
		return notFound
	}
	role := q.repo.roles[q.person()]
	admin := role == "admin" || q.person() == q.repo.owner()
	return ok(q.repo.json().with(object{"permissions": object{"pull": true, "push": admin || role == "write" || role == "maintain", "admin": admin}}))
}
