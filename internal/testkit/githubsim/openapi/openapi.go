package githubsim

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/gorilla/mux"
)

// description is the part of GitHub's OpenAPI description that covers the routes. A nil one checks nothing.
type description struct{ doc *openapi3.T }

var describe = sync.OnceValues(func() (*description, error) {
	dir := os.Getenv("PROOFMILL_TEST_OPENAPI")
	if dir == "" {
		return nil, nil
	}
	whole, err := os.ReadFile(filepath.Join(dir, "api.github.com.json"))
	if err != nil {
		return nil, fmt.Errorf("%w; run .ci/openapi %s", err, dir)
	}
	part, err := cut(whole)
	if err != nil {
		return nil, err
	}
	doc, err := openapi3.NewLoader().LoadFromData(part)
	if err != nil {
		return nil, err
	}
	return &description{doc}, doc.Validate(context.Background(), openapi3.DisableExamplesValidation())
})

type section = map[string]json.RawMessage

var reference = regexp.MustCompile(`"\$ref": ?"#/components/([^/"]+)/([^/"]+)`)

// cut keeps the routes and what they refer to; the whole is slow to load and is not valid.
func cut(whole []byte) ([]byte, error) {
	var doc struct {
		OpenAPI    string             `json:"openapi"`
		Info       json.RawMessage    `json:"info"`
		Paths      section            `json:"paths"`
		Components map[string]section `json:"components"`
	}
	if err := json.Unmarshal(whole, &doc); err != nil {
		return nil, err
	}
	paths, components := section{}, map[string]section{}
	var follow func(json.RawMessage)
	follow = func(part json.RawMessage) {
		for _, match := range reference.FindAllSubmatch(part, -1) {
			kind, name := string(match[1]), string(match[2])
			if components[kind] == nil {
				components[kind] = section{}
			}
			if components[kind][name] == nil {
				components[kind][name] = doc.Components[kind][name]
				follow(components[kind][name])
			}
		}
	}
	for _, route := range routes {
		paths[route.path] = doc.Paths[route.path]
		if paths[route.path] == nil {
			return nil, fmt.Errorf("GitHub's description has no path %s", route.path)
		}
		follow(paths[route.path])
	}
	doc.Paths, doc.Components = paths, components
	return json.Marshal(doc)
}

func (d *description) check(route route, q *request, status int, body []byte) error {
	if d == nil {
		return nil
	}
	sent := q.body
	if string(bytes.TrimSpace(sent)) == "null" { // ghinstallation's way to ask for a whole token, which GitHub takes
		sent = []byte("{}")
	}
	req, item := q.Clone(context.Background()), d.doc.Paths.Value(route.path)
	req.Body = io.NopCloser(bytes.NewReader(sent))
	params := map[string]string{"owner": "by-id", "repo": "by-id"}
	for name := range mux.Vars(q.Request) {
		params[name] = q.text(name)
	}
	// The description leaves out most of the refusals and redirects that any route can give.
	options := &openapi3filter.Options{IncludeResponseStatus: status < http.StatusMultipleChoices, MultiError: true, SkipSettingDefaults: true}
	options.WithCustomSchemaErrorFunc(func(err *openapi3.SchemaError) string { return fmt.Sprint(err.JSONPointer(), " ", err.Reason) })
	input := &openapi3filter.RequestValidationInput{
		Request: req, PathParams: params, Options: options,
		Route: &routers.Route{Spec: d.doc, Path: route.path, PathItem: item, Method: route.method, Operation: item.GetOperation(route.method)},
	}
	err := errors.Join(
		openapi3filter.ValidateRequest(req.Context(), input),
		openapi3filter.ValidateResponse(req.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: input, Status: status, Header: q.header, Body: io.NopCloser(bytes.NewReader(body)), Options: options,
		}))
	if err != nil {
		return fmt.Errorf("%s %s (%d) breaks GitHub's description: %.1500w", route.method, route.path, status, err)
	}
	return nil
}
