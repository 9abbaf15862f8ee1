package behaviour

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/calls"
)

// finding is a trial in which the sides differ.
type finding struct {
	*trial
	kind Kind
	// group is the same for findings that would tell a reader the same.
	group string
	// argument is the one that the call leaves differently, or -1.
	argument int
}

// maxSize is the size of arguments that need no shrinking.
const maxSize = 12

func (f finding) isLarge() bool { return f.Arguments.Size() > maxSize }

// told is what the tests of the change show already.
type told struct {
	// expected has the failures that some test meets on the change.
	expected map[string]bool
	// mended has the accidents of the base that some test no longer meets.
	mended map[string]bool
	// meant has the groups, with their inputs' edges, in which a new test's own call differs.
	meant map[string]bool
}

// failuresInTests fills in what the tests' own calls show of failures.
func (e *evidence) failuresInTests() told {
	tests := told{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, t := range e.trials {
		if t.origin == madeUp || len(t.outcomes[onHead]) == 0 {
			continue
		}
		if head := t.on(onHead); head.Failed() {
			tests.expected[e.failure(onHead, head)] = true
		}
		if t.isComparable() && e.isAccident(onBase, t.on(onBase)) && !e.failsAlike(t) {
			tests.mended[e.failure(onBase, t.on(onBase))] = true
		}
	}
	return tests
}

// classified lists every difference that is not noise.
func (e *evidence) classified() (all []finding, tests told) {
	tests = e.failuresInTests()
	for id := range e.targets {
		trials, noisy := e.of(id), e.isNoisy(id)
		changed := changedOnBase(trials)
		for _, t := range trials {
			f := e.classify(t, tests, changed)
			if f.kind == "" || !t.isStable() || noisy && (f.kind == Value || f.kind == Accepts) {
				continue
			}
			f.group = fmt.Sprint(id, " ", f.kind, " ", f.group)
			all = append(all, f)
			// A test that looks at a result may not notice an argument.
			if t.origin == newTest && (f.kind != Mutates || t.on(onHead).Result.Kind == calls.Null) {
				tests.meant[f.group+f.edges()], tests.meant[f.paths()] = true, true
			}
		}
	}
	return all, tests
}

func (f finding) edges() string {
	if f.kind == Mutates {
		return ""
	}
	return calls.Edges(f.Arguments)
}

// paths is the same for findings of one kind that take the same way through both versions.
func (f finding) paths() string {
	return fmt.Sprint(f.Function, f.kind, f.on(onBase).Path, "/", f.on(onHead).Path)
}

// standsOut is false of a result that is only one more case of what a new test changes on the same path.
func (f finding) standsOut() bool {
	before, after := f.on(onBase).Result, f.on(onHead).Result
	return f.kind != Value && f.kind != Accepts || f.isAtOneEdge() || slices.Contains([]string{"order", "type"}, relation(before, after))
}

// isAtOneEdge is true of another result for one null, empty, zero or negative argument, which is a case of its own even on a known path.
func (f finding) isAtOneEdge() bool { return f.kind == Value && len(strings.Fields(f.edges())) == 1 }

func (e *evidence) failsAlike(t *trial) bool {
	base, head := t.on(onBase), t.on(onHead)
	plain := func(o calls.Outcome) string { return o.Result.Type + numbers.ReplaceAllString(o.Result.Text, "N") }
	return base.Ending == head.Ending && plain(base) == plain(head)
}

// changedOnBase is the set of arguments that the old code was seen to change, so that a caller expects it.
func changedOnBase(trials []*trial) map[int]bool {
	changed := map[int]bool{}
	for _, t := range trials {
		for _, i := range differing(t.on(onBase).Before, t.on(onBase).After) {
			changed[i] = true
		}
	}
	return changed
}

func differing(a, b calls.Value) (arguments []int) {
	for i := range min(len(a.Items), len(b.Items)) {
		if !calls.Same(a.Items[i].Public(), b.Items[i].Public()) {
			arguments = append(arguments, i)
		}
	}
	return arguments
}

// classify gives no kind where the sides agree, or where the tests expect the failure.
func (e *evidence) classify(t *trial, tests told, changed map[int]bool) finding {
	f := finding{trial: t, argument: -1}
	base, head := t.on(onBase), t.on(onHead)
	switch {
	case head.Failed() && (tests.expected[e.failure(onHead, head)] || isOnlySlow(t)):
	case head.Failed() && !base.Failed():
		f.kind, f.group = Crash, e.failure(onHead, head)
	case head.Failed():
		if f.group = e.failure(onBase, base); tests.mended[f.group] && e.failsAlike(t) && e.isAccident(onHead, head) {
			f.kind = SameCrash
		} else if e.rejectionBecameAccident(t) {
			f.kind, f.group = Crash, e.failure(onHead, head)
		}
	case base.Failed():
		if f.group = e.failure(onBase, base); !isOnlySlow(t) {
			f.kind = Accepts
		}
	default:
		return e.ofReturns(f, changed)
	}
	return f
}

// rejectionBecameAccident is true where the old code refused an input with an error of its own, and the new code breaks on it.
func (e *evidence) rejectionBecameAccident(t *trial) bool {
	base, head := t.on(onBase), t.on(onHead)
	return base.Ending == calls.Threw && !e.isAccident(onBase, base) && e.isAccident(onHead, head) && base.Result.Type != head.Result.Type
}

// isOnlySlow is true where a call that did not end may have been given much work.
func isOnlySlow(t *trial) bool {
	const small = 200
	base, head := t.on(onBase), t.on(onHead)
	isBig := func(v calls.Value) bool {
		n, _ := strconv.ParseFloat(v.Text, 64) // other text is no number
		return max(n, -n) > small || len(v.Text) > small
	}
	hasEnded := func(o calls.Outcome) bool { return o.Ending != calls.Hung && o.Ending != calls.Died }
	nearLimit := func(o calls.Outcome) bool { return hasEnded(o) && o.Steps > calls.MaxSteps/50 }
	return (!hasEnded(base) || !hasEnded(head)) && (t.Arguments.Has(isBig) || nearLimit(base) || nearLimit(head))
}

func (e *evidence) ofReturns(f finding, changed map[int]bool) finding {
	base, head := f.on(onBase), f.on(onHead)
	isReceiver := func(i int) bool { return i == 0 && e.targets[f.Function].Receiver }
	for _, i := range differing(head.Before, head.After) {
		if !changed[i] && !isReceiver(i) {
			f.kind, f.group, f.argument = Mutates, strconv.Itoa(i), i
			return f
		}
	}
	paths := base.Path + "/" + head.Path + " "
	if !calls.Same(base.Result, head.Result) {
		f.kind, f.group = Value, paths+relation(base.Result, head.Result)
		return f
	}
	for _, i := range differing(base.After, head.After) {
		// A method that answers may keep what it likes.
		if !isReceiver(i) || head.Result.Kind == calls.Null {
			f.kind, f.group, f.argument = Value, paths+strconv.Itoa(i), i
		}
	}
	return f
}

// relation says roughly how one result differs from another, which tells findings on one path apart.
func relation(before, after calls.Value) string {
	sorted := func(v calls.Value) []string {
		parts := strings.Split(v.Text, "")
		for _, item := range v.Items {
			parts = append(parts, item.Encode())
		}
		return slices.Sorted(slices.Values(parts))
	}
	x, xErr := strconv.ParseFloat(before.Text, 64)
	y, yErr := strconv.ParseFloat(after.Text, 64)
	switch a, b := sorted(before), sorted(after); {
	case xErr == nil && yErr == nil && before.Kind != calls.String:
		return fmt.Sprint("number ", cmp.Compare(x, y))
	case before.Kind != after.Kind:
		return "type"
	case slices.Equal(a, b):
		return "order"
	case before.Kind == calls.Bool:
		return after.Text
	default:
		return fmt.Sprint("length ", cmp.Compare(len(a), len(b)), len(b) == 0)
	}
}

// maxOfKind is how many findings of one kind a function may have.
const maxOfKind = 2

// findings has the best of each group, less what the tests show.
func (e *evidence) findings(onlyConfirmed bool) (best []finding) {
	all, tests := e.classified()
	all = slices.DeleteFunc(all, func(f finding) bool {
		// An old test that passes on both sides has not noticed the difference.
		shown := f.origin != oldTest && (tests.meant[f.group+f.edges()] || tests.meant[f.paths()] && !f.standsOut())
		return shown || !f.mayBeConfirmed() || onlyConfirmed && !f.isConfirmed()
	})
	slices.SortStableFunc(all, func(a, b finding) int { return slices.Compare(a.rank(), b.rank()) })
	groups, counts := map[string]bool{}, map[string]int{}
	for _, f := range all {
		ofKind, group := fmt.Sprint(f.Function, f.kind), f.group
		if f.isAtOneEdge() {
			group += f.edges()
		}
		if !groups[group] && counts[ofKind] < maxOfKind {
			groups[f.group], groups[group], best = true, true, append(best, f)
			counts[ofKind]++
		}
	}
	return best
}

// rank puts first a short call that an old test makes, then one that needs no further run, and then the simplest.
func (f finding) rank() []int {
	penalty := func(holds bool) int { return map[bool]int{false: 1}[holds] }
	return []int{
		penalty(f.origin == oldTest && f.Arguments.Size() <= 5*maxSize), penalty(f.isConfirmed() && !f.isLarge()),
		penalty(f.kind != Value || f.isAtOneEdge()), f.Arguments.Size(),
	}
}

// unconfirmed lists the trials that would be shown, and have not been seen twice.
func (e *evidence) unconfirmed() (ids []int) {
	for _, f := range e.findings(false) {
		if !f.isConfirmed() {
			ids = append(ids, slices.Index(e.trials, f.trial))
		}
	}
	return ids
}
