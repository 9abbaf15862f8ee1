package judge

import (
	"encoding/json"
	"fmt"
	"maps"
)

// Data is a kind of value that one gate returns beside its findings, such as the counts of a suite.
// A verdict stores, merges and redacts such values without knowing their types.
type Data[T any] struct{ key string }

// dataKind is a Data without its type.
type dataKind struct {
	gate   string
	zero   any
	decode func(json.RawMessage) (any, error)
	// formerKey is the key under which earlier releases stored the value, in a form that upgrade reads.
	formerKey string
	upgrade   func(json.RawMessage) (any, error)
}

// dataKinds is written only while packages are initialised.
var dataKinds = map[string]*dataKind{}

// NewData declares, in a package's variable, a value that a gate returns. Its key is in the JSON of every verdict and all evidence.
func NewData[T any](gate, key string) Data[T] {
	if dataKinds[key] != nil {
		panic("two gates return data under the key " + key)
	}
	var zero T
	dataKinds[key] = &dataKind{gate: gate, zero: zero, decode: func(raw json.RawMessage) (any, error) {
		var value T
		err := json.Unmarshal(raw, &value)
		return value, err
	}}
	return Data[T]{key}
}

// Formerly lets a stored verdict open that has the value only under an earlier key.
func (d Data[T]) Formerly(key string, upgrade func(json.RawMessage) (T, error)) Data[T] {
	kind := dataKinds[d.key]
	kind.formerKey = key
	kind.upgrade = func(raw json.RawMessage) (any, error) { return upgrade(raw) }
	return d
}

// DataHolder is a *Result or a *Verdict.
type DataHolder interface{ values() *map[string]any }

func (r *Result) values() *map[string]any  { return &r.data }
func (v *Verdict) values() *map[string]any { return &v.data }

// Set puts the value in a result or a verdict.
func (d Data[T]) Set(in DataHolder, value T) {
	values := map[string]any{} // a copy of the holder must not change with it
	maps.Copy(values, *in.values())
	values[d.key] = value
	*in.values() = values
}

// Of returns the value in a verdict. It is the zero value if the verdict is nil, or the gate returned none.
func (d Data[T]) Of(v *Verdict) (value T) {
	if v != nil {
		value, _ = v.data[d.key].(T)
	}
	return value
}

// Data returns a gate's value by its key, for templates.
func (v Verdict) Data(key string) (any, error) {
	kind := dataKinds[key]
	if kind == nil {
		return nil, fmt.Errorf("no gate returns data under the key %q", key)
	}
	if value, has := v.data[key]; has {
		return value, nil
	}
	return kind.zero, nil
}
