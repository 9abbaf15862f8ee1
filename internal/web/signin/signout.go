package signin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"sync"
	"time"
)

// Endings records the sessions that were signed out of, since a copy of a cookie outlives the browser's.
type Endings interface {
	EndSession(ctx context.Context, id string, lapses time.Time) error
	SessionEnded(ctx context.Context, id string) (bool, error)
}

// id goes by the sealed part, which is signed, and differs in every session because its nonce does.
func (c claims) id() string {
	sum := sha256.Sum256(c.Sealed)
	return hex.EncodeToString(sum[:])
}

// SignOut ends the request's session, if it has one. On an error the browser keeps it, and can try again.
func (d *Door) SignOut(w http.ResponseWriter, r *http.Request) error {
	if session, _, err := d.read(r, d.cookie); err == nil {
		if err := d.options.Endings.EndSession(r.Context(), session.id(), session.ExpiresAt.Time); err != nil {
			return err
		}
	}
	drop(w, d.cookie)
	return nil
}

func (d *Door) checkNotEnded(ctx context.Context, session claims) error {
	ended, err := d.options.Endings.SessionEnded(ctx, session.id())
	if ended {
		return ErrSignedOut
	}
	return err
}

// ownEndings serves a door whose sessions end with its process.
type ownEndings struct{ ended sync.Map }

func (e *ownEndings) EndSession(_ context.Context, id string, _ time.Time) error {
	e.ended.Store(id, true)
	return nil
}

func (e *ownEndings) SessionEnded(_ context.Context, id string) (bool, error) {
	_, ended := e.ended.Load(id)
	return ended, nil
}
