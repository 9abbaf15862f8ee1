// Package openapi checks requests and responses against GitHub's own description of its API.
package openapi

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

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// Description is the part of GitHub's OpenAPI description that covers some paths. A nil Description checks nothing.
type Description struct{ doc *openapi3.T }

// Load returns nil if PROOFMILL_TEST_OPENAPI names no folder.
func Load(paths []string) (*Description, error) {
	dir := os.Getenv("PROOFMILL_TEST_OPENAPI")
	if dir == "" {
		return nil, nil
	}
	whole, err := os.ReadFile(filepath.Join(dir, "api.github.com.json"))
	if err != nil {
		return nil, fmt.Errorf("%w; run .ci/openapi %s", err, dir)
	}
	part, err := cut(whole, paths)
	if err != nil {
		return nil, err
	}
	doc, err := openapi3.NewLoader().LoadFromData(part)
	if err != nil {
		return nil, err
	}
	return &Description{doc}, doc.Validate(context.Background(), openapi3.DisableExamplesValidation())
}

type section = map[string]json.RawMessage

var reference = regexp.MustCompile(`"\$ref": ?"#/components/([^/"]+)/([^/"]+)`)

// cut keeps some paths and what they refer to; the whole is slow to load and is not valid.
func cut(whole []byte, wanted []string) ([]byte, error) {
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
	for _, path := range wanted {
		paths[path] = doc.Paths[path]
		if paths[path] == nil {
			return nil, fmt.Errorf("GitHub's description has no path %s", path)
		}
		follow(paths[path])
	}
	doc.Paths, doc.Components = paths, components
	return json.Marshal(doc)
}

// Exchange is a request with its response.
type Exchange struct {
	// Path is spelled as in the description, and Params fill in its variables.
	Path   string
	Params map[string]string

	Request     *http.Request
	RequestBody []byte

	Status int
	Header http.Header
	Body   []byte
}

// Check says how an exchange differs from the description.
func (d *Description) Check(e Exchange) error {
	if d == nil {
		return nil
	}
	sent, method, status := e.RequestBody, e.Request.Method, e.Status
	if string(bytes.TrimSpace(sent)) == "null" { // ghinstallation's way to ask for a whole token, which GitHub takes
		sent = []byte("{}")
	}
	req, item := e.Request.Clone(context.Background()), d.doc.Paths.Value(e.Path)
	req.Body = io.NopCloser(bytes.NewReader(sent))
	// The description leaves out most of the refusals and redirects that any route can give.
	options := &openapi3filter.Options{IncludeResponseStatus: status < http.StatusMultipleChoices, MultiError: true, SkipSettingDefaults: true}
	options.WithCustomSchemaErrorFunc(func(err *openapi3.SchemaError) string { return fmt.Sprint(err.JSONPointer(), " ", err.Reason) })
	input := &openapi3filter.RequestValidationInput{
		Request: req, PathParams: e.Params, Options: options,
		Route: &routers.Route{Spec: d.doc, Path: e.Path, PathItem: item, Method: method, Operation: item.GetOperation(method)},
	}
	err := errors.Join(
		openapi3filter.ValidateRequest(req.Context(), input),
		openapi3filter.ValidateResponse(req.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: input, Status: status, Header: e.Header, Body: io.NopCloser(bytes.NewReader(e.Body)), Options: options,
		}))
	if err != nil {
		return fmt.Errorf("%s %s (%d) breaks GitHub's description: %.1500w", method, e.Path, status, err)
	}
	return nil
}
