package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"proofmill/internal/text/usertext"
)

// The causes of a RefusedError.
var (
	ErrUnauthorized = errors.New("the model's provider refused the key")
	ErrNoCredit     = errors.New("the account at the model's provider is out of credit, or at its spending limit")
	ErrWorkspace    = errors.New("the key needs the id of a workspace that it belongs to")
	ErrNoModel      = errors.New("the provider does not offer the model")
)

// RefusedError is a permanent failure, which no retry will fix.
type RefusedError struct {
	Cause error
	// Model is the model that was asked for.
	Model string
	// Said is the provider's own explanation, redacted.
	Said string
}

func (e *RefusedError) Error() string {
	if errors.Is(e.Cause, ErrNoModel) {
		return fmt.Sprintf("%v %.100q, which is retired or misspelt", e.Cause, e.Model)
	}
	return e.Cause.Error()
}

func (e *RefusedError) Unwrap() error { return e.Cause }

// BusyError is a rate limit, overload or outage that outlasted a few short retries.
type BusyError struct {
	// RetryAfter is the wait that the provider asked for, or 0.
	RetryAfter time.Duration
	Reason     string
}

func (e *BusyError) Error() string { return "the model provider is busy: " + e.Reason }

// Both providers send some of these codes with the status of a rate limit.
var creditCodes = []string{
	"billing_error", "enforced_spend_limit_reached",
	"insufficient_quota", "credit_balance_exhausted", "billing_hard_limit_reached", "billing_not_active",
	"organization_usage_limit_exceeded", "organization_spend_limit_exceeded", "project_spend_limit_exceeded", "api_key_spend_limit_exceeded",
}

// Anthropic marks a lack of credit only in the message of a bad request.
var creditPhrases = []string{"credit balance is too low", "api usage limits"}

var transientCodes = []string{"overloaded_error", "rate_limit_error", "api_error", "server_error", "rate_limit_exceeded", "server_is_overloaded"}

// failure is a provider's error, from a response or from inside a stream.
type failure struct {
	// status is 0 inside a stream.
	status  int
	codes   []string
	message string
}

func readFailure(status int, body string) failure {
	f := failure{status: status}
	if !gjson.Valid(body) {
		if !strings.ContainsAny(body, "<{") { // a page, or JSON that was cut, explains nothing
			f.message = oneLine(body)
		}
		return f
	}
	root := gjson.Parse(body)
	for _, object := range []gjson.Result{root.Get("error"), root.Get("response.error"), root} {
		f.codes = append(f.codes, object.Get("type").Str, object.Get("code").Str, object.Get("details.error_code").Str)
		f.message = cmp.Or(f.message, oneLine(object.Get("message").Str), oneLine(object.Str))
	}
	return f
}

func oneLine(text string) string { return usertext.Clip(strings.Join(strings.Fields(text), " "), 300) }

func (f failure) hasCode(codes ...string) bool {
	return slices.ContainsFunc(f.codes, func(code string) bool { return slices.Contains(codes, code) })
}

func (f failure) says(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(f.message), phrase) })
}

// classify returns a *RefusedError, a *BusyError, or nil if the request itself is wrong.
func (f failure) classify(model string) error {
	refused := func(cause error) error { return &RefusedError{Cause: cause, Model: model, Said: f.message} }
	switch {
	case f.status == http.StatusUnauthorized:
		return &RefusedError{Cause: ErrUnauthorized} // the provider's words quote part of the key
	case f.status == http.StatusPaymentRequired, f.hasCode(creditCodes...), f.says(creditPhrases...):
		return refused(ErrNoCredit)
	case f.says("anthropic-workspace-id"), f.status == http.StatusNotFound && f.says("workspace"):
		return refused(ErrWorkspace)
	case f.hasCode("model_not_found"), f.status == http.StatusNotFound && f.says("model"):
		return refused(ErrNoModel)
	case f.status == http.StatusTooManyRequests, f.status >= http.StatusInternalServerError, f.status == 0 && f.hasCode(transientCodes...):
		return &BusyError{Reason: f.String()}
	}
	return nil
}

func (f failure) String() string {
	if f.status == 0 {
		return cmp.Or(f.message, "its answer ended in an error")
	}
	return strings.TrimSpace(fmt.Sprintf("%d %s", f.status, cmp.Or(f.message, http.StatusText(f.status))))
}
