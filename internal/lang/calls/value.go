// Package calls describes calls of a project's functions in a form that no language owns, and varies them.
//
// A language's harness records the calls that tests make, and makes others from inside those tests,
// where the code is loaded and its fixtures exist. All choosing and comparing is done here, once.
package calls

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Kind is the sort of a value.
type Kind byte

// The kinds, as a harness writes them.
const (
	Null   Kind = 'n'
	Bool   Kind = 'b'
	Int    Kind = 'i'
	Float  Kind = 'f'
	String Kind = 's'
	Char   Kind = 'c'
	// List has any number of items.
	List Kind = 'l'
	// Map has keys and values in turn.
	Map Kind = 'm'
	// Record has names and values in turn. Its values may be varied, and its shape may not. A tuple's names are empty.
	Record Kind = 'r'
	// Object cannot be built. It has the names and values of its fields in turn, which only describe it.
	Object Kind = 'o'
	// Printed is a value as its own language prints it.
	Printed Kind = 't'
	// Error has its message as its text.
	Error Kind = 'e'
)

// Keywords is the Type of the last argument, if that is a Map of those that were given by name.
const Keywords = "Keywords"

// Value is an argument or a result. A call's arguments are a List, after the receiver if there is one.
type Value struct {
	Kind Kind
	// Type is the harness's own name for the value's type.
	Type string
	// Text is a scalar's content. For an Object, and a Record that needs one, it numbers the test's own value that is copied.
	Text  string
	Items []Value
}

// Encode writes a value on one line, as words that any language can split: its kind and type, text and number of items, and then its items.
func (v Value) Encode() string {
	var line []byte
	v.walk(func(part Value) {
		line = fmt.Appendf(line, "%c%x.%x.%d ", part.Kind, part.Type, part.Text, len(part.Items))
	})
	return string(line[:len(line)-1])
}

func (v Value) walk(visit func(Value)) {
	visit(v)
	for _, item := range v.Items {
		item.walk(visit)
	}
}

func (v Value) isCompound() bool { return v.Kind == List || v.hasPairs() }

func (v Value) hasPairs() bool { return v.Kind == Map || v.hasFields() }

func (v Value) hasFields() bool { return v.Kind == Record || v.Kind == Object }

// varies is true of the items that are data: not a key, a field's name or anything in an object.
func (v Value) varies(item int) bool { return v.Kind == List || v.Kind != Object && item%2 == 1 }

// Has reports whether a value, or any part of it, passes a test.
func (v Value) Has(test func(Value) bool) bool {
	return test(v) || slices.ContainsFunc(v.Items, func(item Value) bool { return item.Has(test) })
}

// IsBound reports whether a value can be built only inside the call from which it was recorded.
func (v Value) IsBound() bool {
	return v.Has(func(part Value) bool { return part.Kind == Object || part.Kind == Record && part.Text != "" })
}

// IsOpaque reports whether a value's data holds an object of which nothing can be seen.
func (v Value) IsOpaque() bool {
	return v.isCut() || v.Kind != Object && slices.ContainsFunc(v.Items, Value.IsOpaque)
}

// Size orders inputs from the simplest. It leaves out objects, which are never varied.
func (v Value) Size() int {
	size := 1
	switch v.Kind {
	case Object:
		return size
	case String, Int, Float:
		size += utf8.RuneCountInString(strings.TrimPrefix(v.Text, "0"))
	default:
	}
	for _, item := range v.Items {
		size += item.Size()
	}
	return size
}

// Same reports whether two versions of the code have the same value. A field that only one version has is no difference.
func Same(a, b Value) bool {
	switch {
	case a.isCut() && b.isCompound(), b.isCut() && a.isCompound():
		return a.Type == b.Type
	case a.hasFields() && b.hasFields():
		return a.Type == b.Type && sameFields(a, b)
	case a.Kind == Null && b.Kind == Null:
		return a.Text == b.Text
	case a.Kind != b.Kind || a.Text != b.Text:
		return false
	}
	return (a.Kind != Error || a.Type == b.Type) && slices.EqualFunc(a.Items, b.Items, Same)
}

// isCut is true where a harness had no room left to describe a value. One more field on one side moves that place.
func (v Value) isCut() bool { return v.Kind == Object && len(v.Items) == 0 }

func sameFields(a, b Value) bool {
	if len(a.Items) > 0 && a.Items[0].Text == "" {
		return slices.EqualFunc(a.Items, b.Items, Same)
	}
	for pair := range slices.Chunk(a.Items, 2) {
		if other, has := b.field(pair[0].Text); has && !Same(pair[1], other) {
			return false
		}
	}
	return true
}

func (v Value) field(name string) (Value, bool) {
	for pair := range slices.Chunk(v.Items, 2) {
		if pair[0].Text == name {
			return pair[1], true
		}
	}
	return Value{}, false
}

// Public returns a value without the fields whose names mark them as private, such as an object's caches.
func (v Value) Public() Value {
	items := v.Items
	v.Items = nil
	for i, item := range items {
		if !v.hasFields() || !strings.HasPrefix(items[i-i%2].Text, "_") {
			v.Items = append(v.Items, item.Public())
		}
	}
	return v
}

func (v Value) withText(text string) Value {
	v.Text = text
	return v
}

func (v Value) withItems(items ...Value) Value {
	v.Items = items
	return v
}

func (v Value) withItem(i int, item Value) Value {
	v.Items = slices.Clone(v.Items)
	v.Items[i] = item
	return v
}
