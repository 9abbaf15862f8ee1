package dashboard

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/gorilla/mux"

	"proofmill/internal/store"
	"proofmill/internal/web/live"
)

const (
	eventsPerPage = 200
	// streamLength ends a stream now and then, so that access is asked for again when it reconnects.
	streamLength = runAccessAge
)

type transcript struct {
	Bar    bar
	Events []store.Event
	// After is the last event shown.
	After int64
	// Later is set when later events are left out.
	Later bool
	// Earlier is set when earlier events are left out.
	Earlier bool
}

// span is the part of a step's trace that the request has not seen; ok is false on a route with no step.
func (v *visit) span() (span store.Span, ok bool) {
	step, err := strconv.Atoi(mux.Vars(v.Request)["step"])
	seen, _ := strconv.ParseInt(v.Header.Get("Last-Event-ID"), 10, 64)
	return store.Span{Run: v.run.ID, Step: step, After: max(seen, int64(v.number("after")))}, err == nil
}

func (d *Dashboard) stepPage(v *visit) error {
	span, _ := v.span()
	bars, err := d.bars(v)
	if err != nil {
		return err
	}
	if span.Step >= len(bars) {
		return errNoPage
	}
	// A running step opens at its latest events.
	read, fromEnd := d.Store.Traces.StepEvents, v.URL.Query().Has("end") || bars[span.Step].Live && !v.URL.Query().Has("after")
	if fromEnd {
		read = d.Store.Traces.LastStepEvents
	}
	t := transcript{Bar: bars[span.Step], After: span.After, Earlier: span.After > 0}
	if t.Events, err = read(v.Context(), span, eventsPerPage+1); err != nil {
		return err
	}
	if more := len(t.Events) > eventsPerPage; more && fromEnd {
		t.Events, t.Earlier = t.Events[1:], true
	} else if more {
		t.Events, t.Later = t.Events[:eventsPerPage], true
	}
	if len(t.Events) > 0 {
		t.After = t.Events[len(t.Events)-1].Seq
	}
	return v.page("step", t)
}

// stream sends server-sent events: "run" when the record changes, and on a step's route "trace" for each of its events.
// A "beat" every second lets the page tell a stalled connection from a quiet run.
func (d *Dashboard) stream(v *visit) error {
	hints, stop := d.Hub.Watch(v.run.ID)
	defer stop()
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	f := feed{store: d.Store, visit: v}
	f.span, f.traced = v.span()
	for end := time.After(streamLength); f.catchUp() == nil; {
		select {
		case <-hints:
		case <-time.After(live.PollInterval):
		case <-end:
			return nil
		case <-v.Context().Done():
			return nil
		}
		if _, err := d.Door.Viewer(v.Request); err != nil { // signed out meanwhile
			return nil
		}
	}
	return nil // the browser connects again, and goes on from its last event
}

// feed is how far one stream has come.
type feed struct {
	*visit
	store   *store.Store
	span    store.Span
	traced  bool
	updated int64
}

func (f *feed) catchUp() error {
	for more := f.traced; more; {
		events, err := f.store.Traces.StepEvents(f.Context(), f.span, eventsPerPage)
		if err != nil {
			return err
		}
		for _, event := range events {
			data, _ := json.Marshal(event) // plain data
			fmt.Fprintf(f.w, "event: trace\nid: %d\ndata: %s\n\n", event.Seq, data)
			f.span.After = event.Seq
		}
		more = len(events) == eventsPerPage
	}
	updated, err := f.store.Index.Updated(f.Context(), f.run.ID)
	if err != nil {
		return err
	}
	if updated != f.updated {
		f.updated = updated
		fmt.Fprintf(f.w, "event: run\ndata: {\"updated\":%d}\n\n", updated)
	}
	fmt.Fprint(f.w, "event: beat\ndata: {}\n\n")
	return http.NewResponseController(f.w).Flush()
}
