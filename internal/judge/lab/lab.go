// Package lab runs tests on altered copies of a change, to learn what they can notice.
//
// What an alteration did is known only beside a control: the same selection, in
// the same checkout, passing without it.
package lab

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// Lab is one checkout in which experiments follow one another. It is for one goroutine at a time.
type Lab struct {
	*suite.Suite
	*Changes
	// Repeat lets a runner's process serve one experiment after another. See testrun.Run.Resident.
	Repeat   bool
	checkout *testrun.Checkout
	// apart gives each run a checkout of its own, set up after it was altered.
	apart bool
	// limit bounds a run, since a fault may make a loop endless.
	limit time.Duration
	seen  map[[sha256.Size]byte]Outcome
}

// New returns a lab, which lasts as long as the pass.
func New(ctx context.Context, pass *judge.Pass) (*Lab, error) {
	s, err := suite.Of(ctx, pass)
	if err != nil {
		return nil, err
	}
	changes, err := Changed.Of(ctx, pass)
	return &Lab{Suite: s, Changes: changes, checkout: pass.Checkout(), seen: map[[sha256.Size]byte]Outcome{}}, err
}

// Texts maps paths to what an experiment puts in them.
type Texts map[string]string

// Altered returns one file with some splices. Its true text follows in comments, so a test that searches it sees no difference.
func Altered(source *alter.Source, splices []alter.Splice) Texts {
	return Texts{source.Path: source.Apply(splices) + source.Commented(source.Text)}
}

// Witness is the test that was running when a probe was reached, as far as the probe could tell.
type Witness struct{ Place, Name string }

// Outcome is an experiment's run.
type Outcome struct {
	*testrun.Run
	// Reached has the probes that were, by id.
	Reached map[string][]Witness
}

var errTooLong = errors.New("the experiment ran too long")

// Try runs a selection on a tree with some files altered. It runs each experiment once.
func (l *Lab) Try(ctx context.Context, tree string, texts Texts, selection testcmd.Selection) (Outcome, error) {
	plain, _ := json.Marshal([]any{tree, texts, selection, l.apart, l.Repeat}) // plain data always encodes
	key := sha256.Sum256(plain)
	if outcome, known := l.seen[key]; known {
		return outcome, nil
	}
	outcome, err := l.Retry(ctx, tree, texts, selection)
	if err == nil {
		l.seen[key] = outcome
	}
	return outcome, err
}

// Quick reports whether a runner waits for the next experiment.
func (l *Lab) Quick() bool { return l.checkout.Resident() }

// Retry runs an experiment whether or not it has run before.
func (l *Lab) Retry(ctx context.Context, tree string, texts Texts, selection testcmd.Selection) (Outcome, error) {
	if l.apart {
		if err := l.checkout.Close(); err != nil {
			return Outcome{}, err
		}
		l.checkout = l.Checkout()
	}
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if l.limit > 0 {
		defer time.AfterFunc(l.limit, func() { stop(errTooLong) }).Stop()
	}
	run, trace, err := l.checkout.Try(limited, tree, testrun.Trial{Files: texts, Selection: selection, SetUp: l.apart, Repeat: l.Repeat})
	if err != nil && errors.Is(context.Cause(limited), errTooLong) {
		run, err = &testrun.Run{Report: testresult.Report{TimedOut: true, Incomplete: "it timed out"}}, nil
	}
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Run: run, Reached: readTrace(trace)}, nil
}

func readTrace(trace string) map[string][]Witness {
	reached := map[string][]Witness{}
	seen := map[string]bool{}
	for line := range strings.Lines(trace) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) == 3 && !seen[line] {
			seen[line] = true
			reached[fields[0]] = append(reached[fields[0]], Witness{Place: fields[1], Name: fields[2]})
		}
	}
	return reached
}
