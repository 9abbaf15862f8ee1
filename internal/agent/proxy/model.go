// Package proxy is an agent's way to its model provider.
//
// It runs outside the sandbox and trusts nothing that comes from it. The
// provider's key never travels back.
package proxy

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"proofmill/internal/text/redact"
)

// maxInFlight bounds how far calls made at once can overshoot a budget.
const maxInFlight = 2

// Meter decides whether a call may be made, and is told how the call ended. Calls to it may overlap.
type Meter interface {
	// Admit returns an error if no more may be spent.
	Admit(model string) error
	Spent(Usage)
	// Unpriced is told of a model that was charged at the dearest known rate.
	Unpriced(model string)
	Refused(reason string)
	// Failed is told of a *RefusedError, a *BusyError, or what Admit returned.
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
	trouble error
}

// NewModel returns a proxy with a fresh token.
func NewModel(provider Provider, meter Meter) *Model {
	return &Model{provider: provider, meter: meter, token: "pmrun_" + rand.Text(), slots: make(chan struct{}, maxInFlight)}
}

// Token stands in for the provider's key.
func (m *Model) Token() string { return m.token }

// Close waits until every call has been counted, and lets no more calls through. The calls' contexts must have ended.
func (m *Model) Close() {
	m.closing.Do(func() {
		for range maxInFlight {
			m.slots <- struct{}{}
		}
	})
}

// Trouble returns the *BusyError or *RefusedError that spoilt the latest answer, or nil.
func (m *Model) Trouble() error {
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
	if err := m.meter.Admit(call.model); err != nil {
		m.fail(w, err)
		return
	}
	var counts tally
	response, err := m.provider.send(r.Context(), call)
	rejected, isRejection := errors.AsType[*rejection](err)
	switch {
	case isRejection:
		m.note(rejected.cause)
		w.Header().Set("Content-Type", rejected.contentType)
		w.WriteHeader(rejected.status)
		_, _ = io.WriteString(w, rejected.body)
		return
	case err != nil && r.Context().Err() != nil: // the provider may bill for it all the same
	case err != nil:
		m.fail(w, err)
		return
	default:
		defer func() { _ = response.Body.Close() }()
		m.relay(w, response, call.model, &counts)
	}
	if endpoint != countEndpoint {
		m.charge(call, &counts)
	}
}

func (m *Model) charge(call upstreamCall, counts *tally) {
	usage, unpriced := counts.usage(call, m.provider)
	if unpriced != "" {
		m.meter.Unpriced(unpriced)
	}
	m.meter.Spent(usage)
}

// relay passes on an answer without its headers.
// Errors in writing mean that the agent has gone, which also ends the reading.
func (m *Model) relay(w http.ResponseWriter, response *http.Response, model string, counts *tally) {
	contentType := response.Header.Get("Content-Type")
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(response.StatusCode)
	m.note(nil)
	if !strings.HasPrefix(contentType, "text/event-stream") {
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxBody))
		counts.readBody(body)
		_, _ = w.Write(body)
		return
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, maxBody)
	for lines.Scan() {
		line := lines.Bytes()
		if data, isData := bytes.CutPrefix(line, []byte("data:")); isData {
			event := gjson.ParseBytes(data)
			counts.readEvent(event)
			if isFailure(event) {
				line = m.noteFailure(event, model) // before the agent can read it and exit
			}
		}
		_, _ = fmt.Fprintf(w, "%s\n", line)
		if len(line) == 0 {
			_ = http.NewResponseController(w).Flush()
		}
	}
	if lines.Err() != nil && response.Request.Context().Err() == nil && m.Trouble() == nil {
		m.note(&BusyError{Reason: "its answer broke off"})
	}
}

func isFailure(event gjson.Result) bool {
	return event.Get("type").Str == "error" || event.Get("error").IsObject() || event.Get("response.error").IsObject()
}

// noteFailure acts on an error that came after the stream had begun, and returns its line, redacted.
func (m *Model) noteFailure(event gjson.Result, model string) []byte {
	data := redact.New(m.provider.Credentials().Secrets...).String(event.Raw)
	trouble := readFailure(0, data).classify(model)
	m.note(trouble)
	if errors.Is(trouble, ErrNoCredit) {
		m.meter.Failed(trouble)
	}
	return []byte("data: " + data)
}

func (m *Model) note(trouble error) {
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
