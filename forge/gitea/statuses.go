package gitea

import (
	"context"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"proofmill/forge"
	"proofmill/forge/hosted"
	"proofmill/internal/text/usertext"
)

// states has "pending" only where work goes on.
var states = map[forge.Conclusion]sdk.StatusState{
	forge.Success: sdk.StatusSuccess, forge.Failure: sdk.StatusFailure, forge.Neutral: sdk.StatusWarning, forge.ActionRequired: sdk.StatusError,
	forge.Pending: sdk.StatusPending,
}

// statuses returns the latest status of each name.
func (at place) statuses(head string) ([]*sdk.Status, error) {
	listed, err := all(func(page sdk.ListOptions) ([]*sdk.Status, *sdk.Response, error) {
		return at.client.ListStatuses(at.owner, at.name, head, sdk.ListStatusesOption{ListOptions: page})
	})
	return slices.DeleteFunc(slices.Clone(listed), func(s *sdk.Status) bool {
		return slices.ContainsFunc(listed, func(later *sdk.Status) bool { return later.Context == s.Context && later.ID > s.ID })
	}), err
}

// PutCheck reports a check as a commit status, which has room only for its title.
func (f *Forge) PutCheck(ctx context.Context, repo forge.Repo, check forge.CheckRun, lookFirst bool) error {
	at, err := f.at(ctx, repo)
	if err != nil {
		return err
	}
	want := sdk.CreateStatusOption{State: states[check.Conclusion], Context: check.Name, Description: usertext.Clip(check.Title, maxTitle), TargetURL: check.URL}
	if lookFirst {
		standing, err := at.statuses(check.Head)
		if err != nil || slices.ContainsFunc(standing, func(s *sdk.Status) bool {
			return s.Context == want.Context && s.State == want.State && s.Description == want.Description
		}) {
			return err
		}
	}
	_, _, err = at.client.CreateStatus(at.owner, at.name, check.Head, want)
	return err
}

func (at place) failed(head string) ([]*sdk.Status, error) {
	standing, err := at.statuses(head)
	return slices.DeleteFunc(standing, func(s *sdk.Status) bool {
		return hosted.OurCheck(s.Context) || (s.State != sdk.StatusFailure && s.State != sdk.StatusError)
	}), err
}

func (at place) Failures(_ context.Context, head string) ([]string, error) {
	failed, err := at.failed(head)
	return hosted.Map(failed, func(s *sdk.Status) string { return s.Context }), err
}

// FailedJobs lists the statuses other than ours that stand failed on a commit, with the log of those from Gitea Actions.
func (f *Forge) FailedJobs(ctx context.Context, repo forge.Repo, head string) ([]forge.FailedJob, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return nil, err
	}
	failed, err := at.failed(head)
	return hosted.Map(failed, func(s *sdk.Status) forge.FailedJob {
		return forge.FailedJob{Name: s.Context, Output: hosted.Tail(s.Description + "\n" + f.jobLog(ctx, at, head, s.TargetURL))}
	}), err
}
