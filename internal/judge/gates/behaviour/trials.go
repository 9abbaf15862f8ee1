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
	// varied is set once other inputs have been made of it.
	varied bool
}

// note keeps a trial due if a call before it ended the process.
func (t *trial) note(side int, outcomes []calls.Outcome, interrupted bool) {
	if len(outcomes) == 0 && interrupted {
		return
	}
	made := slices.DeleteFunc(outcomes, func(o calls.Outcome) bool {
		// Another of the tests' calls may have lent its objects this time.
		isOther := len(t.outcomes[side]) > 0 && !isFatal(o) && !isFatal(t.on(side)) && !calls.Same(o.Before, t.on(side).Before)
		return o.Ending == calls.Unmade || isOther
	})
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

func (t *trial) isConfirmed() bool { return min(t.answers[onBase], t.answers[onHead]) >= confirmations }

// mayBeConfirmed is false once a side has had its second turn in vain.
func (t *trial) mayBeConfirmed() bool {
	may := func(side int) bool { return t.rounds[side] < confirmations || t.answers[side] >= confirmations }
	return may(onBase) && may(onHead)
}

// evidence is all that has been seen so far.
type evidence struct {
	targets []*target
	sides   [2]*side
	trials  []*trial
	// authored is true of an error's message that the project wrote itself.
	authored map[string]bool
}

// of lists one function's trials that can be compared.
func (e *evidence) of(function int) []*trial {
	return slices.DeleteFunc(slices.Clone(e.trials), func(t *trial) bool {
		return t.Function != function || !t.isComparable() || e.targets[function].entry && !e.reaches(t)
	})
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
	return slices.ContainsFunc(e.trials, func(t *trial) bool {
		return t.isComparable() && slices.ContainsFunc(e.sides[onHead].along(t.on(onHead).Path), func(at statement) bool { return at.in == inner.in && inner.Holds(at.Start) })
	})
}

// reaches reports whether a call ran a function that the change affects, or may have.
func (e *evidence) reaches(t *trial) bool {
	ran := func(side int) bool {
		return isFatal(t.on(side)) || slices.ContainsFunc(e.sides[side].along(t.on(side).Path), func(at statement) bool { return at.affected })
	}
	return ran(onHead) || ran(onBase)
}

// changesRun counts the changed statements that a call ran.
func (e *evidence) changesRun(t *trial) int {
	return len(slices.DeleteFunc(e.sides[onHead].along(t.on(onHead).Path), func(at statement) bool { return !at.in.changes(at.Start) }))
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
	return !s.throwsOnPurpose(o.Last) && !e.authored[o.Result.Text] && slices.ContainsFunc(e.targets, func(t *target) bool {
		isCrash := slices.ContainsFunc(t.in.Crashes, func(cause string) bool { return strings.HasSuffix(o.Result.Type, cause) })
		return isCrash && (o.Result.Text == "" || !strings.Contains(t.in.Text, o.Result.Text))
	})
}
