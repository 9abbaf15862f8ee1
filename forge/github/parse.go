package github

import (
	"net/http"
	"strings"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

type delivery struct {
	hosted.Delivery `json:",inline"`

	Label  hosted.Label `json:"label"`
	Review struct {
		ID    int64  `json:"id"`
		State string `json:"state"`
		Body  string `json:"body"`
	} `json:"review"`
	CheckRun struct {
		Name       string     `json:"name"`
		Head       string     `json:"head_sha"`
		Conclusion string     `json:"conclusion"`
		Suite      checkSuite `json:"check_suite"`
	} `json:"check_run"`
	MergeGroup struct {
		Head string `json:"head_sha"`
		Ref  string `json:"head_ref"`
	} `json:"merge_group"`
	Changes struct {
		Base *struct{} `json:"base"`
	} `json:"changes"`
	CheckSuite      checkSuite `json:"check_suite"`
	RequestedAction struct {
		Identifier string `json:"identifier"`
	} `json:"requested_action"`
}

type checkSuite struct {
	Head   string `json:"head_sha"`
	Branch string `json:"head_branch"`
}

func (s checkSuite) ours() bool { return forge.IsRunBranch(s.Branch) }

var readers = map[string]func(*delivery) []forge.Event{
	"issues":                      (*delivery).issue,
	"issue_comment":               (*delivery).Commented,
	"pull_request":                (*delivery).pull,
	"pull_request_review":         (*delivery).review,
	"pull_request_review_comment": (*delivery).remark,
	"push":                        (*delivery).Pushed,
	"merge_group":                 (*delivery).mergeGroup,
	"check_run":                   (*delivery).checkRun,
	"check_suite":                 (*delivery).checkSuite,
	"repository":                  (*delivery).repository,
	"installation":                (*delivery).installed,
	"installation_repositories":   (*delivery).installed,
}

// Parse turns a delivery into events, without a network call.
func (f *Forge) Parse(header http.Header, payload []byte) ([]forge.Event, error) {
	events, err := hosted.Read(readers[header.Get("X-Github-Event")], payload)
	if len(events) > 0 && events[0].Kind == forge.RepoChanged {
		f.places.Forget(events[0].Repo.ID)
	}
	return events, err
}

func (d *delivery) issue() []forge.Event {
	if d.Is("labeled", "unlabeled") {
		return d.IssueChanged(d.Label.Ours())
	}
	return d.IssueChanged(d.Is("opened", "closed", "reopened", "deleted", "transferred") && d.Labelled())
}

func (d *delivery) pull() []forge.Event {
	retargeted := d.Is("edited") && d.Changes.Base != nil
	return d.PullChanged(retargeted || d.Is("opened", "synchronize", "closed", "reopened", "stacked", "unstacked"))
}

func (d *delivery) mergeGroup() []forge.Event {
	event, ok := queued(d.MergeGroup.Ref, d.MergeGroup.Head)
	return d.Hint(ok && d.Is("checks_requested"), event)
}

func (d *delivery) review() []forge.Event {
	state := strings.ToLower(d.Review.State)
	approvals := d.ApprovalsChanged(d.Is("dismissed") || d.Is("submitted") && (state == "approved" || state == "changes_requested"))
	if state == "changes_requested" {
		return append(d.OnPull(d.Is("submitted"), hosted.Reviewed(d.Review.ID)), approvals...)
	}
	return append(d.Remarked(d.Is("submitted") && !d.Sender.User().Bot, d.Review.Body), approvals...)
}

func (d *delivery) remark() []forge.Event {
	return d.Remarked(d.Is("created") && !d.Sender.User().Bot, d.Comment.Body)
}

// checkRun needs no branch for a press of a button: GitHub sends those only to the check's own App.
func (d *delivery) checkRun() []forge.Event {
	run, ours := d.CheckRun, hosted.OurCheck(d.CheckRun.Name)
	switch d.Action {
	case "completed":
		return d.Hint(!ours && failing(run.Conclusion) && run.Suite.ours(), hosted.CIFailed(d.Repo(), run.Head, run.Name))
	case "rerequested":
		return d.Hint(ours, forge.Event{Kind: forge.Rerun, Head: run.Head})
	case "requested_action":
		return d.Hint(ours && d.RequestedAction.Identifier == signOffAction, forge.Event{Kind: forge.SignedOff, Head: run.Head})
	}
	return nil
}

func (d *delivery) checkSuite() []forge.Event {
	return d.Hint(d.Is("rerequested") && d.CheckSuite.ours(), forge.Event{Kind: forge.Rerun, Head: d.CheckSuite.Head})
}

func (d *delivery) repository() []forge.Event {
	return d.Hint(d.Is("created", "renamed", "transferred"), forge.Event{Kind: forge.RepoChanged})
}

func (d *delivery) installed() []forge.Event {
	if !d.Is("created", "added", "unsuspend", "new_permissions_accepted") {
		return nil
	}
	return []forge.Event{{Kind: forge.Installed, Repo: d.Repo(), Actor: d.Sender.User()}}
}
