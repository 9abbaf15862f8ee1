package webhook

import (
	"net/http"
	"sync"
	"time"
)

// logInterval keeps anyone who can reach the route from filling the log.
const logInterval = time.Minute

// tally counts what happens between lines of the log.
type tally struct {
	mu     sync.Mutex
	count  int
	logged time.Time
}

// add returns the count since the last log line, or 0 if it is too soon for another line.
func (t *tally) add() (count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.count++
	if time.Since(t.logged) < logInterval {
		return 0
	}
	count, t.count, t.logged = t.count, 0, time.Now()
	return count
}

// logUnsigned repeats nothing that the sender wrote.
func (h *Handler) logUnsigned(r *http.Request) {
	if count := h.unsigned.add(); count > 0 {
		h.Log.Warn("a delivery's signature is missing or wrong; give the forge the secret in webhook_secret_file",
			"from", r.RemoteAddr, "since_last_line", count)
	}
}
