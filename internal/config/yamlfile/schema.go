package yamlfile

import (
	"reflect"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
)

// Schema describes, for editors, the files that decode into a type.
func Schema(of reflect.Type) *jsonschema.Schema {
	schema := schemaOf(of)
	schema.Schema = "http://json-schema.org/draft-07/schema#"
	return schema
}

func schemaOf(of reflect.Type) *jsonschema.Schema {
	for of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	plain := shapeOf(of)
	switch shorthand := reflect.PointerTo(of).Implements(reflect.TypeFor[yaml.InterfaceUnmarshaler]()); {
	case shorthand && of.Kind() == reflect.Slice:
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{plain, schemaOf(of.Elem())}}
	case shorthand && of.Kind() == reflect.Struct:
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{plain, {Types: []string{"string", "boolean", "number"}}}}
	}
	return plain
}

func shapeOf(of reflect.Type) *jsonschema.Schema {
	switch of.Kind() {
	case reflect.Struct:
		schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
		for key, field := range Keys(of) {
			schema.Properties[key] = schemaOf(field.Type)
		}
		return schema
	case reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(of.Elem())}
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: schemaOf(of.Elem())}
	case reflect.Interface:
		return &jsonschema.Schema{}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.String:
		return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
	}
	if of == reflect.TypeFor[time.Duration]() {
		return &jsonschema.Schema{Type: "string", Description: describe(of)}
	}
	if of.PkgPath() != "" { // a named number may be written with its unit
		return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
	}
	return &jsonschema.Schema{Type: "number"}
}
