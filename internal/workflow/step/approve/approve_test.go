package approve

import (
	"testing"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/testkit/steptest"
)

func TestAPlanWaitsUntilItIsApproved(t *testing.T) {
	s := Approval{Visit: steptest.At(t, "approve")}
	s.Run.Plans, s.JustPrepared = []run.Plan{{Number: 1, Approval: &run.Approval{}}, {Number: 2}}, true
	got, err := s.Do(t.Context())
	if err != nil || got != (run.Pause{For: run.ForApproval}) {
		t.Errorf("with an earlier plan approved: %+v, %v", got, err)
	}
	s.Run.Plan().Approval = &run.Approval{By: forge.User{Login: "maintainer"}}
	got, err = s.Do(t.Context())
	if err != nil || got != nil || s.Record.Summary != "maintainer approved plan 2." {
		t.Errorf("once approved: %+v, %v, %q", got, err, s.Record.Summary)
	}
}
