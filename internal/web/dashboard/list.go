package dashboard

import (
	"net/http"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"proofmill/forge"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/store/listing"
	"proofmill/internal/web/signin"
)

const runsPerPage = 50

// scope is the repositories that a viewer may read, and the repository that the viewer chose.
type scope struct {
	Places []listing.Place `json:"-"`
	Chosen string          `json:"-"`
}

func (d *Dashboard) scope(v *visit) (scope, error) {
	places, err := d.Store.Index.Places(v.Context())
	if err != nil {
		return scope{}, err
	}
	asking, ctx := errgroup.WithContext(v.Context())
	asking.SetLimit(8)
	for i, place := range places {
		asking.Go(func() error {
			access, err := d.Door.Access(ctx, v.viewer, signin.Where{Forge: place.Forge, Repo: place.Repo}, listAccessAge)
			if access == forge.NoAccess {
				places[i] = listing.Place{}
			}
			return err
		})
	}
	if err := asking.Wait(); err != nil {
		return scope{}, err
	}
	return scope{slices.DeleteFunc(places, func(p listing.Place) bool { return p.Key == "" }), v.FormValue("repository")}, nil
}

func (s scope) keys() (keys []string) {
	for _, place := range s.Places {
		if s.Chosen == "" || s.Chosen == place.Repo.Name {
			keys = append(keys, place.Key)
		}
	}
	return keys
}

type runList struct {
	scope
	Runs []listing.Listed `json:"runs"`
	// Next is the address of the next page.
	Next string `json:"next,omitempty"`
	// Previous is the address of the previous page.
	Previous string      `json:"-"`
	State    string      `json:"-"`
	Search   string      `json:"-"`
	Verdict  judge.Grade `json:"-"`
}

func (d *Dashboard) list(v *visit) (l runList, err error) {
	l = runList{State: v.FormValue("state"), Search: v.FormValue("q"), Verdict: judge.Grade(v.FormValue("verdict"))}
	if l.Verdict != "" && !slices.Contains(l.Verdicts(), l.Verdict) {
		return l, &problem{http.StatusBadRequest, "There is no such verdict", "Use clean, review or refused."}
	}
	if l.State != "" && !slices.Contains(l.States(), l.State) {
		return l, &problem{http.StatusBadRequest, "There is no such state", "Use running, waiting, accepted, refused, failed, aborted, merged or closed."}
	}
	if l.scope, err = d.scope(v); err != nil {
		return l, err
	}
	page := max(v.number("page"), 1)
	filter := listing.Filter{Repos: l.keys(), State: l.State, Verdict: l.Verdict, Search: l.Search}
	runs, err := d.Store.Index.List(v.Context(), filter, (page-1)*runsPerPage, runsPerPage+1)
	l.Runs = append([]listing.Listed{}, runs[:min(len(runs), runsPerPage)]...)
	if len(runs) > runsPerPage {
		l.Next = v.with("page", strconv.Itoa(page+1))
	}
	if page > 1 {
		l.Previous = v.with("page", strconv.Itoa(page-1))
	}
	return l, err
}

// with is the request's address with one parameter changed.
func (v *visit) with(name, value string) string {
	query := v.URL.Query()
	query.Set(name, value)
	return v.URL.Path + "?" + query.Encode()
}

func (runList) States() []string {
	states := []run.State{run.Running, run.Waiting, run.Accepted, run.Refused, run.Failed, run.Aborted}
	return append(each(states, func(s run.State) string { return string(s) }), listing.Merged, listing.Closed)
}

func (runList) Verdicts() []judge.Grade {
	return []judge.Grade{judge.Clean, judge.Review, judge.Refused}
}

func (l runList) Waiting() []listing.Listed {
	return slices.DeleteFunc(slices.Clone(l.Runs), func(r listing.Listed) bool { return !r.WaitsForPerson() })
}

func (l runList) Others() []listing.Listed { return l.Runs[len(l.Waiting()):] }

func (d *Dashboard) listPage(v *visit) error {
	l, err := d.list(v)
	if err != nil {
		return err
	}
	return v.page("runs", l)
}
