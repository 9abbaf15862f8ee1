package calls

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The marks stand in a harness for the paths of its two files: the plan that it reads, and the log to which it appends.
const (
	PlanMark = "@proofmill-plan@"
	LogMark  = "@proofmill-log@"
)

// MaxSteps is how many statements of the watched functions one call may run. Each harness has the same number.
const MaxSteps = 100_000

// anyCall is the anchor of an input that needs none of a test's objects.
const anyCall = "*"

// Input is a call for a harness to make.
type Input struct {
	// Function numbers the function, alike on both sides.
	Function int
	// Anchor names the test's call that lends its objects.
	Anchor    string
	Arguments Value
}

// Key is the same for two inputs that make the same call.
func (in Input) Key() string { return fmt.Sprint(in.Function, " ", in.Arguments.Encode()) }

// Likeness is the same for two calls whose arguments differ only inside objects, as they may between two versions.
func (in Input) Likeness() string {
	likeness := strconv.Itoa(in.Function)
	in.Arguments.walkData(func(part Value) { likeness += fmt.Sprintf(" %c%q", part.Kind, part.Text) })
	return likeness
}

// Plan is the text that has a harness make some calls, by number and in order. A harness gives each function up after a time.
// With no calls, it has the harness record those of the tests. Otherwise the harness may pass over a function that has none left, which saves most of its time.
func Plan(inputs map[int]Input, order []int, perFunction time.Duration) string {
	var plan strings.Builder
	fmt.Fprintln(&plan, perFunction.Milliseconds())
	for _, id := range order {
		in, anchor := inputs[id], anyCall
		if in.Arguments.IsBound() {
			anchor = in.Anchor
		}
		fmt.Fprintf(&plan, "%d %s\t%d\t%s\n", in.Function, anchor, id, in.Arguments.Encode())
	}
	return plan.String()
}

// Seed is a call that a test made.
type Seed struct {
	Input
	// Place is the test's file or folder, and Test its name. Each is empty where the harness cannot tell.
	Place, Test string
}

// Sort orders seeds from the simplest, whichever process wrote first.
func Sort(seeds []Seed) {
	type ranked struct {
		Seed
		size int
		key  string
	}
	all := make([]ranked, len(seeds))
	for i, seed := range seeds {
		all[i] = ranked{seed, seed.Arguments.Size(), seed.Key()}
	}
	slices.SortFunc(all, func(a, b ranked) int {
		return cmp.Or(a.size-b.size, cmp.Compare(a.key, b.key), cmp.Compare(a.Anchor, b.Anchor))
	})
	for i, each := range all {
		seeds[i] = each.Seed
	}
}

// Ending is how a call ended.
type Ending string

// The endings. A harness writes all but Died, which is what is left of a call that started and has no ending.
const (
	Returned Ending = "returned"
	Threw    Ending = "threw"
	Hung     Ending = "hung"
	Died     Ending = "died"
	// Unmade means that the arguments could not be built, or that the result did not come.
	Unmade Ending = "unmade"
)

// Outcome is what came of a call.
type Outcome struct {
	Ending Ending
	// Result is what was returned or thrown.
	Result Value
	// Before and After are the arguments around the call.
	Before, After Value
	// Path has the statements that ran, once each.
	Path string
	// Last is the statement that ran last, or -1.
	Last  int
	Steps int
}

// Failed reports whether the call did not return.
func (o Outcome) Failed() bool { return o.Ending != Returned }

// Log is what a harness wrote in one run.
type Log struct {
	Seeds []Seed
	// Outcomes are by the input's number.
	Outcomes map[int][]Outcome
	// Interrupted is set if a call ended a process, so that later calls may not have been made.
	Interrupted bool
}

// ReadLog passes over lines that it cannot read, such as one that a dying process cut short. Its result keeps no part of the text, which may be large.
func ReadLog(text string) Log {
	log := Log{Outcomes: map[int][]Outcome{}}
	open, values := map[int]int{}, newDecoder()
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) < 2 {
			continue
		}
		id, err := strconv.Atoi(fields[1])
		switch {
		case err != nil:
		case fields[0] == "seed" && len(fields) == 6:
			if arguments, err := values.decode(fields[5]); err == nil && arguments.Kind == List {
				log.Seeds = append(log.Seeds, Seed{Input{id, strings.Clone(fields[4]), arguments}, strings.Clone(fields[2]), strings.Clone(fields[3])})
			}
		case fields[0] == "start":
			open[id]++
		case fields[0] == "stuck":
			open[id]--
			log.Outcomes[id], log.Interrupted = append(log.Outcomes[id], Outcome{Ending: Hung, Last: -1}), true
		default:
			open[id]--
			log.Outcomes[id] = append(log.Outcomes[id], readOutcome(fields, values))
		}
	}
	for id, unended := range open {
		if unended > 0 {
			log.Outcomes[id], log.Interrupted = append(log.Outcomes[id], Outcome{Ending: Died, Last: -1}), true
		}
	}
	return log
}

// readOutcome reads the ending, the input, the steps, the last statement, the path, the arguments before, the result and the arguments after.
func readOutcome(fields []string, values *decoder) Outcome {
	unmade := Outcome{Ending: Unmade}
	o := Outcome{Ending: Ending(strings.Clone(fields[0]))}
	if len(fields) != 8 || o.Ending != Returned && o.Ending != Threw && o.Ending != Hung {
		return unmade
	}
	if _, err := fmt.Sscan(fields[2]+" "+fields[3], &o.Steps, &o.Last); err != nil {
		return unmade
	}
	o.Path = strings.Clone(fields[4])
	for i, value := range []*Value{&o.Before, &o.Result, &o.After} {
		var err error
		if *value, err = values.decode(fields[5+i]); err != nil {
			return unmade
		}
	}
	return o
}
