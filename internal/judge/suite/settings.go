package suite

import (
	"context"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// chooseSettings has the base's runner settings judge a change, so that its own can hide nothing.
// A person's change that fails under those gets its own, since only its own command can refuse it.
func (s *Suite) chooseSettings(ctx context.Context, withBaseSettings string) error {
	s.Judged = withBaseSettings
	if !s.Expect.Inferred || withBaseSettings == s.Head {
		return nil
	}
	held, err := s.Bench.Test(ctx, withBaseSettings, testcmd.Everything())
	if err != nil {
		return err
	}
	broken := testresult.Filter(held.Failures(), func(test testresult.Test) bool { return !s.OnBase.Failed(test) })
	if len(broken) == 0 && held.Incomplete == s.OnBase.Incomplete && held.Unreported == s.OnBase.Unreported {
		return nil
	}
	s.Judged, s.NeedOwnSettings = s.Head, broken
	s.Bench.UseOwnCommands()
	return nil
}
