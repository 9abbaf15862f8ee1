package runner

import (
	"errors"
	"time"

	"proofmill/internal/environment/image"
	"proofmill/internal/store"
	"proofmill/runner/decide"
)

const (
	sweepInterval = time.Second
	pruneInterval = time.Hour
	// recovery is the time that workers get to renew their leases, once the database is back, before any is taken from them.
	recovery = 3 * time.Second
)

// sweep fires timers, and finds the work of dead workers.
func (s *service) sweep(queues map[store.Queue]int) {
	for failing := false; !closed(s.stopping); _ = sleep(s.work, sweepInterval) {
		var err error
		for queue := range queues {
			if err == nil {
				err = s.store.Nudge(s.work, queue, s.limits())
			}
		}
		switch {
		case err != nil:
			s.lastFailure.Store(new(time.Now()))
			if !failing && !closed(s.stopping) {
				s.log.Warn("the database failed; work waits for it", "error", err)
			}
		case failing:
			s.log.Info("the database is back")
			err = s.store.Hasten(s.work, "") // deliveries were refused meanwhile
		}
		failing = err != nil
	}
}

func (s *service) recovering() bool {
	failed := s.lastFailure.Load()
	return failed != nil && time.Since(*failed) < recovery
}

// upkeep is timed by the lease, after which all that a dead process started has ended too.
func (s *service) upkeep() {
	var pruned time.Time
	for sleep(s.work, s.config.Lease) == nil && !closed(s.stopping) {
		err := errors.Join(s.tools.Sandbox.Sweep(), s.tools.Folders.Sweep(), s.announceQueued())
		if time.Since(pruned) > pruneInterval {
			pruned, err = time.Now(), errors.Join(err, s.prune())
		}
		if err != nil && !closed(s.stopping) && !s.recovering() {
			s.log.Warn("upkeep was not finished", "error", err)
		}
	}
}

func (s *service) prune() error {
	removed, err := s.store.Prune(s.work, store.Retention(s.config.Retention))
	if removed > 0 {
		s.log.Info("pruned", "rows", removed)
	}
	unused := s.config.Retention.Caches
	return errors.Join(err, s.tools.Folders.Prune(s.work, unused), image.Prune(s.tools.Sandbox.ImagePolicy().Dir, unused))
}

// overlooked is how long a run waits for a worker before it says so, where no limit foretold the wait.
const overlooked = 10 * time.Second

// announceQueued holds each run's lease for the moment, so that none says "queued" while a worker has it.
func (s *service) announceQueued() error {
	ids, err := s.store.Overlooked(s.work, overlooked)
	for _, id := range ids {
		lease, err := s.store.LeaseRun(s.work, id, s.config.Lease)
		if err == nil {
			_, err = s.applier().Apply(s.work, store.Change{Run: id, Lease: &lease}, decide.Enqueued{})
			err = errors.Join(err, s.store.Renew(s.work, lease, 0))
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrLeaseLost) {
			return err
		}
	}
	return err
}
