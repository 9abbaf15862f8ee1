package envelope

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"proofmill/internal/judge"
)

// The roles that an agent can play.
const (
	Planner    = "planner"
	Tester     = "tester"
	Builder    = "builder"
	Reviewer   = "reviewer"
	Documenter = "documenter"
	Scout      = "scout"
)

// Roles lists every role.
var Roles = []string{Planner, Tester, Builder, Reviewer, Documenter, Scout}

// MaxSize is the largest envelope that is read, in bytes.
const MaxSize = 1 << 20

var roleTypes = map[string]reflect.Type{
	Planner: reflect.TypeFor[Plan](), Tester: reflect.TypeFor[Tests](), Builder: reflect.TypeFor[Work](),
	Reviewer: reflect.TypeFor[Review](), Documenter: reflect.TypeFor[Work](), Scout: reflect.TypeFor[Report](),
}

var choices = map[string][]any{
	"priority": {judge.Must, judge.Should, judge.Manual},
	"action":   {judge.Edit, judge.Delete, judge.Skip},
	"verdict":  {"approve", "revise"},
	"kind":     {"bug", "feature", "refactor", "docs", "new project"},
	"size":     {"small", "large"},
}

// OutputTypes lists the types that a pipeline can give to a node's outputs.
var OutputTypes = []string{"string", "number", "boolean", "list"}

// Schema describes one node's envelope.
type Schema struct{ root *jsonschema.Schema }

// For returns a role's schema with a pipeline's own outputs added. With no role it holds only those.
func For(role string, outputs map[string]string) (Schema, error) {
	root := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	if of, ok := roleTypes[role]; ok {
		var err error
		if root, err = jsonschema.ForType(of, nil); err != nil {
			return Schema{}, err
		}
		constrain(root)
	}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		field := &jsonschema.Schema{Type: outputs[name]}
		if outputs[name] == "list" {
			field = &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}}
		}
		root.Properties[name] = field
		root.Required = append(root.Required, name)
	}
	return Schema{root}, nil
}

func constrain(schema *jsonschema.Schema) {
	for name, field := range schema.Properties {
		field.Enum = choices[name]
		constrain(field)
	}
	if schema.Items != nil {
		constrain(schema.Items)
	}
}

// Fields lists the envelope's fields.
func (s Schema) Fields() []string { return slices.Sorted(maps.Keys(s.root.Properties)) }

// Choices lists the values that a field is limited to, if it is.
func (s Schema) Choices(field string) []any {
	if schema, ok := s.root.Properties[field]; ok {
		return schema.Enum
	}
	return nil
}

// JSON returns the JSON Schema.
func (s Schema) JSON() ([]byte, error) { return json.Marshal(s.root) }

// Check returns the envelope's fields, or what is wrong with it in words for its author.
func (s Schema) Check(raw []byte) (map[string]any, error) {
	raw = bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\ufeff")))
	switch {
	case len(raw) == 0:
		return nil, errors.New("no envelope was given")
	case len(raw) > MaxSize:
		return nil, fmt.Errorf("the envelope is larger than %d KiB", MaxSize>>10)
	}
	var fields map[string]any
	if err := json.Unmarshal(raw, &fields); err != nil {
		return nil, fmt.Errorf("the envelope is not one JSON object: %w", err)
	}
	dropNulls(fields)
	resolved, err := s.root.Resolve(nil)
	if err != nil {
		return nil, err
	}
	if err := resolved.Validate(fields); err != nil {
		return nil, fmt.Errorf("the envelope does not match its schema: %w", err)
	}
	return fields, nil
}

// dropNulls treats a null as a field left out, which is how strict output modes spell one.
func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return field == nil })
		for _, field := range value {
			dropNulls(field)
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

// As converts between an envelope's fields and its Go type, in either direction.
func As[T any](from any) (T, error) {
	var to T
	raw, err := json.Marshal(from)
	if err == nil {
		err = json.Unmarshal(raw, &to)
	}
	return to, err
}
