package judge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// verdictFields is a Verdict without its methods.
type verdictFields Verdict

// MarshalJSON writes the gates' data beside the verdict's own fields, and leaves out empty values.
func (v Verdict) MarshalJSON() ([]byte, error) {
	object, err := json.Marshal(verdictFields(v))
	if err != nil {
		return nil, err
	}
	object = bytes.TrimSuffix(object, []byte("}"))
	for _, key := range slices.Sorted(maps.Keys(v.data)) {
		value, err := json.Marshal(v.data[key])
		if err != nil {
			return nil, fmt.Errorf("encode the gates' %s: %w", key, err)
		}
		if text := string(value); text != "null" && text != "[]" {
			object = fmt.Appendf(object, ",%q:%s", key, value)
		}
	}
	return append(object, '}'), nil
}

// UnmarshalJSON reads what any release has stored.
func (v *Verdict) UnmarshalJSON(text []byte) error {
	var stored map[string]json.RawMessage
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	*v = Verdict{}
	if err := json.Unmarshal(text, (*verdictFields)(v)); err != nil {
		return err
	}
	for key, kind := range dataKinds {
		raw, decode := stored[key], kind.decode
		if raw == nil && kind.formerKey != "" {
			raw, decode = stored[kind.formerKey], kind.upgrade
		}
		if raw == nil {
			continue
		}
		value, err := decode(raw)
		if err != nil {
			return fmt.Errorf("read the gates' %s: %w", key, err)
		}
		Data[any]{key}.Set(v, value)
	}
	return nil
}
