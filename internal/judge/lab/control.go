package lab

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// Control is a selection's run with nothing altered that could change a result.
type Control struct {
	Outcome
	Selection testcmd.Selection
	// Holds is set if the tests passed, and Traced if they did so with probes in the changed code.
	Holds, Traced bool
}

// Reaches reports whether a statement ran, or may have.
func (c Control) Reaches(source *alter.Source, statement int) bool {
	return !c.Traced || statement < 0 || source.Probe(statement) == nil || c.Reached[source.ProbeID(statement)] != nil
}

// Control finds a way in which a selection passes in the lab, and traces it if it can.
// The changed files also get their old text in comments, which only a test that searches them minds.
func (l *Lab) Control(ctx context.Context, selection testcmd.Selection, passes func(*testrun.Run) bool) (Control, error) {
	earlier := l.limit
	l.limit = 0
	started := time.Now()
	control, err := l.control(ctx, selection, passes)
	took := time.Since(started)
	// Set-up may have built the code that the tests use, or they may leave something behind.
	unseen := control.Traced && len(control.Reached) == 0 && l.Bench.SetsUp() && l.hasProbes()
	if err == nil && !l.apart && (unseen || !control.Holds) {
		first := control
		l.apart = true
		control, err = l.control(ctx, selection, passes)
		if !control.Holds || unseen && len(control.Reached) == 0 {
			control, l.apart = first, false
		} else {
			took = time.Since(started)
		}
	}
	l.limit = max(earlier, limitFor(took))
	return control, err
}

func limitFor(usual time.Duration) time.Duration { return 10*time.Second + 4*usual }

// Allow makes room for a selection that takes longer than the controls did.
func (l *Lab) Allow(usual time.Duration) { l.limit = max(l.limit, limitFor(usual)) }

func (l *Lab) hasProbes() bool {
	return slices.ContainsFunc(l.Alterable(), func(f *File) bool { return len(f.probes()) > 0 })
}

func (l *Lab) control(ctx context.Context, selection testcmd.Selection, passes func(*testrun.Run) bool) (control Control, err error) {
	for _, traced := range []bool{true, false} {
		texts := Texts{}
		for _, file := range l.Alterable() {
			var probes []alter.Splice
			if traced {
				probes = file.probes()
			}
			texts[file.File] = Altered(file.Source, probes)[file.File] + file.Source.Commented(file.removed())
		}
		control = Control{Selection: selection, Traced: traced}
		control.Outcome, err = l.Try(ctx, l.Judged, texts, selection)
		if err != nil {
			return Control{}, err
		}
		if control.Holds = passes(control.Run); control.Holds {
			break
		}
		// The tests may not bear being run twice in one process.
		if control.Resident != 0 {
			l.Repeat = false
			return l.control(ctx, selection, passes)
		}
	}
	return control, nil
}

func (f *File) removed() string {
	var text strings.Builder
	for _, h := range f.Hunks {
		text.WriteString(strings.Join(h.Removed, ""))
	}
	return text.String()
}

// Witnesses selects the tests of a traced run that reached a statement, or all of that run where a probe could not tell.
func (c Control) Witnesses(source *alter.Source, statement int) testcmd.Selection {
	if statement < 0 || !c.Traced {
		return c.Selection
	}
	var tests []testresult.Test
	named := true
	for _, witness := range c.Reached[source.ProbeID(statement)] {
		found := c.testsOf(witness)
		if len(found) == 0 {
			return c.Selection
		}
		tests = append(tests, found...)
		named = named && witness.Name != ""
	}
	if len(tests) == 0 {
		return c.Selection
	}
	if selection := testcmd.SelectionOf(tests); named || selection.All() {
		return selection
	}
	return testcmd.SelectionOf(tests).Wider()
}

func (c Control) testsOf(witness Witness) []testresult.Test {
	tests := c.Tests
	if witness.Name != "" {
		tests = c.Find(witness.Name)
	}
	return testresult.Filter(tests, func(test testresult.Test) bool {
		inFolder := path.Dir(test.File) == witness.Place
		return test.Real() && (witness.Place == "" && witness.Name != "" || witness.Place != "" && (test.File == witness.Place || inFolder))
	})
}
