package run

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"proofmill/internal/agent"
)

// Step is one visit to a node. Trace events name it by its index in Steps.
type Step struct {
	Node    string             `json:"node"`
	Round   int                `json:"round"`
	Role    string             `json:"role,omitempty"`
	Agent   *agent.Description `json:"agent,omitempty"`
	Attempt int                `json:"attempt,omitempty"`
	Started time.Time          `json:"started"`
	Ended   time.Time          `json:"ended"`
	Failed  bool               `json:"failed,omitempty"`
	Summary string             `json:"summary,omitempty"`
	// Aborted is set beside Failed when the run was stopped during the step.
	Aborted bool `json:"aborted,omitempty"`
	// Reported is set when the run's files hold the step's Report.
	Reported bool `json:"reported,omitempty"`
	// RefusedBy names the blocking gates that failed.
	RefusedBy  []string `json:"refused_by,omitempty"`
	RolledBack []string `json:"rolled_back,omitempty"`
	Spent      Spend    `json:"spent,omitzero"`
	// Models holds the dollars that went to each model that the agent called.
	Models map[string]float64 `json:"models,omitempty"`
}

// Period is a stretch of time.
type Period struct{ From, To time.Time }

// FailedOrRefused is also true of a check's gates, whose step finishes cleanly whatever the verdict.
func (s Step) FailedOrRefused() bool { return s.Failed || len(s.RefusedBy) > 0 }

// NoteCall adds the cost of one call to a model.
func (s *Step) NoteCall(model string, usd float64) {
	if model == "" {
		return
	}
	if s.Models == nil {
		s.Models = map[string]float64{}
	}
	s.Models[model] += usd
}

// Called lists the models that the step called, the dearest first.
func (s Step) Called() []string {
	return slices.SortedFunc(maps.Keys(s.Models), func(a, b string) int { return cmp.Or(cmp.Compare(s.Models[b], s.Models[a]), cmp.Compare(a, b)) })
}

// ModelOf names the model that last played a role: the one that was called, or failing that the agent's setting or kind.
func (p Progress) ModelOf(role string) string {
	for _, step := range slices.Backward(p.Steps) {
		if step.Role == role && step.Agent != nil {
			return cmp.Or(append(step.Called(), step.Agent.Model, step.Agent.Kind)...)
		}
	}
	return ""
}
