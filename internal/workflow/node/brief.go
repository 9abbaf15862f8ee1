package node

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/command"
)

// tracker is a forge whose briefs are issues.
type tracker interface {
	Issue(ctx context.Context, ref forge.Ref) (forge.Issue, error)
	Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CanWrite(ctx context.Context, repo forge.Repo, user forge.User) (bool, error)
	Blockers(ctx context.Context, ref forge.Ref) ([]int, error)
	Fixes(ctx context.Context, ref forge.Ref) ([]forge.Pull, error)
}

func (s *Session) issue() forge.Ref { return forge.Ref{Repo: s.r.Repo, Number: s.r.Issue} }

// readBrief is the only place that does, so edits after approval never reach an agent.
func (s *Session) readBrief(ctx context.Context) (Outcome, error) {
	issues, hosted := s.code.(tracker)
	if !hosted {
		if s.r.Brief.Path == "" || len(s.r.Steps) == 0 {
			return Outcome{}, nil // the command line has just read it
		}
		read, err := brief.Read(s.r.Brief.Path)
		if err != nil {
			return misconfigured("The brief cannot be read.", "Correct it.", err), nil
		}
		s.r.Brief = read
		return Outcome{}, nil
	}
	issue, err := issues.Issue(ctx, s.issue())
	if err != nil {
		return Outcome{}, err
	}
	s.r.IssueURL, s.r.Author = issue.URL, issue.Author
	if s.r.Brief, err = brief.FromIssue(issue.Title, issue.Body); err != nil {
		return misconfigured("The issue's front matter cannot be read.", "Edit the issue.", err), nil
	}
	thread, err := s.thread(ctx, issues)
	if err != nil {
		return Outcome{}, err
	}
	s.r.Brief.TakeThread(thread, issue.Author.Login)
	return Outcome{}, s.readLinked(ctx, issues)
}

// readLinked passes over what is no issue, such as a pull request, but only so often.
func (s *Session) readLinked(ctx context.Context, issues tracker) error {
	numbers := slices.DeleteFunc(s.r.Brief.References(s.r.Repo.Name), func(number int) bool { return number == s.r.Issue })
	for _, number := range numbers[:min(len(numbers), 2*brief.MaxLinked)] {
		linked, err := issues.Issue(ctx, forge.Ref{Repo: s.r.Repo, Number: number})
		if _, passing := errors.AsType[*forge.UnavailableError](err); passing {
			return err
		}
		if err == nil && len(s.r.Brief.Linked) < brief.MaxLinked {
			s.r.Brief.Linked = append(s.r.Brief.Linked, brief.Link(number, linked.Title, linked.Body))
		}
	}
	return nil
}

func (s *Session) thread(ctx context.Context, issues tracker) ([]brief.Remark, error) {
	comments, err := issues.Comments(ctx, s.issue())
	if err != nil {
		return nil, err
	}
	trusted := map[int64]bool{s.r.Author.ID: true}
	var thread []brief.Remark
	for _, comment := range comments {
		author, body := comment.Author, comment.Body
		if author.Bot || author.ID == 0 || strings.HasPrefix(body, forge.MarkerPrefix) || command.Words(body) == "" || isOnlyCommand(body) {
			continue
		}
		if _, asked := trusted[author.ID]; !asked {
			if trusted[author.ID], err = issues.CanWrite(ctx, s.r.Repo, author); err != nil {
				return nil, err
			}
		}
		if trusted[author.ID] {
			thread = append(thread, brief.Remark{Author: author.Login, Text: command.Words(body)})
		}
	}
	return thread, nil
}

func (s *Session) briefCaveats() []string {
	if s.r.Brief.Unread == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The thread is too long to read whole: agents see the author's first comments and the latest ones, "+
		"but not %d in between. Put what matters from those in the issue's body.", s.r.Brief.Unread)}
}

func isOnlyCommand(body string) bool {
	return strings.HasPrefix(strings.TrimSpace(body), "/") && len(command.Parse(body)) > 0
}

// checkBlockers waits for what the brief depends on, and for a fix that somebody else has open.
func (s *Session) checkBlockers(ctx context.Context) (Outcome, error) {
	s.r.Blockers = nil
	for _, name := range s.r.Brief.DependsOn {
		open, err := s.stillOpen(ctx, name)
		if errors.Is(err, forge.ErrGone) {
			return misconfigured(fmt.Sprintf("The brief depends on `%s`, which does not exist.", name), "Correct `depends_on`.", nil), nil
		}
		if err != nil {
			return Outcome{}, err
		}
		if open {
			s.r.Blockers = append(s.r.Blockers, name)
		}
	}
	issues, hosted := s.code.(tracker)
	if hosted && len(s.r.Blockers) == 0 {
		return s.checkLinks(ctx, issues)
	}
	if len(s.r.Blockers) > 0 {
		return Outcome{Wait: run.ForDependency}, nil
	}
	return Outcome{}, nil
}

func (s *Session) checkLinks(ctx context.Context, issues tracker) (Outcome, error) {
	blockers, err := issues.Blockers(ctx, s.issue())
	for _, number := range blockers {
		s.r.Blockers = append(s.r.Blockers, strconv.Itoa(number))
	}
	if err != nil || len(blockers) > 0 {
		return Outcome{Wait: run.ForDependency}, err
	}
	if s.r.PastFixes || s.r.Setup != nil {
		return Outcome{}, nil
	}
	fixes, err := issues.Fixes(ctx, s.issue())
	for _, pull := range fixes {
		s.r.Blockers = append(s.r.Blockers, pull.URL)
	}
	if len(fixes) > 0 {
		return Outcome{Wait: run.ForOtherFix}, err
	}
	return Outcome{}, err
}

func (s *Session) stillOpen(ctx context.Context, name string) (bool, error) {
	issues, hosted := s.code.(tracker)
	if number, err := strconv.Atoi(name); hosted && err == nil {
		if number == s.r.Issue {
			return false, nil
		}
		issue, err := issues.Issue(ctx, forge.Ref{Repo: s.r.Repo, Number: number})
		if err != nil || !issue.Open {
			return false, err
		}
		other, err := s.Store.RunAt(ctx, s.r.RepoKey(), number)
		return other.Merged == "", ignoreMissing(err)
	}
	other, err := s.Store.RunOfChange(ctx, s.r.RepoKey(), strings.TrimSuffix(name, ".md"))
	if other.Merged != "" || hosted {
		return other.Merged == "", ignoreMissing(err)
	}
	briefs, _ := brief.ReadFolder(filepath.Dir(s.r.Brief.Path)) // one that cannot be read is not done
	sibling, found := brief.Find(briefs, name)
	if !found {
		if errors.Is(err, store.ErrNotFound) {
			return false, forge.ErrGone
		}
		return true, err
	}
	other, err = s.Store.RunOfChange(ctx, s.r.RepoKey(), sibling.Change)
	return !sibling.Done && other.Merged == "", ignoreMissing(err)
}

func ignoreMissing(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
