package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/markdown"
)

const maintainer = "maintainer"

// folded matches what a forge shows only after a click, and the tags around small print.
var folded = regexp.MustCompile(`(?s)<details>.*?</details>\n*|</?sub>`)

// journey plays the people, and shows what they would see.
func (s *stage) journey(ctx context.Context) error {
	db, err := store.Open(ctx, "", s.data())
	if err != nil {
		return err
	}
	defer db.Close()
	w := &watcher{stage: s, db: db, progress: terminal.NewProgress(os.Stdout)}

	heading("1. A maintainer labels an issue `proofmill`")
	quote(s.issue)
	title, body, _ := strings.Cut(s.issue, "\n\n")
	w.number = s.repo.OpenIssue("reporter", title, body)
	s.repo.Label(maintainer, w.number, forge.Label)
	fmt.Println("The suite runs on the base before any agent is called. Go compiles it once, which takes a while.")
	if err := w.follow(ctx, run.Waiting); err != nil {
		return err
	}
	if err := w.showComment(ctx, "2. proofmill posts a plan", "plan "); err != nil {
		return err
	}
	s.repo.Comment("reporter", w.number, "/approve")
	if err := w.showComment(ctx, "3. The reporter, who has no write access, comments /approve", "reply "); err != nil {
		return err
	}
	heading("4. The maintainer comments /approve")
	s.repo.Comment(maintainer, w.number, "/approve")
	if err := w.follow(ctx, run.Accepted); err != nil {
		return err
	}
	return w.showPull(ctx)
}

type watcher struct {
	*stage
	db       *store.Store
	progress *terminal.Progress
	number   int
	run      run.Run
	seen     int64
}

// follow shows the run's steps until it has moved on to a state other than running.
func (w *watcher) follow(ctx context.Context, want run.State) error {
	defer w.progress.Rest()
	steps := len(w.run.Steps)
	err := w.until(ctx, func() (_ bool, err error) {
		w.run, err = w.db.RunAt(ctx, run.RepoKey("github", w.repo.Repo()), w.number)
		if errors.Is(err, store.ErrNotFound) {
			return false, nil
		}
		events, eventsErr := w.db.Traces.Events(ctx, w.run.ID, w.seen, 10000)
		for _, event := range events {
			w.progress.Show(w.run.ID, event)
			w.seen = event.Seq
		}
		return w.run.State != run.Running && (len(w.run.Steps) > steps || w.run.Stop != nil), errors.Join(err, eventsErr)
	})
	switch {
	case err == nil && w.run.Stop != nil:
		return fmt.Errorf("%s\n%s", w.run.Stop.Reason, w.run.Stop.Output)
	case err == nil && (w.run.State != want || w.run.Waiting == run.ForAnswers):
		return fmt.Errorf("the run waits for %s, which the demo cannot give", w.run.Waiting)
	}
	return err
}

func (w *watcher) showComment(ctx context.Context, title, kind string) error {
	return w.until(ctx, func() (bool, error) {
		comments := w.repo.Comments(w.number)
		at := slices.IndexFunc(comments, func(c forge.Comment) bool { return strings.HasPrefix(c.Body, forge.MarkerPrefix+kind) })
		if at >= 0 {
			heading(title)
			quote(comments[at].Body)
		}
		return at >= 0, nil
	})
}

func (w *watcher) showPull(ctx context.Context) error {
	// The status comment is the last write of a run.
	if err := w.until(ctx, func() (bool, error) { return strings.Contains(w.repo.Comments(w.number)[0].Body, "Opened"), nil }); err != nil {
		return err
	}
	pull := w.repo.Pulls()[0]
	heading(fmt.Sprintf("5. Pull request #%d opens: %s", pull.Number, pull.Title))
	quote(pull.Body)
	heading("6. Its checks")
	var rows [][]string
	for _, check := range w.repo.Checks(pull.Head) {
		rows = append(rows, []string{string(check.Conclusion), check.Name, check.Title})
	}
	return terminal.Table(os.Stdout, rows)
}

func heading(text string) { fmt.Printf("\n━━ %s\n\n", text) }

func quote(body string) {
	for line := range strings.Lines(strings.TrimSpace(folded.ReplaceAllString(markdown.Visible(body), ""))) {
		fmt.Print("  │ ", line)
	}
	fmt.Print("\n\n")
}
