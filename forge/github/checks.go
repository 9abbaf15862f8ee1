package github

import (
	"cmp"
	"context"
	"slices"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
	"proofmill/internal/text/usertext"
)

const (
	annotationsPerCall = 50
	signOffAction      = "sign-off"
)

// PutCheck reports a check. Annotations go fifty at a time and add
// up, so a second try goes on from the number that GitHub holds.
func (f *Forge) PutCheck(ctx context.Context, repo forge.Repo, check forge.CheckRun, lookFirst bool) error {
	at, err := f.at(ctx, repo)
	if err != nil {
		return err
	}
	check.Annotations = slices.DeleteFunc(slices.Clone(check.Annotations), func(a forge.Annotation) bool { return a.Path == "" })
	var run *gh.CheckRun
	if lookFirst {
		if run, err = at.latestCheck(ctx, check, f.cfg.AppID); err != nil {
			return err
		}
	}
	sent := run.GetOutput().GetAnnotationsCount()
	if run == nil || run.GetExternalID() != check.Key {
		run, err = at.replaceCheck(ctx, run, check)
		sent = annotationsPerCall
	}
	for ; err == nil && sent < len(check.Annotations); sent += annotationsPerCall {
		_, _, err = at.client.Checks.UpdateCheckRun(ctx, at.owner, at.name, run.GetID(), gh.UpdateCheckRunOptions{
			Name: check.Name, Output: output(check, sent), Actions: actions(check),
		})
	}
	return err
}

// latestCheck returns the App's latest run of a check's name on its commit, or nil.
func (at place) latestCheck(ctx context.Context, check forge.CheckRun, app int64) (*gh.CheckRun, error) {
	runs, err := at.checkRuns(ctx, check.Head, gh.ListCheckRunsOptions{CheckName: &check.Name, AppID: &app, Filter: new("all")})
	if len(runs) == 0 {
		return nil, err
	}
	return slices.MaxFunc(runs, func(a, b *gh.CheckRun) int { return cmp.Compare(a.GetID(), b.GetID()) }), err
}

// replaceCheck goes on with the latest run if that is pending, since it would otherwise keep its whole suite unfinished.
func (at place) replaceCheck(ctx context.Context, latest *gh.CheckRun, check forge.CheckRun) (*gh.CheckRun, error) {
	options := newCheck(check)
	if latest == nil || latest.GetStatus() == "completed" {
		run, _, err := at.client.Checks.CreateCheckRun(ctx, at.owner, at.name, options)
		return run, err
	}
	run, _, err := at.client.Checks.UpdateCheckRun(ctx, at.owner, at.name, latest.GetID(), gh.UpdateCheckRunOptions{
		Name: options.Name, ExternalID: options.ExternalID, DetailsURL: options.DetailsURL,
		Status: options.Status, Conclusion: options.Conclusion, Output: options.Output, Actions: options.Actions,
	})
	return run, err
}

func (at place) checkRuns(ctx context.Context, head string, options gh.ListCheckRunsOptions) ([]*gh.CheckRun, error) {
	return all(func(page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		options.ListOptions = page
		found, resp, err := at.client.Checks.ListCheckRunsForRef(ctx, at.owner, at.name, head, &options)
		if err != nil {
			return nil, nil, err
		}
		return found.CheckRuns, resp, nil
	})
}

func newCheck(check forge.CheckRun) gh.CreateCheckRunOptions {
	options := gh.CreateCheckRunOptions{
		Name: check.Name, HeadSHA: check.Head, ExternalID: &check.Key, Status: new("completed"),
		Conclusion: new(string(check.Conclusion)), Output: output(check, 0), Actions: actions(check),
	}
	if check.Conclusion == forge.Pending {
		options.Status, options.Conclusion = new("queued"), nil
	}
	if check.URL != "" {
		options.DetailsURL = &check.URL
	}
	return options
}

func actions(check forge.CheckRun) []*gh.CheckRunAction {
	if !check.SignOff {
		return nil
	}
	return []*gh.CheckRunAction{{Label: "Sign off", Identifier: signOffAction, Description: "I have checked this myself"}}
}

func output(check forge.CheckRun, from int) *gh.CheckRunOutput {
	batch := check.Annotations[from:min(from+annotationsPerCall, len(check.Annotations))]
	title := usertext.Clip(cmp.Or(check.Title, check.Name), maxTitle)
	return &gh.CheckRunOutput{
		Title: &title, Summary: new(hosted.Body(cmp.Or(check.Summary, title))),
		Annotations: hosted.Map(batch, func(a forge.Annotation) *gh.CheckRunAnnotation {
			line := max(a.Line, 1)
			return &gh.CheckRunAnnotation{
				Path: &a.Path, StartLine: &line, EndLine: &line,
				AnnotationLevel: new(cmp.Or(a.Level, "notice")), Message: new(usertext.Clip(a.Message, 60000)),
			}
		}),
	}
}
