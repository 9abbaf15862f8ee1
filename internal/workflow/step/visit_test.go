package step_test

import (
	"testing"

	"proofmill/internal/record/run"
	"proofmill/internal/testkit/steptest"
	"proofmill/internal/workflow/step"
)

func TestWorkStartsOverABoundedNumberOfTimes(t *testing.T) {
	s := steptest.At(t, "gates")
	for i := range step.MaxRestarts {
		if got := s.Restart("build"); got != (run.Goto{Node: "build"}) {
			t.Fatalf("restart %d: %+v", i+1, got)
		}
	}
	if got, failed := s.Restart("build").(*run.Failure); !failed || !got.Final {
		t.Errorf("one restart more: %+v", got)
	}
}
