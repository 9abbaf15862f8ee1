//go:build go1.21

package replay

import (
	"encoding/hex"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unsafe"
)

const (
	maxItems = 50
	maxDepth = 6
	// resultDepth is where a result starts, so that more of a tree is compared.
	resultDepth = -8
	maxText     = 10_000
)

// types has each type that was written, by name, for the values that an interface holds.
var types = map[string]reflect.Type{}

func word(kind byte, name, text string, items ...string) string {
	first := string(kind) + hex.EncodeToString([]byte(name)) + "." + hex.EncodeToString([]byte(text)) + "." + strconv.Itoa(len(items))
	if len(items) == 0 {
		return first
	}
	return first + " " + strings.Join(items, " ")
}

// encoder writes values, and keeps those that cannot be built again.
type encoder struct {
	objects []reflect.Value
	written int
}

// place is where a value stands. Inside an object it is only described.
type place struct {
	depth     int
	described bool
	// within has the pointers that led here. Going round a cycle would leave no room for the rest.
	within []any
}

func encodeAll(values []reflect.Value) (string, []reflect.Value) {
	var e encoder
	var items []string
	for _, value := range values {
		items = append(items, e.encode(value, place{}))
	}
	return word('l', "", "", items...), e.objects
}

func encodeResults(results []reflect.Value) string {
	var e encoder
	var items []string
	for _, result := range results {
		items = append(items, word('s', "", ""), e.encode(result, place{depth: resultDepth}))
	}
	switch len(results) {
	case 0:
		return word('n', "", "")
	case 1:
		return items[1]
	}
	return word('r', "", "", items...)
}

var scalars = map[reflect.Kind]byte{reflect.Bool: 'b', reflect.String: 's', reflect.Float32: 'f', reflect.Float64: 'f'}

func (e *encoder) encode(v reflect.Value, at place) string {
	e.written++
	at.depth++
	if v.IsZero() && canBeNil(v.Kind()) {
		return word('n', "", "")
	}
	if v.Kind() == reflect.Interface {
		return e.encode(v.Elem(), at)
	}
	name := v.Type().String()
	types[name] = v.Type()
	if plain := scalar(v); plain != "" {
		return plain
	}
	if text, isText := contentOf(v); isText && !at.described {
		return word('s', name, text)
	}
	fits := at.depth <= maxDepth && e.written < 600
	if v.Kind() == reflect.Pointer {
		fits = fits && !slices.Contains(at.within, v.Interface())
		at.within = append(slices.Clip(at.within), v.Interface())
	}
	if data := reflect.Indirect(v); fits && isData(v) {
		return word(map[reflect.Kind]byte{reflect.Slice: 'l', reflect.Map: 'm', reflect.Struct: 'r'}[data.Kind()], name, "", e.parts(data, at)...)
	}
	number := ""
	if !at.described {
		number, e.objects = strconv.Itoa(len(e.objects)), append(e.objects, v)
	}
	if at.described = true; !fits {
		return word('o', name, number)
	}
	return word('o', name, number, e.describe(v, at)...)
}

func canBeNil(kind reflect.Kind) bool { return reflect.Chan <= kind && kind <= reflect.Slice }

// scalar leaves out a named type, which may have only a few valid values.
func scalar(v reflect.Value) string {
	name := v.Type().String()
	switch {
	case name == "[]uint8" && v.Len() <= maxText:
		return word('s', name, string(v.Bytes()))
	case name == "time.Duration":
		return word('i', name, strconv.FormatInt(v.Int(), 10))
	case v.Type().PkgPath() != "" || v.Kind() == reflect.String && v.Len() > maxText:
		return ""
	case v.CanInt() || v.CanUint():
		return word('i', name, fmt.Sprint(v))
	case scalars[v.Kind()] != 0:
		return word(scalars[v.Kind()], name, fmt.Sprint(v))
	}
	return ""
}

// contentOf gives all that a reader of text holds, however much of it was read.
func contentOf(v reflect.Value) (text string, isText bool) {
	if name := v.Type().String(); name != "*strings.Reader" && name != "*bytes.Reader" {
		return "", false
	}
	content := make([]byte, maxText)
	n, _ := v.Interface().(io.ReaderAt).ReadAt(content, 0) // a short one ends early
	return string(content[:n]), n < maxText
}

// isData is true of what any caller could have written out.
func isData(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len() <= maxItems
	}
	if v = reflect.Indirect(v); v.Kind() != reflect.Struct || isShared(v.Type()) {
		return false
	}
	for i := 0; i < v.NumField(); i++ {
		if !v.Type().Field(i).IsExported() {
			return false
		}
	}
	return true
}

func (e *encoder) parts(v reflect.Value, at place) (items []string) {
	switch v.Kind() {
	case reflect.Struct:
		for i := 0; i < v.NumField(); i++ {
			name := v.Type().Field(i).Name
			if !v.Type().Field(i).IsExported() {
				name = "_" + name // as other languages mark a private field
			}
			items = append(items, word('s', "", name), e.encode(field(v, i), at))
		}
	case reflect.Map:
		keys := v.MapKeys()
		sort.Slice(keys, func(i, j int) bool { return fmt.Sprint(keys[i]) < fmt.Sprint(keys[j]) })
		for _, key := range keys[:min(len(keys), maxItems)] {
			items = append(items, e.encode(key, at), e.encode(v.MapIndex(key), at))
		}
	default:
		for i := 0; i < v.Len() && i < maxItems; i++ {
			items = append(items, e.encode(v.Index(i), at))
		}
	}
	return items
}

// describe gives an object's fields, or else one field with no name.
func (e *encoder) describe(v reflect.Value, at place) []string {
	printed := func(text string) []string {
		return []string{word('s', "", ""), word('t', "", text[:min(len(text), maxText)])}
	}
	inner := reflect.Indirect(v)
	if err, isError := v.Interface().(error); isError {
		return printed(fmt.Sprintf("errors.New(%q)", err))
	}
	switch kind := inner.Kind(); {
	case kind == reflect.Struct && isStandard(inner.Type()):
		if printer, prints := v.Interface().(fmt.Stringer); prints && !isShared(inner.Type()) {
			return printed(printer.String())
		}
	case kind == reflect.Struct:
		return e.parts(inner, at)
	case kind == reflect.Map:
		return []string{word('s', "", ""), word('m', inner.Type().String(), "", e.parts(inner, at)...)}
	case kind == reflect.Slice, kind == reflect.Array:
		return []string{word('s', "", ""), word('l', inner.Type().String(), "", e.parts(inner, at)...)}
	case !canBeNil(kind) && kind != reflect.UnsafePointer:
		return printed(fmt.Sprintf("%#v", inner))
	}
	return nil
}

// field opens a struct's field, even one that is not exported.
func field(v reflect.Value, i int) reflect.Value {
	if !v.CanAddr() {
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		v = addressable
	}
	return reflect.NewAt(v.Field(i).Type(), unsafe.Pointer(v.Field(i).UnsafeAddr())).Elem() //nolint:gosec // it runs only in the sandbox
}

func rootOf(t reflect.Type) string {
	root, _, _ := strings.Cut(t.PkgPath(), "/")
	return root
}

func isStandard(t reflect.Type) bool {
	return t.PkgPath() != "" && !strings.Contains(rootOf(t), ".") && rootOf(t) != rootOf(reflect.TypeOf(stuck{}))
}

// isShared is true of the standard library's handles, such as a file, which a copy would break.
func isShared(t reflect.Type) bool {
	values := " bufio bytes container/list math/big net/netip net/url strings "
	return isStandard(t) && !strings.Contains(values, " "+t.PkgPath()+" ") && t.String() != "time.Time"
}
