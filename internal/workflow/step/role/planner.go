package role

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/amend"
	"proofmill/internal/workflow/render"
)

var (
	criterionID = regexp.MustCompile(`^[\w.-]{1,32}$`)
	tagName     = regexp.MustCompile(`^[\w][\w./+-]{0,99}$`)
)

func (s *Play) checkPlan(_ context.Context, fields map[string]any) error {
	plan, err := envelope.As[envelope.Plan](fields)
	switch {
	case err != nil || len(plan.Questions) > 0 || plan.NoChange != "":
		return err
	case strings.TrimSpace(plan.Summary) == "":
		return errors.New("summary is blank")
	case plan.Version != "" && !tagName.MatchString(plan.Version):
		return fmt.Errorf("version %q cannot name a tag", plan.Version)
	case amend.ScopeSize(plan) > amend.MaxScope:
		return errors.New("writes and changes_tests are too long to show to a person; use globs")
	}
	return errors.Join(checkPaths(plan.Writes), checkPaths(plan.ChangesRunner), s.checkCriteria(plan.Criteria), render.CheckSubject(s.Run, plan))
}

func checkPaths(patterns []string) error {
	for _, pattern := range patterns {
		if cause, remedy := config.CheckPattern(pattern); cause != "" {
			return fmt.Errorf("%s; %s", cause, remedy)
		}
	}
	return nil
}

func (s *Play) checkCriteria(criteria []judge.Criterion) error {
	proofs := append([]string{""}, judge.Proofs...)
	for _, name := range append(gates.Known(s.Run.Setup.Config), s.Run.Setup.LinterNames()...) {
		proofs = append(proofs, judge.GatePrefix+name)
	}
	seen := map[string]bool{}
	for _, criterion := range criteria {
		if !criterionID.MatchString(criterion.ID) || seen[criterion.ID] {
			return fmt.Errorf("the criterion id %q is not a short name of its own, such as C1", criterion.ID)
		}
		seen[criterion.ID] = true
		if !slices.Contains(proofs, criterion.Proof) {
			return fmt.Errorf("criterion %s has the unknown proof %q; a gate:NAME must name a gate of the repository's config", criterion.ID, criterion.Proof)
		}
	}
	return nil
}

func (s *Play) acceptPlan(ctx context.Context, fields map[string]any, _ string) (run.Outcome, error) {
	body, err := envelope.As[envelope.Plan](fields)
	if err != nil {
		return nil, err
	}
	s.Run.Questions = body.Questions
	if len(body.Questions) > 0 {
		return run.Pause{For: run.ForAnswers, Resume: run.Prepare}, nil
	}
	if body.NoChange != "" || len(body.Writes) == 0 {
		return s.NothingToChange(cmp.Or(body.NoChange, body.Summary)), nil
	}
	if s.escalates(body) {
		s.Run.Escalated, s.Record.Summary = true, "The work is large, so it moves to the pipeline "+s.Run.Setup.Config.Large+"."
		return run.Goto{Node: run.Prepare}, nil
	}
	s.shape(&body)
	if len(body.Writes) == 0 {
		return s.NothingToChange("The plan needs only protected files, which a person must change: " + body.Summary), nil
	}
	plan, err := s.Amender.Describe(ctx, body)
	if err != nil {
		return nil, err
	}
	if draft := s.Run.Plan(); draft != nil && draft.Posted == "" {
		s.Run.Plans = s.Run.Plans[:len(s.Run.Plans)-1]
	}
	s.allowFragment(&plan)
	plan.Number = len(s.Run.Plans) + 1
	s.Run.Plans = append(s.Run.Plans, plan)
	return nil, nil
}

func (s *Play) escalates(body envelope.Plan) bool {
	large := s.Run.Setup.Config.Large
	chosen := s.Run.Requested != "" || s.Run.Brief.Pipeline != "" || s.Run.Escalated
	return body.Size == "large" && large != "" && !chosen && !strings.EqualFold(large, s.Run.Setup.Pipeline.Name)
}

// shape applies what the brief, the pipeline and the config have already settled.
func (s *Play) shape(body *envelope.Plan) {
	node := s.Node()
	body.Criteria = withOwnCriteria(body.Criteria, s.Run.Brief.Criteria)
	for i := range body.Criteria {
		body.Criteria[i].Proof = cmp.Or(body.Criteria[i].Proof, node.DefaultProof)
	}
	var writes []string
	for _, pattern := range slices.Concat(body.Writes, node.AddsWrites) {
		pattern = strings.TrimPrefix(path.Clean(pattern), "/")
		if pattern == "." || pattern == "" {
			pattern = "**"
		}
		if s.Run.Setup.Config.IsProtected(pattern) {
			body.Risks = append(body.Risks, fmt.Sprintf("The planner also wanted `%s`, which is protected and will not be written.", pattern))
		} else if !slices.Contains(writes, pattern) {
			writes = append(writes, pattern)
		}
	}
	body.Writes = writes
}

// withOwnCriteria puts the brief's criteria into the plan word for word. Each replaces the
// planner's criterion with the same words, or else the criterion at the same position.
func withOwnCriteria(planned []judge.Criterion, own []string) []judge.Criterion {
	ownSlugs := make([]string, len(own))
	for i, text := range own {
		ownSlugs[i] = brief.Slug(text)
	}
	for i, text := range own {
		at := slices.IndexFunc(planned, func(c judge.Criterion) bool { return brief.Slug(c.Text) == ownSlugs[i] })
		if at < 0 && i < len(planned) && !slices.Contains(ownSlugs, brief.Slug(planned[i].Text)) {
			at = i
		}
		if at < 0 {
			at, planned = len(planned), append(planned, judge.Criterion{ID: freeID(planned)})
		}
		planned[at].Text = text
		if planned[at].Priority != judge.Manual {
			planned[at].Priority = judge.Must
		}
	}
	return planned
}

func freeID(criteria []judge.Criterion) string {
	for n := len(criteria) + 1; ; n++ {
		if id := fmt.Sprintf("C%d", n); !slices.ContainsFunc(criteria, func(c judge.Criterion) bool { return c.ID == id }) {
			return id
		}
	}
}
