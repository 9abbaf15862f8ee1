// Package dashboard shows runs to people, as pages and as JSON.
//
// Every route that shows a run passes through viewer or onRun, which ask what
// the viewer may see; a run that they may not see does not exist. No HTML from
// issues, agents or logs reaches a page, and a page loads nothing from another host.
package dashboard

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/gorilla/mux"

	"proofmill/forge"
	"proofmill/internal/evidence"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/web/live"
	"proofmill/internal/web/signin"
	"proofmill/internal/workflow/command"
)

// How long the forge's answer about someone's access is cached. A list asks about every
// repository, so it asks less often.
const (
	runAccessAge  = time.Minute
	listAccessAge = 5 * time.Minute
)

// Commander carries out a command of someone who has write access.
type Commander interface {
	Command(ctx context.Context, id string, asked command.Command, by forge.User) (string, error)
}

// Dashboard is what the pages are made from.
type Dashboard struct {
	Store  *store.Store
	Door   *signin.Door
	Hub    *live.Hub
	Runner Commander
	Key    evidence.PublicKey
	Log    *slog.Logger
	// Flags end each command line that a page tells the operator to run, quoted for a shell.
	Flags []string
}

// visit is one request.
type visit struct {
	*http.Request
	w      http.ResponseWriter
	viewer signin.Viewer
	// run is set on a run's routes.
	run run.Run
	// access is what the viewer may do in that run's repository.
	access forge.Access
	// worked and interrupted are set for a run that is running.
	worked      run.Period
	interrupted bool
	flags       []string
}

type handler func(*visit) error

// Handler serves every page, and the API.
func (d *Dashboard) Handler() http.Handler { return Guard(d.routes()) }

func (d *Dashboard) routes() *mux.Router {
	routes := mux.NewRouter()
	get := func(path string, h handler) { routes.Handle(path, d.serve(h)).Methods(http.MethodGet, http.MethodHead) }
	post := func(path string, h handler) { routes.Handle(path, d.serve(h)).Methods(http.MethodPost) }
	read := func(h handler) handler { return d.onRun(forge.ReadAccess, h) }
	write := func(h handler) handler { return d.onRun(forge.WriteAccess, h) }

	routes.PathPrefix("/static/").Handler(Static())
	get("/signin", d.signIn)
	get("/signin/{forge}", d.following(d.Door.Begin))
	get("/signin/{forge}/callback", d.following(d.Door.Finish))
	post("/signout", d.signOut)
	// GitHub sends people here after every later installation of the App.
	get("/setup", func(*visit) error { return errSetUp })

	get("/", d.viewer(d.listPage))
	get("/trends", d.viewer(d.trendsPage))
	get("/runs/{run}", read(d.runPage))
	get("/runs/{run}/plan", read(planPage))
	get("/runs/{run}/diff", read(d.diffPage))
	get("/runs/{run}/evidence", read(d.evidencePage))
	get("/runs/{run}/steps/{step:[0-9]{1,6}}", write(d.stepPage))
	get("/runs/{run}/attempts/{step:[0-9]{1,6}}", read(d.attemptPage))
	get("/runs/{run}/stream", read(d.stream))
	get("/runs/{run}/steps/{step:[0-9]{1,6}}/stream", write(d.stream))

	get(apiRoot+"/runs", d.viewer(d.listJSON))
	get(apiRoot+"/trends", d.viewer(d.trendsJSON))
	get(apiRoot+"/runs/{run}", read(runJSON))
	get(apiRoot+"/runs/{run}/events", write(d.eventsJSON))
	get(apiRoot+"/runs/{run}/attempts/{step:[0-9]{1,6}}", read(d.attemptJSON))
	for _, root := range []string{"", apiRoot} {
		get(root+"/public-key.pem", d.viewer(d.publicKey))
		get(root+"/runs/{run}/patch", read(d.patch))
		get(root+"/runs/{run}/evidence.json", read(d.signedEvidence))
		get(root+"/runs/{run}/blobs/{digest:[0-9a-f]{64}}", read(d.blob))
		post(root+"/runs/{run}/{command:abort|retry}", write(d.act))
	}
	routes.NotFoundHandler = d.serve(func(*visit) error { return errNoPage })
	return routes
}

// Policy is the content security policy, up to the addresses that forms may post to.
const Policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; frame-ancestors 'none'; form-action 'self'"

// Guard refuses cross-site actions, and sets the headers that every page needs.
func Guard(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", Policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, 64<<10)
		next.ServeHTTP(w, r)
	})
}

func (d *Dashboard) serve(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Request: r, w: w, flags: d.Flags}
		if err := h(v); err != nil && r.Context().Err() == nil {
			d.explain(v, err)
		}
	}
}

func (d *Dashboard) viewer(h handler) handler {
	return func(v *visit) (err error) {
		if v.viewer, err = d.Door.Viewer(v.Request); err != nil {
			return err
		}
		return h(v)
	}
}

func (d *Dashboard) onRun(needs forge.Access, h handler) handler {
	return d.viewer(func(v *visit) (err error) {
		v.run, err = d.Store.Run(v.Context(), mux.Vars(v.Request)["run"])
		if errors.Is(err, store.ErrNotFound) {
			return errNoRun
		} else if err != nil {
			return err
		}
		maxAge := runAccessAge
		if v.Method == http.MethodPost {
			maxAge = 0
		}
		switch v.access, err = d.Door.Access(v.Context(), v.viewer, signin.Where{Forge: v.run.Forge, Repo: v.run.Repo}, maxAge); {
		case err != nil:
			return err
		case v.access == forge.NoAccess:
			return errNoRun
		case v.access < needs:
			return errNeedsWrite
		}
		if v.run.State == run.Running {
			if v.worked, v.interrupted, err = d.Store.CurrentWork(v.Context(), v.run); err != nil {
				return err
			}
		}
		return h(v)
	})
}
