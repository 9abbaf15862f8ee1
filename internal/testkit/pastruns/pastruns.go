// Package pastruns stores made-up runs, for tests of what shows them.
package pastruns

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"sync"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/workflow/ruleset"
)

// Spec describes a run. An accepted one has something on every page.
type Spec struct {
	ID string
	// Forge is github, Pipeline default and State accepted, unless they are set.
	Forge, Pipeline string
	State           run.State
	Repo            forge.Repo
	Issue           int
	Model           string
	Age             time.Duration
	// FirstTry leaves out the attempt that a gate sends back.
	FirstTry, Merged bool
	// Unproved adds a must criterion that only a person can judge. Closed is its pull request, unmerged.
	Unproved, Closed bool
	// Mark ends every text that a person, an agent or a program wrote.
	Mark string
	// Edit, if set, changes the run before it is stored.
	Edit func(*run.Run)
}

// Open returns an empty store; in SQLite if the address is empty.
func Open(t testing.TB, address, dir string) *store.Store {
	t.Helper()
	db, err := store.Open(t.Context(), address, dir)
	harness.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

var builtIn = sync.OnceValues(func() (ruleset.Rules, error) { return ruleset.Files{}.Read(nil) })

// Add stores a run that no worker will take up.
func Add(t testing.TB, db *store.Store, s Spec) {
	t.Helper()
	s.Forge, s.Pipeline, s.State = cmp.Or(s.Forge, "github"), cmp.Or(s.Pipeline, "default"), cmp.Or(s.State, run.Accepted)
	rules, err := builtIn()
	harness.Must(t, err)
	flow, err := rules.Load(s.Pipeline)
	harness.Must(t, err)
	began := time.Now().Add(-s.Age)
	r := run.Run{ID: s.ID, Forge: s.Forge, Repo: s.Repo, Issue: s.Issue, Starter: forge.User{Login: "maintainer"}, State: s.State, Created: began, Updated: began}
	r.Setup, r.IssueURL = &run.Setup{Pipeline: flow}, fmt.Sprintf("https://forge.example/%s/issues/%d", s.Repo.Name, s.Issue)
	r.Brief = brief.Brief{Title: "Range leaves out its upper bound" + s.Mark, Body: "`Range(1, 3)` gives `[1 2]`." + s.Mark}
	r.Plans = s.plans(began)
	s.walk(&r)
	files := map[string][]byte{}
	maps.Copy(files, s.settle(&r))
	if s.Edit != nil {
		s.Edit(&r)
	}
	if !s.FirstTry && len(r.Steps) > Refusal {
		files[run.ReportFile(Refusal)], err = json.Marshal(s.refusal())
		harness.Must(t, err)
	}
	_, err = db.Create(t.Context(), r, store.Change{Files: files, Decide: func(r run.Run) (run.Run, store.Effects, error) { return r, store.Effects{}, nil }})
	harness.Must(t, err)
	harness.Must(t, db.ChargeCall(t.Context(), r, s.Model, r.Spent))
}

// Refusal is the step at which a gate sends the first attempt back.
const Refusal = 6

// walk takes the steps up to the node at which a run in this state stands.
func (s Spec) walk(r *run.Run) {
	path := []string{run.Prepare, "plan", "approve", "test", "red", "build", "gates", "build", "gates", "review", "publish", "necessity"}
	if s.FirstTry {
		path = append(path[:5], path[7:]...)
	}
	taken := cmp.Or(map[run.State]int{run.Waiting: 3, run.Running: 7, run.Refused: 7, run.Failed: 4, run.Aborted: 5}[s.State], len(path))
	roles, calls := map[string]string{"plan": "planner", "test": "tester", "build": "builder", "review": "reviewer"}, map[string]int{}
	for i, node := range path[:taken] {
		step := run.Step{Node: node, Round: 1, Role: roles[node], Started: r.Created, Ended: r.Created.Add(9 * time.Second), Summary: "It did its part." + s.Mark}
		if step.Role != "" {
			calls[node]++
			step.Agent, step.Attempt, step.Ended = &agent.Description{Kind: "claude", Model: s.Model}, calls[node], r.Created.Add(83*time.Second)
			step.Spent = run.Spend{Tokens: 48200, USD: 0.25}
		}
		if node == "gates" && i == Refusal && !s.FirstTry {
			step.Failed, step.Reported, step.RefusedBy, step.Summary = true, true, []string{"tests"}, "Refused by `tests`."
		}
		r.Steps, r.Spent = append(r.Steps, step), r.Spent.Plus(step.Spent)
	}
	r.Node = path[min(taken, len(path)-1)]
}

func (s Spec) settle(r *run.Run) map[string][]byte {
	switch s.State {
	case run.Waiting:
		r.Waiting, r.Node, r.Plans[1].Approval = run.ForApproval, "approve", nil
		return nil
	case run.Running:
		return nil
	case run.Accepted:
		r.Rounds, r.Branch = []run.Round{{Number: 1, Base: base, Head: head, Verdict: s.verdict()}}, "proofmill/range"
		r.Pull = &forge.Pull{Number: s.Issue + 1, URL: "https://forge.example/pull"}
		r.PullClosed = s.Closed || s.Merged
		if s.Merged {
			r.Merged = head
		}
		return map[string][]byte{run.PatchFile(1): s.patch(), run.EvidenceFile(head): []byte(`{"payload": ""}`)}
	}
	r.Stop = &run.Stop{Reason: "The gate `tests` failed." + s.Mark, Remedy: "Retry with a hint." + s.Mark, Output: "FAIL TestRange" + s.Mark}
	return nil
}

// Trace adds events to a step of a stored run.
func Trace(t testing.TB, db *store.Store, runID string, events ...store.Event) {
	t.Helper()
	lease, err := db.LeaseRun(t.Context(), runID, time.Hour)
	harness.Must(t, err)
	harness.Must(t, db.Traces.Add(t.Context(), lease, events))
	harness.Must(t, db.Renew(t.Context(), lease, 0))
}

// Log is what an accepted run's gate printed.
func (s Spec) Log() []byte { return []byte(s.Mark + "ok pager 0.01s") }

// Screenshot is the PNG that an accepted run's gate kept.
var Screenshot = sync.OnceValue(func() []byte {
	canvas := image.NewRGBA(image.Rect(0, 0, 320, 200))
	draw.Draw(canvas, canvas.Rect, image.NewUniform(color.Gray{Y: 200}), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, canvas) // a buffer takes it
	return encoded.Bytes()
})

// AddWhole also stores the run's log, its screenshot and its planner's transcript.
func AddWhole(t testing.TB, db *store.Store, s Spec) {
	t.Helper()
	Add(t, db, s)
	for _, content := range [][]byte{s.Log(), Screenshot()} {
		_, err := db.Shared(run.RepoKey(cmp.Or(s.Forge, "github"), s.Repo)).KeepBlob(t.Context(), content)
		harness.Must(t, err)
	}
	var events []store.Event
	for _, said := range [][2]string{
		{"node", "plan"}, {"prompt", Prompt + string(bytes.Repeat([]byte("\nMore of it."), 20))}, {"tool", "cat range.go"},
		{"text", "The loop stops one short."}, {"envelope", `{"summary": "Include the upper bound"}`}, {"passed", "It did its part."},
	} {
		events = append(events, store.Event{Step: 1, At: time.Now().UnixMilli(), Kind: said[0], Text: said[1] + s.Mark})
	}
	Trace(t, db, s.ID, events...)
}

// Prompt stands in the transcript, and nowhere else.
const Prompt = "Propose a plan for this brief."
