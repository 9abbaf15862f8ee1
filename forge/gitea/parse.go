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
	} `json:"changes"`
}

var readers = map[string]func(*delivery) []forge.Event{
	"issues":                (*delivery).issue,
	"issue_comment":         (*delivery).Commented,
	"pull_request":          (*delivery).pull,
	"pull_request_rejected": (*delivery).review,
}

// Parse turns a delivery into events, without a network call. A failed status
// does not name its branch, so Changes finds those.
func (f *Forge) Parse(header http.Header, payload []byte) ([]forge.Event, error) {
	return hosted.Read(readers[header.Get("X-Gitea-Event")], payload)
}

func (d *delivery) issue() []forge.Event {
	if d.Is("label_updated") {
		return d.IssueChanged(d.Labelled() || d.Changes == nil || slices.ContainsFunc(d.Changes.Removed, hosted.Label.Ours))
	}
	return d.IssueChanged(d.Is("label_cleared") || d.Is("opened", "closed", "reopened", "deleted") && d.Labelled())
}

func (d *delivery) pull() []forge.Event {
	return d.OnPull(d.Is("synchronized", "closed", "reopened"), forge.Event{Kind: forge.PullChanged})
}

func (d *delivery) review() []forge.Event {
	return d.OnPull(d.Is("reviewed"), forge.Event{Kind: forge.Reviewed})
}
