// Package webhook turns a signed delivery into stored events.
//
// Nothing is parsed before its signature holds, and 202 is said only once the
// events are stored. A client without the secret can hold only a small buffer.
package webhook

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"proofmill/forge"
)

// Source is a forge that sends deliveries.
type Source interface {
	// Parse returns no events for a delivery that is of no use, and an error for a malformed one.
	Parse(header http.Header, payload []byte) ([]forge.Event, error)
}

// Handler answers a forge's deliveries.
type Handler struct {
	Source Source
	// Secret gives the secret as it now stands. With no secret, nothing is accepted.
	Secret func() string
	// Keep must store the events durably. It is called only when there are some.
	Keep func(deliveryID string, events []forge.Event) error
	Log  *slog.Logger

	unsigned tally
}

// rejection is an answer other than 2xx; the forge shows its text beside the delivery.
type rejection struct {
	status int
	text   string
}

func (r *rejection) Error() string { return r.text }

var (
	errSignature = &rejection{http.StatusUnauthorized, "X-Hub-Signature-256 is missing or wrong; give the forge the secret in webhook_secret_file"}
	errTooLarge  = &rejection{http.StatusRequestEntityTooLarge, "the delivery is larger than 25 MiB"}
	errNotStored = &rejection{http.StatusServiceUnavailable, "the delivery could not be stored; send it again later"}
)

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var events []forge.Event
	id := r.Header.Get("X-Github-Delivery")
	err := h.verified(w, r, func(body []byte) (err error) {
		events, err = h.parse(r.Header, body)
		if len(events) > 0 && id == "" {
			sum := sha256.Sum256(body)
			id = hex.EncodeToString(sum[:])
		}
		return err
	})
	if err == nil && len(events) > 0 {
		if cause := h.Keep(id, events); cause != nil {
			h.Log.Error("a delivery could not be stored", "delivery", id, "error", cause)
			err = errNotStored
		}
	}
	if errors.Is(err, errSignature) {
		h.logUnsigned(r)
	}
	switch rejected, ok := errors.AsType[*rejection](err); {
	case ok:
		http.Error(w, rejected.text, rejected.status)
	case err != nil:
		http.Error(w, "the delivery is malformed: "+err.Error(), http.StatusBadRequest)
	case len(events) == 0:
		w.WriteHeader(http.StatusNoContent)
	default:
		w.WriteHeader(http.StatusAccepted)
	}
}

func (h *Handler) parse(header http.Header, body []byte) ([]forge.Event, error) {
	// curl labels JSON as a form unless it is told otherwise.
	isForm := strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "application/x-www-form-urlencoded")
	if isForm && len(body) > 0 && body[0] != '{' {
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return nil, err
		}
		body = []byte(form.Get("payload"))
	}
	return h.Source.Parse(header, body)
}
