package judge

import (
	"maps"
	"slices"
)

// CriteriaGate names the gate that says how each criterion stands.
const CriteriaGate = "criteria"

// Merge adds a later verdict on the same tree. A gate that is judged again replaces all that it said before, its data included.
func (v *Verdict) Merge(later Verdict) {
	results := slices.DeleteFunc(slices.Clone(v.Results), func(r Result) bool { return later.judged(r.Name) })
	v.Results = append(results, later.Results...)
	leftOut := slices.DeleteFunc(slices.Clone(v.LeftOut), func(o Omission) bool { return later.judged(o.Name) })
	v.LeftOut = append(leftOut, later.LeftOut...)
	if later.Dependencies != nil {
		v.Dependencies = later.Dependencies
	}
	v.mergeCriteria(later)

	data := map[string]any{}
	for key, value := range v.data {
		if !later.judged(dataKinds[key].gate) {
			data[key] = value
		}
	}
	maps.Copy(data, later.data)
	if v.data = nil; len(data) > 0 {
		v.data = data
	}
}

// mergeCriteria lets a gate other than CriteriaGate add only the code behind a criterion that is known already.
func (v *Verdict) mergeCriteria(later Verdict) {
	if v.Criteria == nil || later.judged(CriteriaGate) {
		v.Criteria = later.Criteria
		return
	}
	v.Criteria = slices.Clone(v.Criteria)
	for _, proof := range later.Criteria {
		at := slices.IndexFunc(v.Criteria, func(p Proof) bool { return p.ID == proof.ID })
		if at < 0 {
			v.Criteria = append(v.Criteria, proof)
			continue
		}
		for _, place := range proof.Code {
			if known := v.Criteria[at].Code; !slices.Contains(known, place) {
				v.Criteria[at].Code = append(slices.Clip(known), place)
			}
		}
	}
}

// judged reports whether a gate has a result, or was left out.
func (v Verdict) judged(gate string) bool {
	_, ran := v.Result(gate)
	return ran || slices.ContainsFunc(v.LeftOut, func(o Omission) bool { return o.Name == gate })
}
