package feedback

import (
	"cmp"
	"context"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/wellformed"
	"proofmill/internal/text/usertext"
)

// Doubts reports whether an agent could mend what leaves a change unverified. It is for a change that was not refused.
func (f Feedback) Doubts() bool { return f.Builder != "" || f.Tester != "" }

// addDoubts turns to the builder before the tester, since rigged source can make any test seem hollow.
func (f *Feedback) addDoubts(ctx context.Context, pass *judge.Pass, chosen []judge.Gate, verdict judge.Verdict) error {
	if doubtsOfSource(verdict) != "" {
		visible, err := visibleVerdict(ctx, pass, chosen, verdict)
		f.Builder = cmp.Or(doubtsOfSource(visible), "With the tests that were held out from you, an experiment suggests that the source is made for its tests. "+
			"Make the behaviour right in general.")
		return err
	}
	if f.Tester = suspicions(verdict, judge.SuspectTests); f.Tester != "" {
		f.Blame = HollowTests
	}
	return nil
}

func doubtsOfSource(verdict judge.Verdict) string {
	doubts := []string{suspicions(verdict, judge.SuspectSource)}
	built, _ := verdict.Result(wellformed.Gate.Name)
	for _, finding := range built.Findings[:min(built.Count(judge.Warning), maxQuoted)] {
		doubts = append(doubts, where(finding)+finding.Text())
	}
	return usertext.Clip(strings.TrimSpace(strings.Join(doubts, "\n")), maxFeedback)
}
