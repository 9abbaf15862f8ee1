package render

import (
	"slices"

	"proofmill/forge"
)

// ChecksOn returns the checks, other than the required check, of the last round that
// reported on a commit; none if no round did.
func (v View) ChecksOn(head string) ([]forge.CheckRun, error) {
	if v.Check != nil {
		check, err := v.CheckRun()
		return []forge.CheckRun{check}, err
	}
	for i, round := range slices.Backward(v.Rounds) {
		if round.Head == head {
			v.Rounds = v.Rounds[:i+1]
			return v.GateChecks()
		}
	}
	return nil, nil
}

// PassThrough is the check on a commit that is not ours, for branch protection that requires one.
func PassThrough(head string) (check forge.CheckRun, err error) {
	check = forge.CheckRun{Name: forge.CheckPrefix, Head: head, Conclusion: forge.Success, Title: "Nothing was judged: this is not proofmill's change"}
	check.Summary, err = fit("pass-through", nil)
	return check, err
}

// QueueCheck is the check on a merge queue's commit, given the commits in it that the gates did not pass.
func QueueCheck(head string, refused []string, allJudged bool) (check forge.CheckRun, err error) {
	check = forge.CheckRun{Key: "queue/" + head, Name: forge.CheckPrefix, Head: head, Conclusion: forge.Success, Title: "Nothing was judged: this is the merge queue's commit"}
	if allJudged {
		check.Title = "Each pull request in this entry is clean or signed off"
	}
	if len(refused) > 0 {
		check.Conclusion, check.Title = forge.Failure, "This entry holds a commit that the gates did not pass"
	}
	check.Summary, err = fit("queue-check", refused)
	return check, err
}
