package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"proofmill/internal/text/redact"
)

const (
	tries      = 4
	firstPause = 500 * time.Millisecond
	// longestPause is the longest wait that is worth holding a worker for.
	longestPause = 20 * time.Second
	maxErrorBody = 16 << 10
)

// ErrUnauthorized means that the provider does not accept the key.
var ErrUnauthorized = errors.New("the model provider does not accept the key")

// BusyError is a rate limit, overload or outage that outlasted a few short retries.
type BusyError struct {
	// RetryAfter is the wait that the provider asked for, or 0.
	RetryAfter time.Duration
	Reason     string
}

func (e *BusyError) Error() string { return "the model provider is busy: " + e.Reason }

// Provider is a model API with its key.
type Provider struct {
	// Anthropic selects the Messages API; otherwise it is OpenAI's.
	Anthropic bool
	// URL is what the provider's endpoints are below, version included.
	URL *url.URL
	Key string
	// Prices are estimated from the model's name when nil.
	Prices *Prices
}

// A redirect would take the key to another host.
var modelClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// upstreamCall is a request that has been screened.
type upstreamCall struct {
	endpoint, query string
	header          http.Header
	body            []byte
	model           string
}

func (p Provider) serves(endpoint string) bool {
	if p.Anthropic {
		return endpoint == "/messages" || endpoint == countEndpoint
	}
	return slices.Contains([]string{"/responses", "/responses/compact", chatEndpoint}, endpoint)
}

// Ask makes one call with a JSON body and reports whether it was answered.
func (p Provider) Ask(ctx context.Context, endpoint string, body []byte) error {
	response, err := p.send(ctx, upstreamCall{endpoint: endpoint, body: body, header: http.Header{"Anthropic-Version": {"2023-06-01"}}})
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the model provider answered %s: %s", response.Status, p.errorBody(response))
	}
	return nil
}

// send retries here, so that every agent behaves alike when the provider is busy.
func (p Provider) send(ctx context.Context, call upstreamCall) (*http.Response, error) {
	for try := 1; ; try++ {
		response, err := p.sendOnce(ctx, call)
		busy, ok := errors.AsType[*BusyError](err)
		if !ok || try == tries || busy.RetryAfter > longestPause {
			return response, err
		}
		select {
		case <-time.After(max(busy.RetryAfter, firstPause<<(try-1))):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p Provider) sendOnce(ctx context.Context, call upstreamCall) (*http.Response, error) {
	target := p.URL.JoinPath(call.endpoint)
	target.RawQuery = strings.Trim(target.RawQuery+"&"+call.query, "&")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(call.body))
	if err != nil {
		return nil, err
	}
	request.Header = p.authorize(call.header)
	response, err := modelClient.Do(request)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, &BusyError{Reason: "it cannot be reached: " + errors.Unwrap(err).Error()}
	case response.StatusCode == http.StatusUnauthorized:
		err = ErrUnauthorized
	case response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError:
		reason := fmt.Sprintf("%d %.300s", response.StatusCode, p.errorBody(response))
		err = &BusyError{RetryAfter: retryAfter(response.Header.Get("Retry-After")), Reason: strings.TrimSpace(reason)}
	default:
		return response, nil
	}
	_ = response.Body.Close()
	return nil, err
}

func (p Provider) authorize(header http.Header) http.Header {
	header = header.Clone()
	header.Set("Content-Type", "application/json")
	switch {
	case p.Key == "":
	case p.Anthropic:
		header.Set("X-Api-Key", p.Key)
	default:
		header.Set("Authorization", "Bearer "+p.Key)
	}
	return header
}

// errorBody is redacted, since gateways quote the key that they were given.
func (p Provider) errorBody(response *http.Response) string {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // a part still explains
	return redact.New(p.Key).String(string(body))
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(header); err == nil {
		return max(time.Until(when), 0)
	}
	return 0
}
