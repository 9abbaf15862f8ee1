package gitea

import (
	"net/http"
	"slices"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

type delivery struct {
	hosted.Delivery `json:",inline"`

	// Changes is missing on older servers, which do not say what label was removed.
	Changes *struct {
		Removed []hosted.Label `json:"removed_labels"`
		// Base is set when a pull request was given another base branch.
		Base *struct{} `json:"ref"`
	} `json:"changes"`

	Review struct {
		Content string `json:"content"`
	} `json:"review"`

	// SHA is the commit of a status event.
	SHA     string `json:"sha"`
	State   string `json:"state"`
	Context string `json:"context"`

	Job struct {
		ID   int64  `json:"id"`
		Link string `json:"html_url"`
	} `json:"workflow_job"`
}

var readers = map[string]func(*delivery) []forge.Event{
	"issues":                (*delivery).issue,
	"issue_comment":         (*delivery).Commented,
	"pull_request":          (*delivery).pull,
	"pull_request_rejected": (*delivery).review,
	"pull_request_approved": (*delivery).approval,
	"pull_request_comment":  (*delivery).remark,
	"push":                  (*delivery).Pushed,
	"status":                (*delivery).status,
}

// Parse turns a delivery into events, without a network call.
func (f *Forge) Parse(header http.Header, payload []byte) ([]forge.Event, error) {
	event := header.Get("X-Gitea-Event")
	if event == "workflow_job" {
		return hosted.Read(f.noteJob, payload)
	}
	return hosted.Read(readers[event], payload)
}

// Origin is the repository that a delivery is from, whatever its event.
func (f *Forge) Origin(payload []byte) forge.Repo {
	events, _ := hosted.Read(func(d *delivery) []forge.Event { return d.Hint(true, forge.Event{}) }, payload)
	if len(events) == 0 {
		return forge.Repo{}
	}
	return events[0].Repo
}

func (d *delivery) issue() []forge.Event {
	if d.Is("label_updated") {
		return d.IssueChanged(d.Labelled() || d.Changes == nil || slices.ContainsFunc(d.Changes.Removed, hosted.Label.Ours))
	}
	return d.IssueChanged(d.Is("label_cleared") || d.Is("opened", "closed", "reopened", "deleted") && d.Labelled())
}

func (d *delivery) pull() []forge.Event {
	retargeted := d.Is("edited") && d.Changes != nil && d.Changes.Base != nil
	return d.PullChanged(retargeted || d.Is("opened", "synchronized", "closed", "reopened"))
}

func (d *delivery) review() []forge.Event {
	return append(d.OnPull(d.Is("reviewed"), forge.Event{Kind: forge.Reviewed}), d.ApprovalsChanged(d.Is("reviewed"))...)
}

func (d *delivery) approval() []forge.Event {
	return append(d.remark(), d.ApprovalsChanged(d.Is("reviewed"))...)
}

func (d *delivery) remark() []forge.Event {
	return d.Remarked(d.Is("reviewed"), d.Review.Content)
}

// status has no branch to go by, so the commit alone says whether the status concerns us.
func (d *delivery) status() []forge.Event {
	failed := d.State == "failure" || d.State == "error"
	return d.Hint(failed && d.SHA != "" && !hosted.OurCheck(d.Context), hosted.CIFailed(d.Repo(), d.SHA, d.Context))
}
