package decide

import (
	"fmt"
	"time"

	"proofmill/forge"
)

// Write is one thing that is owed to a forge. One of the fields from Comment on is set.
type Write struct {
	// Key finds the write again after a crash.
	Key string `json:"-"`
	// Topic orders writes: those of one topic are made one at a time.
	Topic string `json:"-"`

	Forge  string     `json:"forge"`
	Repo   forge.Repo `json:"repo"`
	Run    string     `json:"run,omitempty"`
	Number int        `json:"number,omitempty"`
	// Thread is where a Comment goes, if not into the conversation.
	Thread forge.Thread `json:"thread,omitzero"`
	// Replaces is set when a pending check of the same name may stand on the commit.
	Replaces bool `json:"replaces,omitempty"`
	// Asked makes a write that has no content of its own due again.
	Asked time.Time `json:"asked,omitzero"`

	Comment  string          `json:"comment,omitempty"`
	ReactTo  int64           `json:"react_to,omitempty"`
	Check    *forge.CheckRun `json:"check,omitempty"`
	PullBody string          `json:"pull_body,omitempty"`
	Close    bool            `json:"close,omitempty"`
	// Reviewer is asked to review a pull request.
	Reviewer string `json:"reviewer,omitempty"`
	// Labels are added to an issue or a pull request.
	Labels []string `json:"labels,omitempty"`
	// Required is a commit whose required check is worked out when the write is made, from all that is then known.
	Required string `json:"required,omitempty"`
	// LookAgain puts the pull request in the inbox, as a delivery about it would.
	LookAgain bool `json:"look_again,omitempty"`
	// Retract deletes the comment that was posted under the same key, if there is one.
	Retract bool `json:"retract,omitempty"`
	// Repair is the key of another write, which may have been made once too often.
	Repair string `json:"mend,omitempty"`
}

// Marker starts a comment, so that it can be found again by its key.
func Marker(key string) string { return forge.MarkerPrefix + key + " -->" }

// Topic names the order of one issue's or pull request's tasks.
func Topic(repoKey string, number int) string { return fmt.Sprintf("%s/%d", repoKey, number) }

// StatusKey is the key of a run's status comment.
func StatusKey(runID string) string { return "status " + runID }

// CheckReportKey is the key of the one comment for all of a pull request's checks.
func CheckReportKey(topic string) string { return "check " + topic }
