package prepare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
	"proofmill/internal/workflow/step"
)

// Tracker is a forge whose briefs are issues.
type Tracker interface {
	Issue(ctx context.Context, ref forge.Ref) (forge.Issue, error)
	Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CanWrite(ctx context.Context, repo forge.Repo, user forge.User) (bool, error)
	Blockers(ctx context.Context, ref forge.Ref) ([]int, error)
	Fixes(ctx context.Context, ref forge.Ref) ([]forge.Pull, error)
}

func (s Prepare) issue() forge.Ref { return forge.Ref{Repo: s.Run.Repo, Number: s.Run.Issue} }

// readBrief is the only place that reads the brief, so edits after approval never reach an agent.
func (s Prepare) readBrief(ctx context.Context) (run.Outcome, error) {
	issues, hosted := s.Forge.(Tracker)
	if !hosted {
		if s.Run.Brief.Path == "" || len(s.Run.Steps) == 0 {
			return nil, nil // the command line has just read it
		}
		read, err := brief.Read(s.Run.Brief.Path)
		if err != nil {
			return step.Misconfigured("The brief cannot be read.", "Correct it.", err), nil
		}
		s.Run.Brief = read
		return nil, nil
	}
	issue, err := issues.Issue(ctx, s.issue())
	if err != nil {
		return nil, err
	}
	s.Run.IssueURL, s.Run.Author = issue.URL, issue.Author
	if s.Run.Brief, err = brief.FromIssue(issue.Title, issue.Body); err != nil {
		return step.Misconfigured("The issue's front matter cannot be read.", "Edit the issue.", err), nil
	}
	thread, err := s.thread(ctx, issues)
	if err != nil {
		return nil, err
	}
	s.Run.Brief.TakeThread(thread, issue.Author.Login)
	return nil, s.readLinked(ctx, issues)
}

// readLinked skips a bounded number of references that are not issues, such as pull requests.
func (s Prepare) readLinked(ctx context.Context, issues Tracker) error {
	numbers := slices.DeleteFunc(s.Run.Brief.References(s.Run.Repo.Name), func(number int) bool { return number == s.Run.Issue })
	for _, number := range numbers[:min(len(numbers), 2*brief.MaxLinked)] {
		linked, err := issues.Issue(ctx, forge.Ref{Repo: s.Run.Repo, Number: number})
		if _, transient := errors.AsType[*forge.UnavailableError](err); transient {
			return err
		}
		if err == nil && len(s.Run.Brief.Linked) < brief.MaxLinked {
			s.Run.Brief.Linked = append(s.Run.Brief.Linked, brief.Link(number, linked.Title, linked.Body))
		}
	}
	return nil
}

func (s Prepare) thread(ctx context.Context, issues Tracker) ([]brief.Remark, error) {
	comments, err := issues.Comments(ctx, s.issue())
	if err != nil {
		return nil, err
	}
	trusted := map[int64]bool{s.Run.Author.ID: true}
	var thread []brief.Remark
	for _, comment := range comments {
		author, body := comment.Author, comment.Body
		if author.Bot || author.ID == 0 || strings.HasPrefix(body, forge.MarkerPrefix) || command.Words(body) == "" || isOnlyCommand(body) {
			continue
		}
		if _, asked := trusted[author.ID]; !asked {
			if trusted[author.ID], err = issues.CanWrite(ctx, s.Run.Repo, author); err != nil {
				return nil, err
			}
		}
		if trusted[author.ID] {
			thread = append(thread, brief.Remark{Author: author.Login, Text: command.Words(body)})
		}
	}
	return thread, nil
}

func (s Prepare) briefCaveats() []string {
	if s.Run.Brief.Unread == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The thread is too long to read whole: agents see the author's first comments and the latest ones, "+
		"but not %d in between. Put what matters from those in the issue's body.", s.Run.Brief.Unread)}
}

func isOnlyCommand(body string) bool {
	return strings.HasPrefix(strings.TrimSpace(body), "/") && len(command.Parse(body)) > 0
}
