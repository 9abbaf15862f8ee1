package github

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
	"proofmill/internal/text/usertext"
)

const maxLog = 32 << 20

func failing(conclusion string) bool { return conclusion == "failure" || conclusion == "timed_out" }

func (at place) failed(ctx context.Context, head string) ([]*gh.CheckRun, []*gh.RepoStatus, error) {
	runs, err := at.checkRuns(ctx, head, gh.ListCheckRunsOptions{Filter: new("latest")})
	if err != nil {
		return nil, nil, err
	}
	runs = slices.DeleteFunc(runs, func(run *gh.CheckRun) bool { return hosted.OurCheck(run.GetName()) || !failing(run.GetConclusion()) })
	statuses, err := all(func(page gh.ListOptions) ([]*gh.RepoStatus, *gh.Response, error) {
		combined, resp, err := at.client.Repositories.GetCombinedStatus(ctx, at.owner, at.name, head, &page)
		if err != nil {
			return nil, nil, err
		}
		return combined.Statuses, resp, nil
	})
	statuses = slices.DeleteFunc(statuses, func(status *gh.RepoStatus) bool {
		return hosted.OurCheck(status.GetContext()) || (status.GetState() != "failure" && status.GetState() != "error")
	})
	return runs, statuses, hosted.Optional(err)
}

func (at place) Failures(ctx context.Context, head string) ([]string, error) {
	runs, statuses, err := at.failed(ctx, head)
	return append(hosted.Map(runs, (*gh.CheckRun).GetName), hosted.Map(statuses, (*gh.RepoStatus).GetContext)...), err
}

// FailedJobs lists the checks and statuses other than ours that stand failed on a commit.
func (f *Forge) FailedJobs(ctx context.Context, repo forge.Repo, head string) ([]forge.FailedJob, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return nil, err
	}
	runs, statuses, err := at.failed(ctx, head)
	jobs := hosted.Map(runs, func(run *gh.CheckRun) forge.FailedJob {
		out := run.GetOutput()
		parts := []string{out.GetTitle(), out.GetSummary(), out.GetText(), at.jobLog(ctx, run), at.annotations(ctx, run)}
		return forge.FailedJob{Name: run.GetName(), Output: hosted.Tail(strings.Join(parts, "\n"))}
	})
	for _, status := range statuses {
		jobs = append(jobs, forge.FailedJob{Name: status.GetContext(), Output: status.GetDescription()})
	}
	return jobs, err
}

// annotations returns what it can read, since a failure is worth repairing without annotations.
func (at place) annotations(ctx context.Context, run *gh.CheckRun) string {
	if run.GetOutput().GetAnnotationsCount() == 0 {
		return ""
	}
	found, _, _ := at.client.Checks.ListCheckRunAnnotations(ctx, at.owner, at.name, run.GetID(), nil)
	return strings.Join(hosted.Map(found, func(a *gh.CheckRunAnnotation) string {
		return fmt.Sprintf("%s:%d: %s", a.GetPath(), a.GetStartLine(), usertext.Clip(a.GetMessage(), 400))
	}), "\n")
}

func (at place) jobLog(ctx context.Context, run *gh.CheckRun) string {
	if run.GetApp().GetSlug() != "github-actions" {
		return ""
	}
	link, _, err := at.client.Actions.GetWorkflowJobLogs(ctx, at.owner, at.name, run.GetID(), 0)
	if err != nil {
		return ""
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link.String(), nil)
	if err != nil {
		return ""
	}
	// The link is to another host, which must not see the token.
	resp, err := (&http.Client{Timeout: time.Minute}).Do(req)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return ""
	}
	log, _ := io.ReadAll(io.LimitReader(resp.Body, maxLog))
	// Clean-up steps follow the step that failed.
	untilFailure, _, _ := strings.Cut(string(log), "Post job cleanup.")
	return hosted.Tail(untilFailure)
}
