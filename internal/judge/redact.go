package judge

import "reflect"

// Redacted returns a copy of the verdict in which all free text has been through redact, the gates' own data included.
func (v Verdict) Redacted(redact func(string) string) Verdict {
	clean := redactor(redact).copyOf(reflect.ValueOf(v)).Interface().(Verdict)
	if v.data != nil {
		clean.data = redactor(redact).copyOf(reflect.ValueOf(v.data)).Interface().(map[string]any)
	}
	return clean
}

// redactor walks values by reflection, so that a new field cannot be forgotten.
// It passes over named string types, which are enumerations, and over fields tagged `redact:"-"`, which are identifiers.
type redactor func(string) string

func (r redactor) copyOf(value reflect.Value) reflect.Value {
	clean := reflect.New(value.Type()).Elem()
	clean.Set(value)
	if value.IsZero() {
		return clean
	}
	switch value.Kind() {
	case reflect.String:
		if value.Type() == reflect.TypeFor[string]() {
			clean.SetString(r(value.String()))
		}
	case reflect.Interface:
		clean.Set(r.copyOf(value.Elem()))
	case reflect.Pointer:
		clean.Set(r.copyOf(value.Elem()).Addr())
	case reflect.Slice:
		clean.Set(reflect.MakeSlice(value.Type(), value.Len(), value.Len()))
		for i := range value.Len() {
			clean.Index(i).Set(r.copyOf(value.Index(i)))
		}
	case reflect.Map:
		clean.Set(reflect.MakeMap(value.Type()))
		for key, item := range value.Seq2() {
			clean.SetMapIndex(key, r.copyOf(item))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Type().Field(i); field.IsExported() && field.Tag.Get("redact") != "-" {
				clean.Field(i).Set(r.copyOf(value.Field(i)))
			}
		}
	default:
	}
	return clean
}
