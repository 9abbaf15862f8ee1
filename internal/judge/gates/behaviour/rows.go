package behaviour

import (
	"cmp"
	"slices"
	"strconv"

	"proofmill/internal/lang/calls"
)

// differences writes the confirmed findings as rows.
func (e *evidence) differences() (differences []Difference) {
	for _, f := range e.findings(true) {
		t := e.targets[f.Function]
		harness, arguments := t.in.harness, f.Arguments
		if before := f.on(onHead).Before; before.Kind == calls.List {
			arguments = before
		}
		d := Difference{Kind: f.kind, Call: harness.Call(t.Callable, arguments), Path: t.in.Path, Line: t.in.Line(t.Start), function: t.Name, public: t.Public}
		d.Before, d.After = t.results(f)
		if d.Before != d.After || f.kind == SameCrash {
			differences = append(differences, d)
		}
	}
	return differences
}

// results says what the two calls gave, or what they left in one argument.
func (t *target) results(f finding) (before, after string) {
	base, head := f.on(onBase), f.on(onHead)
	if f.kind == Crash && base.Failed() { // whoever shows a crash takes its Before for a result
		return "throws " + t.ending(base), t.ending(head)
	}
	if base.Failed() || head.Failed() {
		return t.ending(base), t.ending(head)
	}
	if f.argument < 0 || f.argument >= min(len(base.After.Items), len(head.After.Items)) {
		return t.in.harness.Contrast(base.Result, head.Result)
	}
	tell := func(o calls.Outcome, value string) string {
		if slices.Contains(differing(o.Before, o.After), f.argument) {
			return t.nameOf(f.argument) + " becomes " + value
		}
		return t.nameOf(f.argument) + " stays " + value
	}
	before, after = t.in.harness.Contrast(base.After.Items[f.argument], head.After.Items[f.argument])
	return tell(base, before), tell(head, after)
}

func (t *target) ending(o calls.Outcome) string {
	return cmp.Or(map[calls.Ending]string{calls.Hung: hangs, calls.Died: dies}[o.Ending], t.in.harness.Format(o.Result))
}

func (t *target) nameOf(argument int) string {
	if t.Receiver {
		argument--
	}
	switch {
	case argument < 0:
		return "the receiver"
	case argument < len(t.Arguments) && t.Arguments[argument].Name != "":
		return t.Arguments[argument].Name
	}
	return "argument " + strconv.Itoa(argument+1)
}
