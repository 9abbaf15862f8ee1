package runner

import (
	"context"
	"encoding/json"
	"errors"

	"proofmill/forge"
	"proofmill/internal/store"
	"proofmill/internal/store/query"
	"proofmill/runner/decide"
)

const (
	// maxRefusals is how often in a row a write is tried when the forge refuses it. Outages do not count.
	maxRefusals = 5
	maxWaits    = 1000
)

// subject is the fields that the bodies of all tasks share.
type subject struct {
	Forge string     `json:"forge"`
	Repo  forge.Repo `json:"repo"`
	Run   string     `json:"run"`
}

// failed retries through an outage for days. A refused task holds up the tasks behind it, so
// it is soon left to reconciling.
func (s *service) failed(ctx context.Context, task store.Task, cause error) error {
	if s.work.Err() != nil {
		return s.store.Postpone(ctx, task, 0)
	}
	var about subject
	_ = json.Unmarshal(task.Body, &about) // one that cannot be read is about nothing
	log := s.log.With("queue", task.Queue, "key", task.Key, "error", s.tools.Redactor.String(cause.Error()))
	if about.Run != "" {
		log = log.With("run", about.Run)
	}
	task.Failures++
	wait, tries := decide.Backoff(task.Failures), maxRefusals
	unavailable, outage := errors.AsType[*forge.UnavailableError](cause)
	gone := !outage && errors.Is(cause, forge.ErrGone)
	switch {
	case outage:
		wait, tries = max(wait, unavailable.RetryAfter), maxWaits
	case errors.Is(cause, query.ErrDatabase):
		tries = maxWaits
	case gone:
		tries = 1
	case task.Queue != store.Outbox:
		tries = maxWaits / 10
	}
	switch {
	case task.Failures < tries:
		log.Warn("a task will be tried again", "in", wait)
		return s.store.Postpone(ctx, task, wait)
	case task.Queue == store.Reconcile || (gone && s.seesRepository(about)):
		log.Error("a task was given up")
		return s.store.Finish(ctx, task)
	}
	log.Error("a task was set aside; reconciling will take it up again")
	return s.store.SetAside(ctx, task)
}

// seesRepository tells a deleted resource from one whose whole repository is inaccessible.
func (s *service) seesRepository(about subject) bool {
	host, err := s.forge(about.Forge)
	if err == nil {
		_, err = host.Repository(s.work, about.Repo)
	}
	return err == nil
}
