package judging

import (
	"cmp"
	"fmt"
	"maps"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/feedback"
	"proofmill/internal/workflow/render"
)

// Doubt sends unverified work back along the node's on_failure edges, once for each tree.
// It returns nil where no edge is left or a change would void a waiver, and the work then goes on as it is.
func (j Judge) Doubt(verdict judge.Verdict, told feedback.Feedback) (*run.Failure, error) {
	round := j.Run.Round()
	at := pipeline.Position{Node: j.Run.Node, Failed: true, Outputs: j.Run.Outputs, Traversals: map[string]int{}, Passive: j.Run.Passive}
	maps.Copy(at.Traversals, j.Run.Traversals)
	if round.ToldDifferences {
		told.Differences = nil
	}
	if !told.Doubts() || round.IsWaived() || round.DoubtedTree == verdict.Tree || j.Run.Setup.Pipeline.Route(at) == "" {
		return nil, nil
	}
	text := cmp.Or(told.Builder, told.Tester)
	template := "doubted"
	if text == "" {
		template, round.ToldDifferences = "differences", true
		for _, d := range told.Differences {
			text += fmt.Sprintf("%s:%d: %s\n", d.Path, d.Line, d.Sentence())
		}
	}
	note, err := render.Note(template, j.Journal.Redact(text))
	if err != nil {
		return nil, err
	}
	round.DoubtedTree, j.Run.Tell = verdict.Tree, map[string]string{envelope.Builder: note}
	if told.Blame == feedback.HollowTests {
		j.Run.Tell = map[string]string{envelope.Tester: note}
	}
	return &run.Failure{Stop: run.Stop{Reason: "Sent back, unverified: " + usertext.Clip(text, 200), Output: text}}, nil
}
