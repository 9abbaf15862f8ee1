package behaviour

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/calls"
)

// origin is where an input comes from.
type origin int

const (
	oldTest origin = iota
	newTest
	madeUp
)

// trial is one input, with what each side made of it.
type trial struct {
	calls.Input
	origin   origin
	outcomes [2][]calls.Outcome
	// rounds counts the runs, each in a new process, in which a side was asked for it.
	rounds [2]int
	// answers counts those in which the side made the call.
	answers [2]int
	// due is set until a side has had its turn.
	due [2]bool
}

// note keeps a trial due if a call before it ended the process.
func (t *trial) note(side int, outcomes []calls.Outcome, interrupted bool) {
	if len(outcomes) == 0 && interrupted {
		return
	}
	made := slices.DeleteFunc(outcomes, func(o calls.Outcome) bool { return o.Ending == calls.Unmade })
	t.due[side], t.outcomes[side] = false, append(t.outcomes[side], made...)
	if t.rounds[side]++; len(made) > 0 {
		t.answers[side]++
	}
}

// fatality is 1 for a call that ends a side's process.
func (t *trial) fatality(side int) int {
	if slices.ContainsFunc(t.outcomes[side], isFatal) {
		return 1
	}
	return 0
}

func isFatal(o calls.Outcome) bool { return o.Before.Kind == 0 }

func (t *trial) on(side int) calls.Outcome { return t.outcomes[side][0] }

// isComparable is true if both sides were given the same arguments.
func (t *trial) isComparable() bool {
	if len(t.outcomes[onBase]) == 0 || len(t.outcomes[onHead]) == 0 {
		return false
	}
	base, head := t.on(onBase), t.on(onHead)
	return isFatal(base) || isFatal(head) || calls.Same(base.Before, head.Before)
}

// isStable is false if one side gave two results for the same arguments.
func (t *trial) isStable() bool {
	for _, outcomes := range t.outcomes {
		for _, o := range outcomes {
			first := outcomes[0]
			if o.Ending != first.Ending || !calls.Same(o.Result, first.Result) || o.Ending == calls.Returned && !calls.Same(o.After, first.After) {
				return false
			}
		}
	}
	return true
}

func (t *trial) isConfirmed() bool { return min(t.answers[onBase], t.answers[onHead]) >= 2 }

// mayBeConfirmed is false once a side has had its second turn in vain.
func (t *trial) mayBeConfirmed() bool {
	return (t.rounds[onBase] < 2 || t.answers[onBase] >= 2) && (t.rounds[onHead] < 2 || t.answers[onHead] >= 2)
}

// evidence is all that has been seen so far.
type evidence struct {
	targets []*target
	sides   [2]*side
	trials  []*trial
}

// of lists one function's trials that can be compared.
func (e *evidence) of(function int) []*trial {
	return slices.DeleteFunc(slices.Clone(e.trials), func(t *trial) bool { return t.Function != function || !t.isComparable() })
}

// compared counts a function's inputs, and says whether a test was seen to call it.
func (e *evidence) compared(function int) (inputs int, seen bool) {
	return len(e.of(function)), slices.ContainsFunc(e.trials, func(t *trial) bool { return t.Function == function })
}

func (e *evidence) isNoisy(function int) bool {
	return slices.ContainsFunc(e.of(function), func(t *trial) bool { return !t.isStable() })
}

// ranInside reports whether a function ran in a compared call of another.
func (e *evidence) ranInside(inner *target) bool {
	statements := e.sides[onHead].statements
	return slices.ContainsFunc(e.trials, func(t *trial) bool {
		return t.isComparable() && slices.ContainsFunc(strings.Split(t.on(onHead).Path, ","), func(step string) bool {
			n, err := strconv.Atoi(step)
			return err == nil && 0 <= n && n < len(statements) && statements[n].in.Path == inner.in.Path && inner.Holds(statements[n].Start)
		})
	})
}

// onNewPaths has one input for each path through the changed function that no test takes.
func (e *evidence) onNewPaths(function int) (inputs []calls.Input) {
	taken := map[string]bool{}
	for _, t := range e.of(function) {
		if head := t.on(onHead); !taken[head.Path] && t.origin == madeUp && !head.Failed() {
			inputs = append(inputs, t.Input)
		}
		taken[t.on(onHead).Path] = true
	}
	return inputs
}

var numbers = regexp.MustCompile(`-?[0-9]+`)

// failure tells one way of failing from another, on one side.
func (e *evidence) failure(side int, o calls.Outcome) string {
	if o.Ending != calls.Threw {
		return string(o.Ending)
	}
	place := o.Result.Type + " at " + strconv.Itoa(o.Last)
	if !e.isAccident(side, o) {
		return place // its message may quote the input
	}
	return place + ": " + numbers.ReplaceAllString(o.Result.Text, "N")
}

// isAccident is true of a failure that the language raised, and that no code asked for.
func (e *evidence) isAccident(side int, o calls.Outcome) bool {
	if o.Ending != calls.Threw {
		return o.Failed()
	}
	s := e.sides[side]
	return !s.throwsOnPurpose(o.Last) && slices.ContainsFunc(e.targets, func(t *target) bool {
		isCrash := slices.ContainsFunc(t.in.Crashes, func(cause string) bool { return strings.HasSuffix(o.Result.Type, cause) })
		return isCrash && (o.Result.Text == "" || !strings.Contains(t.in.Text, o.Result.Text))
	})
}
