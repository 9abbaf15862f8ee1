package feedback

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/judge/gates/wellformed"
	"proofmill/internal/text/usertext"
)

// Doubts reports whether an agent could mend what leaves a change unverified. It is for a change that was not refused.
func (f Feedback) Doubts() bool { return f.Builder != "" || f.Tester != "" || len(f.Differences) > 0 }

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
		return nil
	}
	return f.addDifferences(ctx, pass, verdict)
}

// addDifferences compares again without the held-out tests, whose inputs a row would give away.
func (f *Feedback) addDifferences(ctx context.Context, pass *judge.Pass, verdict judge.Verdict) error {
	if result, _ := verdict.Result(behaviour.Gate.Name); result.Status != judge.Unverified {
		return nil
	}
	visible, err := visibleVerdict(ctx, pass, []judge.Gate{behaviour.Gate}, verdict)
	f.Differences = slices.DeleteFunc(slices.Clone(behaviour.Differences.Of(&visible)), func(d behaviour.Difference) bool { return !d.NeedsPerson })
	return err
}

func doubtsOfSource(verdict judge.Verdict) string {
	doubts := []string{suspicions(verdict, judge.SuspectSource)}
	built, _ := verdict.Result(wellformed.Gate.Name)
	for _, finding := range built.Findings[:min(built.Count(judge.Warning), maxQuoted)] {
		doubts = append(doubts, where(finding)+finding.Text())
	}
	return usertext.Clip(strings.TrimSpace(strings.Join(doubts, "\n")), maxFeedback)
}
