//go:build go1.21

package replay

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// decoder builds arguments. It panics on one that does not fit its type.
type decoder struct {
	words   []string
	objects []reflect.Value
	copies  map[any]reflect.Value
}

func decodeAll(line string, function reflect.Type, objects []reflect.Value) []reflect.Value {
	d := decoder{words: strings.Fields(line), objects: objects, copies: map[any]reflect.Value{}}
	_, _, _, count := d.next()
	values := make([]reflect.Value, count)
	for i := range values {
		values[i] = d.decode(function.In(i))
	}
	if count != function.NumIn() {
		panic("another number of arguments")
	}
	return values
}

func (d *decoder) next() (kind byte, name, text string, count int) {
	first := d.words[0]
	d.words = d.words[1:]
	parts := strings.Split(first[1:], ".")
	rawName, _ := hex.DecodeString(parts[0])
	rawText, _ := hex.DecodeString(parts[1])
	count, _ = strconv.Atoi(parts[2])
	return first[0], string(rawName), string(rawText), count
}

func (d *decoder) decode(t reflect.Type) reflect.Value {
	kind, name, text, count := d.next()
	result := reflect.New(t).Elem()
	switch {
	case kind == 'n' && canBeNil(t.Kind()):
		return result
	case kind == 'o':
		for left := count; left > 0; left += count - 1 {
			_, _, _, count = d.next()
		}
		number, _ := strconv.Atoi(text)
		result.Set(d.copied(d.objects[number]))
		return result
	case t.Kind() == reflect.Interface:
		t = types[name]
	}
	value := reflect.New(t).Elem()
	d.fill(value, text, count)
	result.Set(value)
	return result
}

func (d *decoder) fill(v reflect.Value, text string, count int) {
	switch t := v.Type(); {
	case t.String() == "*strings.Reader":
		v.Set(reflect.ValueOf(strings.NewReader(text)))
	case t.String() == "*bytes.Reader":
		v.Set(reflect.ValueOf(bytes.NewReader([]byte(text))))
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		d.fill(v.Elem(), text, count)
	case t.Kind() == reflect.String, t.String() == "[]uint8":
		v.Set(reflect.ValueOf(text).Convert(t))
	case t.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, count, count))
		for i := 0; i < count; i++ {
			v.Index(i).Set(d.decode(t.Elem()))
		}
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for i := 0; i < count; i += 2 {
			key := d.decode(t.Key())
			v.SetMapIndex(key, d.decode(t.Elem()))
		}
	case t.Kind() == reflect.Struct:
		for i := 0; i < count; i += 2 {
			_, _, name, _ := d.next()
			v.FieldByName(name).Set(d.decode(v.FieldByName(name).Type()))
		}
	default:
		if _, err := fmt.Sscan(text, v.Addr().Interface()); err != nil {
			panic(err)
		}
	}
}

// maxCopies bounds a copy. What lies beyond it is shared with the test.
const maxCopies = 5000

func (d *decoder) copied(v reflect.Value) reflect.Value {
	t := v.Type()
	clone := reflect.New(t).Elem()
	clone.Set(v)
	// An error is compared by identity.
	if _, isError := v.Interface().(error); isError || v.IsZero() || len(d.copies) > maxCopies {
		return clone
	}
	switch t.Kind() {
	case reflect.Pointer:
		return d.copiedPointer(v)
	case reflect.Interface:
		clone.Set(d.copied(v.Elem()))
	case reflect.Slice:
		clone.Set(reflect.MakeSlice(t, v.Len(), v.Len()))
		for i := 0; i < v.Len(); i++ {
			clone.Index(i).Set(d.copied(v.Index(i)))
		}
	case reflect.Map:
		clone.Set(reflect.MakeMap(t))
		for _, key := range v.MapKeys() {
			clone.SetMapIndex(key, d.copied(v.MapIndex(key)))
		}
	case reflect.Struct:
		for i := 0; i < t.NumField() && !isShared(t); i++ {
			field(clone, i).Set(d.copied(field(clone, i)))
		}
	default:
	}
	return clone
}

func (d *decoder) copiedPointer(v reflect.Value) reflect.Value {
	clone, known := d.copies[v.Interface()]
	if isShared(v.Type().Elem()) {
		return v
	}
	if !known {
		clone = reflect.New(v.Type().Elem())
		d.copies[v.Interface()] = clone
		clone.Elem().Set(d.copied(v.Elem()))
	}
	return clone
}
