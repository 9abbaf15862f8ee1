package role

import (
	"context"
	"errors"
	"time"

	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/journal"
	"proofmill/internal/workflow/render"
)

// Answer has a read-only agent answer a person's question.
type Answer struct {
	*Play
	Aside run.Aside
}

// Do reads the published commit for a question in a review, and otherwise the latest work.
func (s Answer) Do(ctx context.Context) (result run.AsideResult, err error) {
	aside := s.Aside
	if published := s.Run.Published(); published != nil && (aside.Asked.InReview || published == s.Run.Round()) {
		s.Run.Rounds = s.Run.Rounds[:published.Number]
		published.Work = published.Head
	}
	s.Journal.Add(journal.EventNode, run.Answer)
	s.question = &render.Question{Talk: aside.Talk, Thread: aside.Asked.Thread}
	defer func() {
		s.question, s.Record.Ended, s.Record.Summary = nil, time.Now(), "Answered a question."
		if result.Trouble != "" || err != nil {
			s.Record.Summary = "A question was not answered."
			s.Journal.Add(agent.EventLog, errors.Join(errors.New(result.Trouble), err).Error())
		}
		s.Journal.Add(journal.EventPassed, s.Record.Summary)
		result.Step, result.Spent, result.Calls = new(s.Record), s.Run.Spent, s.Run.Calls
	}()
	if _, err := s.Dir.Workbench(ctx); err != nil {
		return result, err
	}
	result.Commit = s.Run.Round().Work
	fields, _, outcome, err := s.perform(ctx, &pipeline.Node{Role: envelope.Scout}, part{from: result.Commit, check: s.checkReport})
	if failure, failed := outcome.(*run.Failure); failed {
		result.Trouble = s.Journal.Redact(failure.Stop.Reason)
	} else if err == nil {
		result.Answer, err = envelope.As[envelope.Report](fields)
	}
	return result, err
}
