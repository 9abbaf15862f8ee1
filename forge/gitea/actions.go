package gitea

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"

	"proofmill/forge"
)

// jobLink is the end of a status's link to a job of Gitea Actions. Only its numbers are used: the link itself is anybody's to set.
var jobLink = regexp.MustCompile(`/actions/runs/\d+/jobs/(\d+)$`)

// maxKnownJobs bounds the cache of job ids.
const maxKnownJobs = 4096

// jobPlace is a job as a status links to it.
type jobPlace struct {
	repo int64
	link string
}

// noteJob keeps a job's id, which Gitea 1.25 otherwise lists only to the repository's owner.
// A job is announced when it is queued, so its id is known well before it fails.
func (f *Forge) noteJob(d *delivery) []forge.Event {
	if link := jobLink.FindString(d.Job.Link); link != "" {
		f.jobs.Add(jobPlace{d.Repository.ID, link}, d.Job.ID)
	}
	return nil
}

// jobLog returns what it can read, since a failure is worth repairing without its log.
func (f *Forge) jobLog(ctx context.Context, at place, head, link string) string {
	found := jobLink.FindStringSubmatch(link)
	if found == nil {
		return ""
	}
	// The link's last number is the job's id, or on Gitea 1.25 its place in the run.
	route := fmt.Sprintf("repos/%s/actions/jobs/%s", at.Name, found[1])
	if id, known := f.jobs.Get(jobPlace{at.ID, found[0]}); known {
		route = fmt.Sprintf("repos/%s/actions/jobs/%d", at.Name, id)
	}
	var job struct {
		Link string `json:"html_url"`
		Head string `json:"head_sha"`
	}
	if f.get(ctx, route, &job) == nil && job.Head == head && jobLink.FindString(job.Link) == found[0] {
		return f.read(ctx, "/api/v1/"+route+"/logs")
	}
	return f.read(ctx, "/"+at.Name+found[0]+"/logs") // the job's page serves a public repository's log
}

func (f *Forge) read(ctx context.Context, path string) string {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, f.cfg.URL+path, nil)
	if err != nil {
		return ""
	}
	resp, err := f.http.Do(req)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body) // the transport has read and bounded it
	return string(text)
}
