package githubsim

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/gorilla/mux"
)

type token struct {
	Repositories []int64           `json:"repository_ids"`
	Permissions  map[string]string `json:"permissions"`
	expires      time.Time
}

func (t *token) covers(r *Repo) bool {
	return len(t.Repositories) == 0 || slices.Contains(t.Repositories, r.ID)
}

func allows(permissions map[string]string, permission, access string) bool {
	return permissions[permission] == access || permissions[permission] == "write"
}

func (s *Sim) token(secret string) *token {
	if t := s.tokens[secret]; t != nil && time.Now().Before(t.expires) {
		return t
	}
	return nil
}

var (
	badCredentials = refuse(http.StatusUnauthorized, "Bad credentials")
	suspension     = refuse(http.StatusForbidden, "This installation has been suspended")
)

// admit answers for a request that may not go on.
func (q *request) admit(route route) answer {
	_, secret, _ := strings.Cut(q.Header.Get("Authorization"), " ")
	if route.needs == asApp {
		return q.sim.admitApp(secret)
	}
	t, access := q.sim.token(secret), "write"
	if q.Method == get {
		access = "read"
	}
	switch {
	case route.needs == byHandler, secret == "" && route.path == "/users/{username}":
		return answer{}
	case t == nil:
		return badCredentials
	case q.sim.suspended:
		return suspension
	case route.needs != "metadata" && !allows(t.Permissions, route.needs, access):
		q.header.Set("X-Accepted-GitHub-Permissions", route.needs+"="+access)
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	case !strings.HasPrefix(route.path, repoPath):
		return answer{}
	}
	switch located := q.locate(); {
	case q.repo != nil && !t.covers(q.repo):
		return notFound
	case q.repo != nil && q.repo.archived && q.Method != get:
		return refuse(http.StatusForbidden, "Repository was archived so is read-only.")
	default:
		return located
	}
}

func (s *Sim) admitApp(signed string) answer {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(signed, &claims, func(*jwt.Token) (any, error) { return &s.key.PublicKey, nil },
		jwt.WithValidMethods([]string{"RS256"}), jwt.WithIssuer(fmt.Sprint(AppID)), jwt.WithExpirationRequired(), jwt.WithIssuedAt())
	if err != nil || time.Until(claims.ExpiresAt.Time) > 10*time.Minute {
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	}
	return answer{}
}

func mintToken(q *request, t token) answer {
	s := q.sim
	if q.number("installation_id") != Installation {
		return notFound
	}
	if s.suspended {
		return suspension
	}
	for permission, access := range t.Permissions {
		if !allows(s.permissions, permission, access) {
			return invalid("The permissions requested are not granted to this installation.")
		}
	}
	t.expires = time.Now().Add(time.Hour)
	if t.Permissions == nil {
		t.Permissions = maps.Clone(s.permissions)
	}
	secret := fmt.Sprintf("ghs_%d_%s.%s-_", AppID, strings.Repeat(rand.Text(), 18), rand.Text())
	s.tokens[secret] = &t
	minted := object{"token": secret, "expires_at": t.expires.UTC().Format(time.RFC3339), "permissions": t.Permissions}
	if len(t.Repositories) > 0 {
		minted["repositories"] = each(where(s.repos, t.covers), (*Repo).json)
	}
	return created(minted)
}

func listInstallations(q *request) answer {
	s := q.sim
	if !s.installed() {
		return ok([]object{})
	}
	installed := thing(Installation, s.URL).urls(s.URL, "access_tokens repositories").
		set(nil, "single_file_name suspended_by suspended_at").set(longAgo, "created_at updated_at").
		with(object{
			"app_id": AppID, "app_slug": slug, "target_id": 1, "target_type": "Organization", "account": nil,
			"repository_selection": "all", "events": []string{}, "permissions": s.permissions,
		})
	if s.suspended {
		installed["suspended_at"] = longAgo
	}
	return ok(page(q, []object{installed}, same))
}

func listRepos(q *request) answer {
	return ok(object{"total_count": len(q.sim.repos), "repositories": page(q, q.sim.repos, (*Repo).json)})
}

func (q *request) text(name string) string {
	value, _ := url.PathUnescape(mux.Vars(q.Request)[name]) // the router has matched it
	return value
}

func getUser(q *request) answer { return ok(q.sim.profile(q.text("username"))) }

func (s *Sim) profile(login string) object {
	return s.user(login).set(nil, "bio blog company email hireable location name").
		set("public", "user_view_type").set(0, "followers following public_gists public_repos").set(longAgo, "created_at updated_at")
}

// getPermission says "read" of anyone, as for a public repository.
func getPermission(q *request) answer {
	login := q.text("username")
	if q.sim.users[login] == 0 {
		return notFound
	}
	role := cmp.Or(q.repo.roles[login], "read")
	if login == q.repo.owner() {
		role = "admin"
	}
	permission := cmp.Or(map[string]string{"maintain": "write", "triage": "read"}[role], role)
	return ok(object{"permission": permission, "role_name": role, "user": q.sim.user(login).set(role, "role_name")})
}

func listRules(q *request) answer {
	rules := []object{}
	if q.repo.mustSign {
		rules = append(rules, object{"type": "required_signatures", "ruleset_id": 1})
	}
	return ok(rules)
}
