// Package proxy is an agent's way to its model provider.
//
// It runs outside the sandbox and trusts nothing that comes from it. The
// provider's key never travels back.
package proxy

import (
	"bufio"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// maxInFlight bounds how far calls made at once can overshoot a budget.
const maxInFlight = 2

// Meter decides whether a call may be made, and hears what became of it. Calls to it may overlap.
type Meter interface {
	// Admit returns why no more may be spent, if so.
	Admit() error
	Spent(Usage)
	Refused(reason string)
	// Failed is told of ErrUnauthorized, a *BusyError, or what Admit returned.
	Failed(error)
}

// Model lets the holder of one token call a provider's model endpoints, below /v1.
type Model struct {
	provider Provider
	meter    Meter
	token    string
	slots    chan struct{}
	closing  sync.Once

	mu      sync.Mutex
	trouble *BusyError
}

// NewModel returns a proxy with a fresh token.
func NewModel(provider Provider, meter Meter) *Model {
	return &Model{provider: provider, meter: meter, token: "pmrun_" + rand.Text(), slots: make(chan struct{}, maxInFlight)}
}

// Token stands in for the provider's key.
func (m *Model) Token() string { return m.token }

// Close waits until every call has been counted, and lets no more through.
// The calls' contexts must have ended.
func (m *Model) Close() {
	m.closing.Do(func() {
		for range maxInFlight {
			m.slots <- struct{}{}
		}
	})
}

// Trouble returns the overload or outage that cut the latest answer short, or nil.
func (m *Model) Trouble() *BusyError {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.trouble
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case m.slots <- struct{}{}:
		defer func() { <-m.slots }()
	case <-r.Context().Done():
		return
	}
	endpoint, versioned := strings.CutPrefix(r.URL.Path, "/v1")
	switch {
	case !m.isToken(r.Header.Get("X-Api-Key")) && !m.isToken(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
		m.refuse(w, http.StatusUnauthorized, "a model call without this run's token")
	case r.Method != http.MethodPost || !versioned || !m.provider.serves(endpoint):
		m.refuse(w, http.StatusNotFound, fmt.Sprintf("%.10s %.100s is not a model endpoint", r.Method, r.URL.Path))
	default:
		m.forward(w, r, endpoint)
	}
}

func (m *Model) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(m.token)) == 1
}

func (m *Model) forward(w http.ResponseWriter, r *http.Request, endpoint string) {
	call, err := screen(r, endpoint)
	if err != nil {
		m.refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	if err := m.meter.Admit(); err != nil {
		m.fail(w, err)
		return
	}
	var counts tally
	response, err := m.provider.send(r.Context(), call)
	switch {
	case err != nil && r.Context().Err() != nil: // the provider may bill for it all the same
	case err != nil:
		m.fail(w, err)
		return
	default:
		defer func() { _ = response.Body.Close() }()
		if !m.relay(w, response, &counts) {
			return
		}
	}
	if endpoint != countEndpoint {
		m.meter.Spent(counts.usage(call, m.provider.Prices))
	}
}

// relay passes on an answer without its headers, and reports whether it is one that costs.
// Errors in writing mean that the agent has gone, which also ends the reading.
func (m *Model) relay(w http.ResponseWriter, response *http.Response, counts *tally) bool {
	contentType := response.Header.Get("Content-Type")
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(response.StatusCode)
	if response.StatusCode >= http.StatusMultipleChoices {
		_, _ = io.WriteString(w, m.provider.errorBody(response))
		return false
	}
	if !strings.HasPrefix(contentType, "text/event-stream") {
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxBody))
		counts.readBody(body)
		_, _ = w.Write(body)
		m.note(nil)
		return true
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, maxBody)
	for lines.Scan() {
		counts.readEvent(lines.Bytes())
		m.note(counts.trouble) // before the agent can read it and exit
		_, _ = fmt.Fprintf(w, "%s\n", lines.Bytes())
		if len(lines.Bytes()) == 0 {
			_ = http.NewResponseController(w).Flush()
		}
	}
	if lines.Err() != nil && response.Request.Context().Err() == nil {
		m.note(&BusyError{Reason: "its answer broke off"})
	}
	return true
}

func (m *Model) note(trouble *BusyError) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trouble = trouble
}

func (m *Model) refuse(w http.ResponseWriter, status int, reason string) {
	m.meter.Refused(reason)
	writeError(w, status, "refused by proofmill: "+reason)
}

// fail answers 400, the one status after which every agent gives up.
func (m *Model) fail(w http.ResponseWriter, err error) {
	m.meter.Failed(err)
	writeError(w, http.StatusBadRequest, "stopped by proofmill")
}

func writeError(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{ // the agent may have gone
		"type": "error", "error": map[string]string{"type": "invalid_request_error", "message": message},
	})
}
