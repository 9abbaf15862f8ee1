package store

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"proofmill/internal/store/query"
)

// intakeTimeout leaves time to answer 503 before a forge gives up on the delivery.
const intakeTimeout = 8 * time.Second

// intake commits in groups: whoever arrives during one commit shares the next.
type intake struct {
	mu         sync.Mutex
	gathering  *group
	committing sync.Mutex
}

type group struct {
	tasks []Task
	done  chan struct{}
	err   error
}

// Receive puts events in the inbox, durably. An event whose key was seen before is dropped.
func (s *Store) Receive(tasks ...Task) error {
	s.intake.mu.Lock()
	own, leads := s.intake.gathering, s.intake.gathering == nil
	if leads {
		own = &group{done: make(chan struct{})}
		s.intake.gathering = own
	}
	own.tasks = append(own.tasks, tasks...)
	s.intake.mu.Unlock()
	if leads {
		s.commitGroup(own)
	}
	<-own.done
	return own.err
}

func (s *Store) commitGroup(own *group) {
	defer close(own.done)
	// Cancelling the request that leads the group must not fail the whole group.
	ctx, cancel := context.WithTimeout(context.Background(), intakeTimeout)
	defer cancel()
	s.intake.committing.Lock()
	defer s.intake.committing.Unlock()
	s.intake.mu.Lock()
	s.intake.gathering = nil
	s.intake.mu.Unlock()
	own.err = s.DB.Transact(ctx, func(tx *sql.Tx) error {
		insert, err := tx.PrepareContext(ctx, `INSERT INTO tasks (queue, key, topic, position, due_at, body)
			VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (queue, key) DO NOTHING`)
		if err != nil {
			return err
		}
		defer func() { _ = insert.Close() }()
		position := time.Now().UnixMicro()
		for i, task := range own.tasks {
			if _, err := insert.ExecContext(ctx, Inbox, query.AsText(task.Key), task.Topic, position+int64(i), query.Now(), task.Body); err != nil {
				return err
			}
		}
		return s.wake(ctx, tx, Inbox)
	})
}
