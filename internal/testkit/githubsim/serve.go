package githubsim

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/mux"
)

const hourlyQuota = 5000

// request is an API call that was let in. Handlers run with the Sim locked.
type request struct {
	*http.Request
	sim    *Sim
	header http.Header
	body   []byte
	repo   *Repo
	issue  *issue
}

type answer struct {
	status int
	body   any
}

func ok(body any) answer      { return answer{http.StatusOK, body} }
func created(body any) answer { return answer{http.StatusCreated, body} }

func refuse(status int, message string) answer {
	return answer{status, object{"message": message, "documentation_url": "https://docs.github.com/rest"}}
}

func invalid(message string) answer { return refuse(http.StatusUnprocessableEntity, message) }

var notFound = refuse(http.StatusNotFound, "Not Found")

func (s *Sim) router() http.Handler {
	router := mux.NewRouter().UseEncodedPath().SkipClean(true)
	s.routeSite(router)
	for _, route := range routes {
		pattern := strings.NewReplacer("{ref}", "{ref:.+}", "{path}", "{path:.+}", "_id}", "_id:[0-9]+}", "_number}", "_number:[0-9]+}").Replace(route.path)
		if strings.Contains(route.path, "/commits/") {
			pattern = route.path
		}
		router.Handle(apiRoot+pattern, s.api(route)).Methods(route.method)
		// Where a renamed repository's old addresses lead.
		if rest, under := strings.CutPrefix(pattern, repoPath); under {
			router.Handle(apiRoot+"/repositories/{repository_id}"+rest, s.api(route)).Methods(route.method)
		}
	}
	router.HandleFunc("/logs/{job_id}", s.serveLog)
	router.HandleFunc("/{owner}/{repo}.git/{service:.+}", s.serveGit)
	router.NotFoundHandler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.violated(fmt.Errorf("%s %s: the simulator has no such route", r.Method, r.URL))
		http.NotFound(w, r)
	})
	return router
}

func (s *Sim) violated(err error) {
	if err != nil {
		defer s.lock()()
		s.violations = append(s.violations, err)
	}
}

func (s *Sim) api(route route) http.HandlerFunc {
	call := Call{Method: route.method, Route: route.path, Write: route.method != http.MethodGet && route.needs != asApp && route.needs != byHandler}
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || s.disturbed(w, call) {
			return
		}
		q := &request{Request: r, sim: s, header: w.Header(), body: body}
		status, encoded := q.answer(route)
		s.violated(s.described.Check(route.exchange(q, status, encoded)))
		if applied := (Call{call.Method, call.Route, true, true}); call.Write && status < http.StatusMultipleChoices && s.disturbed(w, applied) {
			return
		}
		w.WriteHeader(status)
		_, _ = w.Write(encoded)
	}
}

func (q *request) answer(route route) (status int, body []byte) {
	s := q.sim
	defer s.lock()()
	result := q.admit(route)
	if result.status == 0 {
		result = route.handle(q)
	}
	if result.body != nil {
		body, _ = json.Marshal(result.body)
		q.header.Set("Content-Type", "application/json; charset=utf-8")
	}
	q.header.Set("Date", s.now().Format(http.TimeFormat))
	etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(body))
	if q.Method == http.MethodGet && result.status == http.StatusOK {
		q.header.Set("ETag", etag)
	}
	switch {
	case route.needs == byHandler:
		return result.status, body
	case route.needs == asApp:
		s.calls.AsApp++
		return result.status, body
	case q.Method != http.MethodGet:
		s.calls.Writes = append(s.calls.Writes, route.method+" "+route.path)
	case result.status == http.StatusOK && q.Header.Get("If-None-Match") == etag:
		s.calls.NotModified++
		result.status, body = http.StatusNotModified, nil
	default:
		s.calls.Reads++
	}
	// The quota counts down but never runs out; PrimaryLimit stands for that.
	q.header.Set("X-RateLimit-Remaining", fmt.Sprint(hourlyQuota-(s.calls.Reads+len(s.calls.Writes))%hourlyQuota))
	q.header.Set("X-RateLimit-Reset", fmt.Sprint(s.now().Add(time.Hour).Unix()))
	return result.status, body
}

func (q *request) number(name string) int64 {
	number, _ := strconv.ParseInt(mux.Vars(q.Request)[name], 10, 64)
	return number
}

// locate finds the repository and issue of the path, or answers for them.
func (q *request) locate() answer {
	vars := mux.Vars(q.Request)
	name := vars["owner"] + "/" + vars["repo"]
	q.repo = q.sim.find(func(r *Repo) bool { return r.name == name || r.ID == q.number("repository_id") })
	if q.repo == nil {
		renamed := q.sim.find(func(r *Repo) bool { return slices.Contains(r.formerNames, name) })
		if renamed == nil {
			return notFound
		}
		address := q.sim.URL + strings.Replace(q.URL.RequestURI(), "/repos/"+name, fmt.Sprint("/repositories/", renamed.ID), 1)
		if q.Method != http.MethodGet {
			return q.redirect(http.StatusTemporaryRedirect, address)
		}
		return q.redirect(http.StatusMovedPermanently, address)
	}
	if vars["issue_number"]+vars["pull_number"] == "" {
		return answer{}
	}
	number := int(q.number("issue_number") + q.number("pull_number"))
	if number < 1 || number > len(q.repo.issues) {
		return notFound
	}
	switch q.issue = q.repo.issue(number); {
	case q.issue.movedTo != "":
		_, rest, _ := strings.Cut(q.URL.Path, fmt.Sprint("/issues/", number))
		return q.redirect(http.StatusMovedPermanently, q.issue.movedTo+rest)
	case q.issue.deleted:
		return refuse(http.StatusGone, "This issue was deleted")
	case vars["pull_number"] != "" && q.issue.pull == nil:
		return notFound
	}
	return answer{}
}

func (q *request) redirect(status int, address string) answer {
	q.header.Set("Location", address)
	return refuse(status, "Moved")
}

// page cuts a list as the query asks, and links to the next page.
func page[T any](q *request, items []T, shape func(T) object) []object {
	query := q.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	number, _ := strconv.Atoi(query.Get("page"))
	size, number = min(cmp.Or(max(size, 0), 30), 100), max(number, 1)
	if number*size < len(items) {
		query.Set("page", strconv.Itoa(number+1))
		q.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, q.sim.URL, q.URL.EscapedPath(), query.Encode()))
	}
	return each(items[min((number-1)*size, len(items)):min(number*size, len(items))], shape)
}

func same(o object) object { return o }

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// taking decodes a request's body for its handler.
func taking[T any](handle func(*request, T) answer) func(*request) answer {
	return func(q *request) answer {
		var body T
		if err := json.Unmarshal(q.body, &body); err != nil && len(q.body) > 0 {
			return refuse(http.StatusBadRequest, "Problems parsing JSON")
		}
		return handle(q, body)
	}
}
