package dashboard

import (
	"net/http"
	"strconv"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/store/listing"
)

// detail is a run in the API. It names its fields, so that no prompt reaches a reader and the stored record stays free to grow.
type detail struct {
	listing.Listed
	Created  int64          `json:"created"`
	Node     string         `json:"node,omitempty"`
	Branch   string         `json:"branch,omitempty"`
	Head     string         `json:"head,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	Remedy   string         `json:"remedy,omitempty"`
	Tokens   int64          `json:"tokens"`
	Steps    []stepDetail   `json:"steps"`
	Plans    []planDetail   `json:"plans"`
	Gates    []judge.Result `json:"gates"`
	Criteria []judge.Proof  `json:"criteria"`
}

type stepDetail struct {
	Node    string  `json:"node"`
	Round   int     `json:"round"`
	Attempt int     `json:"attempt,omitempty"`
	Failed  bool    `json:"failed"`
	Summary string  `json:"summary"`
	Started int64   `json:"started"`
	Ended   int64   `json:"ended"`
	Tokens  int64   `json:"tokens"`
	USD     float64 `json:"usd"`
	Aborted bool    `json:"aborted,omitempty"`
	// Reported says that the step's route has its verdict or output.
	Reported bool `json:"reported,omitempty"`
	// Models holds the dollars that went to each model.
	Models map[string]float64 `json:"models,omitempty"`
}

type planDetail struct {
	Number     int           `json:"number"`
	ApprovedBy string        `json:"approved_by,omitempty"`
	Plan       envelope.Plan `json:"plan"`
}

func runJSON(v *visit) error {
	r := v.run
	shown := detail{
		Listed:  v.runView().Listed(),
		Created: r.Created.UnixMilli(), Node: r.Node, Branch: r.Branch, Tokens: r.Spent.Tokens,
		Steps: each(r.Steps, describeStep), Plans: each(r.Plans, describePlan), Gates: append([]judge.Result{}, r.Gates()...), Criteria: []judge.Proof{},
	}
	if r.Stop != nil {
		shown.Reason, shown.Remedy = r.Stop.Reason, r.Stop.Remedy
	}
	if round := r.Round(); round != nil && round.Verdict != nil {
		shown.Criteria = append(shown.Criteria, round.Verdict.Criteria...)
	}
	if round := r.Published(); round != nil {
		shown.Head = round.Head
	}
	return v.json(http.StatusOK, shown)
}

// each never returns nil, which JSON would spell null.
func each[From, To any](items []From, describe func(From) To) []To {
	described := make([]To, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}

func describeStep(s run.Step) stepDetail {
	return stepDetail{s.Node, s.Round, s.Attempt, s.FailedOrRefused(), s.Summary, s.Started.UnixMilli(), s.Ended.UnixMilli(), s.Spent.Tokens, s.Spent.USD, s.Aborted, s.Reported, s.Models}
}

func describePlan(p run.Plan) planDetail {
	described := planDetail{Number: p.Number, Plan: p.Body}
	if p.Approval != nil {
		described.ApprovedBy = p.Approval.By.Login
	}
	return described
}

func (d *Dashboard) listJSON(v *visit) error {
	l, err := d.list(v)
	if err != nil {
		return err
	}
	return v.json(http.StatusOK, l)
}

func (d *Dashboard) trendsJSON(v *visit) error {
	t, err := d.trends(v)
	if err != nil {
		return err
	}
	return v.json(http.StatusOK, t)
}

func (d *Dashboard) eventsJSON(v *visit) error {
	events, err := d.Store.Traces.Events(v.Context(), v.run.ID, int64(v.number("after")), eventsPerPage)
	if err != nil {
		return err
	}
	page := map[string]any{"events": append([]store.Event{}, events...)}
	if len(events) == eventsPerPage {
		page["next"] = v.with("after", strconv.FormatInt(events[len(events)-1].Seq, 10))
	}
	return v.json(http.StatusOK, page)
}
