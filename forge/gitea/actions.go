package gitea

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
)

// jobLink is the end of a status's link to a job of Gitea Actions. Only its numbers are used: the link itself is anybody's to set.
var jobLink = regexp.MustCompile(`/actions/runs/\d+/jobs/(\d+)$`)

// jobLog gives what it can: a failure is worth repairing without it.
func (f *Forge) jobLog(ctx context.Context, at place, head, link string) string {
	found := jobLink.FindStringSubmatch(link)
	if found == nil {
		return ""
	}
	route := fmt.Sprintf("repos/%s/actions/jobs/%s", at.Name, found[1])
	var job struct {
		Link string `json:"html_url"`
		Head string `json:"head_sha"`
	}
	if f.get(ctx, route, &job) == nil && job.Head == head && jobLink.FindString(job.Link) == found[0] {
		return f.read(ctx, "/api/v1/"+route+"/logs")
	}
	// Gitea 1.25 links a job by its place in the run, and lists the ids only to the owner. Its page serves a public repository's log.
	return f.read(ctx, "/"+at.Name+found[0]+"/logs")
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
