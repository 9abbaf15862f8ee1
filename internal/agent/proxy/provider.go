package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"proofmill/internal/text/redact"
)

const (
	tries      = 4
	firstPause = 500 * time.Millisecond
	// longestPause is the longest wait that is worth holding a worker for.
	longestPause = 20 * time.Second
	maxErrorBody = 16 << 10
)

// Provider is a model API with its key.
type Provider struct {
	// Anthropic selects the Messages API; otherwise it is OpenAI's.
	Anthropic bool
	// URL is what the provider's endpoints are below, version included.
	URL *url.URL
	// Credentials is asked for each request, so that a replaced key counts at once.
	Credentials func() Credentials
	// Model is the model that the operator named, if any.
	Model string
	// Prices are the operator's prices, or nil.
	Prices *Prices
}

// Credentials are what is added to a request outside the sandbox.
type Credentials struct {
	Key    string
	Header http.Header
	// Secrets are the values among these that must not be shown.
	Secrets []string
}

// A redirect would take the key to another host.
var modelClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// upstreamCall is a request that has been screened. A request without a body is a GET.
type upstreamCall struct {
	endpoint, query string
	header          http.Header
	body            []byte
	model           string
	// tier is a dearer kind of service than the standard one, if that was asked for.
	tier string
}

// rejection is an answer that blames the request. Its body is redacted.
type rejection struct {
	failure
	contentType, body string
	// cause is a *RefusedError when the model's name is wrong.
	cause error
}

func (r *rejection) Error() string {
	if r.cause != nil {
		return r.cause.Error()
	}
	return "the model's provider answered " + r.String()
}

func (r *rejection) Unwrap() error { return r.cause }

func (p Provider) serves(endpoint string) bool {
	if p.Anthropic {
		return endpoint == "/messages" || endpoint == countEndpoint
	}
	return slices.Contains([]string{"/responses", "/responses/compact", chatEndpoint}, endpoint)
}

// Ask makes one call of a model and reports whether it was answered.
func (p Provider) Ask(ctx context.Context, endpoint, model string, body []byte) error {
	_, err := p.request(ctx, upstreamCall{endpoint: endpoint, body: body, model: model})
	return err
}

// Models lists the models that the key may use.
func (p Provider) Models(ctx context.Context) ([]string, error) {
	body, err := p.request(ctx, upstreamCall{endpoint: "/models"})
	var names []string
	for _, id := range gjson.GetBytes(body, "data.#.id").Array() {
		names = append(names, id.Str)
	}
	return names, err
}

func (p Provider) request(ctx context.Context, call upstreamCall) ([]byte, error) {
	call.header = http.Header{}
	if p.Anthropic {
		call.header.Set("Anthropic-Version", "2023-06-01")
	}
	response, err := p.send(ctx, call)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(io.LimitReader(response.Body, maxBody))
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
	method := http.MethodPost
	if call.body == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(call.body))
	if err != nil {
		return nil, err
	}
	credentials := p.Credentials()
	request.Header = p.authorize(call.header, credentials)
	response, err := modelClient.Do(request)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, &BusyError{Reason: fmt.Sprint("it cannot be reached: ", errors.Unwrap(err))}
	case response.StatusCode < http.StatusMultipleChoices:
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	return nil, explain(response, call.model, credentials.Secrets)
}

func (p Provider) authorize(header http.Header, credentials Credentials) http.Header {
	header = header.Clone()
	header.Set("Content-Type", "application/json")
	switch {
	case credentials.Key == "":
	case p.Anthropic:
		header.Set("X-Api-Key", credentials.Key)
	default:
		header.Set("Authorization", "Bearer "+credentials.Key)
	}
	maps.Copy(header, credentials.Header)
	return header
}

// explain turns a failed response into a *BusyError, a *RefusedError or a *rejection.
func explain(response *http.Response, model string, secrets []string) error {
	raw, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // a part still explains
	body := redact.New(secrets...).String(string(raw))                // gateways quote the key that they were given
	f := readFailure(response.StatusCode, body)
	err := f.classify(model)
	if busy, ok := errors.AsType[*BusyError](err); ok {
		busy.RetryAfter = retryAfter(response.Header.Get("Retry-After"))
	}
	// An agent may have another model to fall back on, so it is told and goes on.
	if err == nil || errors.Is(err, ErrNoModel) {
		return &rejection{failure: f, contentType: response.Header.Get("Content-Type"), body: body, cause: err}
	}
	return err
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
