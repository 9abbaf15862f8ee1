package judge

import "slices"

// Verdict is what a set of gates saw on one tree.
type Verdict struct {
	Tree         string       `json:"tree" redact:"-"`
	Results      []Result     `json:"gates"`
	LeftOut      []Omission   `json:"left_out,omitempty"`
	Criteria     []Proof      `json:"criteria,omitempty"`
	Dependencies []Dependency `json:"dependencies,omitempty"`

	// data has what the gates returned besides findings, by the key of each Data.
	data map[string]any
}

// Result returns a gate's result, unless the gate was left out or not asked for.
func (v Verdict) Result(gate string) (Result, bool) {
	at := slices.IndexFunc(v.Results, func(r Result) bool { return r.Name == gate })
	if at < 0 {
		return Result{}, false
	}
	return v.Results[at], true
}

// Waive marks the failures that have a waiver.
func (v *Verdict) Waive(waivers Waivers) {
	v.Results = slices.Clone(v.Results)
	for i, result := range v.Results {
		if waiver, given := waivers[result.Name]; given && result.Blocks() {
			v.Results[i].Waiver = &waiver
		}
	}
}

// Waivers lists the waivers that the results are marked with.
func (v Verdict) Waivers() Waivers {
	waivers := Waivers{}
	for _, result := range v.Results {
		if result.Waiver != nil {
			waivers[result.Name] = *result.Waiver
		}
	}
	return waivers
}

// NeedsSignOff reports whether a blocking gate is unverified.
func (v Verdict) NeedsSignOff() bool {
	return slices.ContainsFunc(v.Results, func(r Result) bool { return r.Status == Unverified && !r.Advisory })
}

// Refused reports whether a blocking gate failed, and was not waived.
func (v Verdict) Refused() bool { return slices.ContainsFunc(v.Results, Result.Blocks) }

// Grade is a verdict in one word.
type Grade string

// The grades. Review means that nothing is broken, but a person must look.
const (
	Clean   Grade = "clean"
	Review  Grade = "review"
	Refused Grade = "refused"
)

// Grade is never changed by an advisory gate, and is never Clean after a waiver.
func (v Verdict) Grade() Grade {
	switch {
	case v.Refused():
		return Refused
	case v.NeedsSignOff(), len(v.Waivers()) > 0:
		return Review
	}
	return Clean
}

// Omission says why a gate was left out: it had nothing to judge, or an earlier gate failed.
type Omission struct {
	Name   string `json:"name" redact:"-"`
	Reason string `json:"reason"`
}

// Proof is how one criterion stands.
type Proof struct {
	Criterion
	Status Status      `json:"status"`
	Note   string      `json:"note,omitempty"` // why it is not proved
	Tests  []ProofTest `json:"tests,omitempty"`
	// Code is where the tests caught a mutant, as path:line.
	Code []string `json:"code,omitempty"`
	// Fails says how the tests were seen to fail with the new code loaded, as in "with wrong results from sum".
	Fails string `json:"fails,omitempty"`
	// Docs are the files that meet a criterion whose proof is docs.
	Docs []string `json:"docs,omitempty"`
	// Kept is set when the tests' failures were seen for an earlier commit, with the same code and the same tests.
	Kept bool `json:"kept,omitempty"`

	// Doubted is set when the tests went from red to green and still prove nothing.
	Doubted bool `json:"-"`
	// Suspect is what an experiment suggests is to blame for the doubt.
	Suspect Suspect `json:"-"`
	// At is the code that raised the doubt.
	At Place `json:"-"`
}

// Suspect is the part of a change that could be mended to remove a doubt. The zero value is none.
type Suspect string

// The parts that may be suspected.
const (
	SuspectTests  Suspect = "tests"
	SuspectSource Suspect = "source"
)

// ProofTest is one test of a criterion. Before and After are short phrases
// for people: "failed by assertion", "did not build", "passed", "passed 10 times".
type ProofTest struct {
	Name    string `json:"name"`
	Path    string `json:"path,omitempty"`
	Before  string `json:"before"`
	After   string `json:"after"`
	HeldOut bool   `json:"held_out,omitempty"`
}

// Dependency is a package that the change adds, moves or drops.
type Dependency struct {
	Manifest string `json:"manifest"`
	Name     string `json:"name"`
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
}

// Sensitivity words Fails as the good news that it is. It is empty if no experiment showed that the tests can fail.
func (p Proof) Sensitivity() string {
	if p.Fails == "" {
		return ""
	}
	return "The tests would catch a regression, as was tried " + p.Fails + "."
}
