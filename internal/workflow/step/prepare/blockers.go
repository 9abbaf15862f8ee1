package prepare

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/step"
)

// checkBlockers waits for what the brief depends on, and for a fix that somebody else has open.
func (s Prepare) checkBlockers(ctx context.Context) (run.Outcome, error) {
	s.Run.Blockers = nil
	for _, name := range s.Run.Brief.DependsOn {
		open, err := s.stillOpen(ctx, name)
		if errors.Is(err, forge.ErrGone) {
			return step.Misconfigured(fmt.Sprintf("The brief depends on `%s`, which does not exist.", name), "Correct `depends_on`.", nil), nil
		}
		if err != nil {
			return nil, err
		}
		if open {
			s.Run.Blockers = append(s.Run.Blockers, name)
		}
	}
	issues, hosted := s.Forge.(Tracker)
	if hosted && len(s.Run.Blockers) == 0 {
		return s.checkLinks(ctx, issues)
	}
	if len(s.Run.Blockers) > 0 {
		return run.Pause{For: run.ForDependency}, nil
	}
	return nil, nil
}

func (s Prepare) checkLinks(ctx context.Context, issues Tracker) (run.Outcome, error) {
	blockers, err := issues.Blockers(ctx, s.issue())
	for _, number := range blockers {
		s.Run.Blockers = append(s.Run.Blockers, strconv.Itoa(number))
	}
	if err != nil || len(blockers) > 0 {
		return run.Pause{For: run.ForDependency}, err
	}
	if s.Run.PastFixes || s.Run.Setup != nil {
		return nil, nil
	}
	fixes, err := issues.Fixes(ctx, s.issue())
	for _, pull := range fixes {
		s.Run.Blockers = append(s.Run.Blockers, pull.URL)
	}
	if len(fixes) > 0 {
		return run.Pause{For: run.ForOtherFix}, err
	}
	return nil, err
}

func (s Prepare) stillOpen(ctx context.Context, name string) (bool, error) {
	issues, hosted := s.Forge.(Tracker)
	if number, err := strconv.Atoi(name); hosted && err == nil {
		if number == s.Run.Issue {
			return false, nil
		}
		issue, err := issues.Issue(ctx, forge.Ref{Repo: s.Run.Repo, Number: number})
		if err != nil || !issue.Open {
			return false, err
		}
		other, err := s.Store.RunAt(ctx, s.Run.RepoKey(), number)
		return other.Merged == "", store.IgnoreNotFound(err)
	}
	other, err := s.Store.RunOfChange(ctx, s.Run.RepoKey(), strings.TrimSuffix(name, ".md"))
	if other.Merged != "" || hosted {
		return other.Merged == "", store.IgnoreNotFound(err)
	}
	briefs, _ := brief.ReadFolder(filepath.Dir(s.Run.Brief.Path)) // one that cannot be read is not done
	sibling, found := brief.Find(briefs, name)
	if !found {
		if errors.Is(err, store.ErrNotFound) {
			return false, forge.ErrGone
		}
		return true, err
	}
	other, err = s.Store.RunOfChange(ctx, s.Run.RepoKey(), sibling.Change)
	return !sibling.Done && other.Merged == "", store.IgnoreNotFound(err)
}
