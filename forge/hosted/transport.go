// Package hosted is what the adapters of hosted forges have in common: HTTP,
// the shape of deliveries, and finding changes by asking.
//
// Every failed call leaves here as a *forge.UnavailableError or a *Refusal, so
// no adapter depends on how its client library sorts errors.
package hosted

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/text/usertext"
)

const (
	callTimeout  = time.Minute
	maxAnswer    = 64 << 20
	maxRedirects = 5
)

// RoundTripper makes a function an http.RoundTripper.
type RoundTripper func(*http.Request) (*http.Response, error)

// RoundTrip calls f.
func (f RoundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// Refusal is a forge's answer that asking again would not change. Its own 404 or 410 is forge.ErrGone.
type Refusal struct {
	Status  int
	Message string
	// doubtful is set on a "not found" that is not in the forge's own format, and so may come from a proxy.
	doubtful bool
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("the forge answered %d: %s", r.Status, r.Message)
}

// Is lets errors.Is find forge.ErrGone.
func (r *Refusal) Is(target error) bool {
	return target == forge.ErrGone && r.missing() && !r.doubtful
}

func (r *Refusal) missing() bool {
	return r.Status == http.StatusNotFound || r.Status == http.StatusGone
}

// Refused reports whether err is a Refusal with one of these statuses.
func Refused(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	for _, status := range statuses {
		if ok && refusal.Status == status {
			return true
		}
	}
	return false
}

// Optional ignores the error of a route that older servers lack, or that the bot may not use.
func Optional(err error) error {
	if Refused(err, http.StatusNotFound, http.StatusForbidden, http.StatusGone) {
		return nil
	}
	return err
}

// Client follows only the redirects that keep host and method: the transport
// adds the token to every hop, and a write that became a GET would seem to succeed.
func Client(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		first := via[0]
		if req.URL.Host != first.URL.Host || req.URL.Scheme != first.URL.Scheme || len(via) > maxRedirects {
			return errors.New("the forge redirects to another address; put the final one in the config")
		}
		switch {
		case req.Method == first.Method:
			return nil
		case req.Response.StatusCode == http.StatusMovedPermanently:
			return fmt.Errorf("it was moved: %w", forge.ErrGone)
		}
		return &forge.UnavailableError{Cause: fmt.Errorf("it is redirected to %s for now", req.URL.Path)}
	}}
}

var network = func() http.RoundTripper {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 16
	return transport
}()

// exchange reads the whole answer, so that a truncated answer counts as an outage.
func exchange(req *http.Request) (answer, error) {
	ctx, cancel := context.WithTimeout(req.Context(), callTimeout)
	defer cancel()
	resp, err := network.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return answer{}, &forge.UnavailableError{Cause: err}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	if err != nil {
		return answer{}, &forge.UnavailableError{Cause: err}
	}
	// go-github takes these values for strings and fails on a list. Only a key can match: text has its quotes escaped.
	body = bytes.ReplaceAll(body, []byte(`"custom_properties":`), []byte(`"-":`))
	return answer{resp.StatusCode, resp.Header, body}, nil
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func (a answer) response(req *http.Request) *http.Response {
	header := a.header.Clone()
	// Seeing these headers, go-github would refuse calls by itself, in errors of its own.
	header.Del("X-Ratelimit-Reset")
	header.Del("X-Ratelimit-Remaining")
	return &http.Response{
		StatusCode: a.status, Status: http.StatusText(a.status), Header: header, Request: req,
		Body: io.NopCloser(bytes.NewReader(a.body)), ContentLength: int64(len(a.body)),
	}
}

func (a answer) refusal() *Refusal {
	var said struct {
		Message string
		Errors  json.RawMessage
	}
	_ = json.Unmarshal(a.body, &said) // a proxy's page is not JSON
	message := cmp.Or(said.Message, http.StatusText(a.status))
	if len(said.Errors) > len("null") {
		message += " " + string(said.Errors)
	}
	if needed := a.header.Get("X-Accepted-Github-Permissions"); needed != "" && a.status == http.StatusForbidden {
		message += "; grant the App " + needed + ", and have the installation's owner accept it"
	}
	return &Refusal{Status: a.status, Message: usertext.Clip(strings.TrimSpace(message), 1000)}
}
