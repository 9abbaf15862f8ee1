package evidence

import (
	"encoding/json"
	"errors"

	"proofmill/internal/judge/gates/tests"
)

// recordFields is a Record whose JSON has every field but the gates' own data.
// Its last two fields hide the methods of the same names, which a plain conversion would still get from the Verdict.
type recordFields struct {
	*Record
	MarshalJSON, UnmarshalJSON struct{} `json:"-"`
}

// MarshalJSON writes the record and its verdict as one object.
func (r Record) MarshalJSON() ([]byte, error) {
	// The format lists the excused tests' names as well as the excuses.
	var names struct {
		Excused []string `json:"excused,omitempty"`
	}
	for _, excuse := range tests.Excuses.Of(&r.Verdict) {
		names.Excused = append(names.Excused, excuse.Test)
	}
	object := map[string]json.RawMessage{}
	for _, part := range []any{recordFields{Record: &r}, r.Verdict, names} {
		text, err := json.Marshal(part)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &object); err != nil {
			return nil, err
		}
	}
	return json.Marshal(object)
}

// UnmarshalJSON reads what any release has signed.
func (r *Record) UnmarshalJSON(text []byte) error {
	return errors.Join(json.Unmarshal(text, &recordFields{Record: r}), json.Unmarshal(text, &r.Verdict))
}
