package lineage

import (
	"context"
	"regexp"

	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// numbered matches a word with a digit in it: a row's number, a time, an address or a random id.
var numbered = regexp.MustCompile(`[\pL\pN]*\pN[\pL\pN]*`)

func shapeOf(test testresult.Test) [2]string {
	return [2]string{test.File, numbered.ReplaceAllString(test.Name(), "#")}
}

// isComputed reports whether the base's file does not write a test's name out.
func (t *tracer) isComputed(test testresult.Test) bool {
	return !t.Outline(t.Before[test.File]).Names(test)
}

// onlyGrew reports whether the change adds lines to a file and alters none.
func (t *tracer) onlyGrew(file string) bool {
	return t.Touches(file) && lang.OnlyAdds(t.Text(t.Before[file]), t.Text(t.After[file]))
}

// takeAlike returns a new test whose name differs only in its numbers. Each stands for one old test at most.
func (t *tracer) takeAlike(test testresult.Test) (testresult.Test, bool) {
	alike := t.byShape[shapeOf(test)]
	if len(alike) == 0 {
		return testresult.Test{}, false
	}
	t.byShape[shapeOf(test)] = alike[1:]
	return alike[0], true
}

// traceUnsteadyNames follows the tests whose names hold a time or a port, and so differ in every run, the base's too.
func (t *tracer) traceUnsteadyNames(ctx context.Context, l *Lineage) error {
	computed := testresult.Filter(l.Vanished, t.isComputed)
	if len(computed) == 0 || t.OnHead.Incomplete != "" {
		return nil
	}
	again, err := t.Checkout().Retest(ctx, t.Base, testcmd.SelectionOf(computed).Wider())
	if err != nil || again.Incomplete != "" || len(again.Tests) == 0 {
		return err
	}
	l.Vanished = testresult.Filter(l.Vanished, func(test testresult.Test) bool {
		if _, steady := again.Get(test); steady || !t.isComputed(test) {
			return true
		}
		alike, found := t.takeAlike(test)
		if found {
			l.Successors[test.ID()] = alike
		}
		// In a file that changed, it may really have been taken out.
		return !found && t.Touches(test.File)
	})
	return nil
}
