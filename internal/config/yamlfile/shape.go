package yamlfile

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/goccy/go-yaml/token"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// checkShape compares the syntax tree with the Go type. The decoder stops at
// its first complaint and words it in Go's terms; people need all of them,
// with the keys that would have been right.
func (f *File) checkShape(node ast.Node, want reflect.Type, subject string) []error {
	for want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	node = unanchored(node)
	if node == nil || node.Type() == ast.NullType || node.Type() == ast.AliasType || want.Kind() == reflect.Interface {
		return nil
	}
	mapping, isMapping := node.(*ast.MappingNode)
	list, isList := node.(*ast.SequenceNode)
	switch kind := want.Kind(); {
	case isMapping && (kind == reflect.Struct || kind == reflect.Map):
		return f.checkMapping(mapping, want)
	case isMapping && kind == reflect.Slice && reflect.PointerTo(want).Implements(reflect.TypeFor[yaml.InterfaceUnmarshaler]()):
		return f.checkShape(node, want.Elem(), subject) // a list that may be written as its one item
	case isList && kind == reflect.Slice:
		var problems []error
		for _, item := range list.Values {
			problems = append(problems, f.checkShape(item, want.Elem(), "an item of "+subject)...)
		}
		return problems
	case yaml.NodeToValue(node, reflect.New(want).Interface()) != nil:
		return []error{Problem{f.Name, node.GetToken().Position.Line, subject + " has the wrong kind of value", "write " + describe(want)}}
	case kind == reflect.String && !slices.Contains(prose, subject):
		return f.refuseCurlyQuotes(node)
	}
	return nil
}

// prose are the keys whose text may well start with a quotation.
var prose = []string{`"title"`, `"description"`, `"instructions"`}

// refuseCurlyQuotes catches text that was pasted from a chat or a wiki. YAML takes those marks for part of the value.
func (f *File) refuseCurlyQuotes(node ast.Node) []error {
	t := node.GetToken()
	first, _ := utf8.DecodeRuneInString(t.Value)
	if t.Type != token.StringType || !strings.ContainsRune("“”„‘’‚«»", first) {
		return nil
	}
	return []error{Problem{f.Name, t.Position.Line, fmt.Sprintf("%.60s is in curly quotes, which would be part of it", t.Value), `type plain " marks in their place`}}
}

func (f *File) checkMapping(mapping *ast.MappingNode, want reflect.Type) []error {
	var problems []error
	for _, entry := range mapping.Values {
		key := entry.Key.GetToken()
		if entry.Key.IsMergeKey() {
			continue
		}
		subject := fmt.Sprintf("%q", key.Value)
		if want.Kind() == reflect.Map {
			problems = append(problems, f.refuseCurlyQuotes(entry.Key)...)
			problems = append(problems, f.checkShape(entry.Value, want.Elem(), subject)...)
			continue
		}
		keys := Keys(want)
		if field, ok := keys[key.Value]; ok {
			problems = append(problems, f.checkShape(entry.Value, field.Type, subject)...)
			continue
		}
		remedy := Suggest(key.Value, slices.Sorted(maps.Keys(keys)))
		problems = append(problems, Problem{f.Name, key.Position.Line, "unknown key " + subject, remedy})
	}
	return problems
}

// Keys returns a struct's fields by their YAML keys.
func Keys(of reflect.Type) map[string]reflect.StructField {
	keys := map[string]reflect.StructField{}
	for field := range of.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if options == "inline" {
			maps.Copy(keys, Keys(field.Type))
		} else if name != "" && name != "-" {
			keys[name] = field
		}
	}
	return keys
}

// Suggest words the remedy for a name that is not among the known ones.
func Suggest(name string, known []string) string {
	fold := strings.NewReplacer("-", "", "_", "", " ", "")
	plain := func(s string) string { return strings.TrimSuffix(fold.Replace(strings.ToLower(s)), "s") }
	for _, candidate := range known {
		if plain(candidate) == plain(name) {
			return fmt.Sprintf("write %q", candidate)
		}
	}
	if len(known) == 0 {
		return "remove it"
	}
	return "use one of: " + strings.Join(known, ", ")
}

func describe(want reflect.Type) string {
	if want == reflect.TypeFor[time.Duration]() {
		return "a duration with its unit, such as 90s, 10m or 24h"
	}
	switch want.Kind() {
	case reflect.Struct:
		return "a mapping with keys from: " + strings.Join(slices.Sorted(maps.Keys(Keys(want))), ", ")
	case reflect.Map:
		return "a mapping, such as {name: …}"
	case reflect.Slice:
		return "a list, such as [a, b]"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "one line of text, or a block that starts with |"
	}
	return "a number"
}
