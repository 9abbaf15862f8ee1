package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/text/secrets"
)

// objects lists what the run needs and the base branch does not hold.
func (s *Session) objects() []string {
	round := s.r.Round()
	ids := []string{round.Start, round.Work, round.Candidate, round.TesterStart}
	if published := s.r.Published(); published != nil {
		ids = append(ids, published.Head)
	}
	for _, entry := range round.TesterFiles {
		ids = append(ids, entry.Blob)
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == "" || id == round.Base })
}

// save adds the run's commits to what will be stored, if they changed.
func (s *Session) save(ctx context.Context) error {
	if s.r.Round() == nil || s.repo == nil {
		return nil
	}
	objects := s.objects()
	if len(objects) > 0 && !slices.Equal(objects, s.stored) {
		if err := s.saveCommits(ctx, objects); err != nil {
			return err
		}
	}
	if len(s.secrets) > 0 {
		s.files[run.SecretsFile] = []byte(strings.Join(s.secrets, "\n"))
	}
	s.stored = objects
	return nil
}

func (s *Session) saveCommits(ctx context.Context, objects []string) error {
	err := s.spool(run.PackFile, func(out io.Writer) error { return s.repo.Pack(ctx, out, objects...) })
	if errors.Is(err, git.ErrOverLimit) {
		return &sizeError{fmt.Sprintf("The branch's commits come to more than %s, the most that a run stores.", mebibytes(git.MaxStored))}
	}
	if err != nil {
		return err
	}
	round := s.r.Round()
	tree, err := s.repo.Tree(ctx, cmp.Or(round.Candidate, round.Work))
	if err != nil {
		return err
	}
	leaks, err := s.learnSecrets(ctx, tree)
	if err != nil {
		return err
	}
	if secrets.Overflowed(leaks) {
		return s.withholdPatch(secrets.Withheld)
	}
	tree, err = s.withoutSecrets(ctx, tree, leaks)
	if err == nil {
		err = s.spool(run.PatchFile, func(out io.Writer) error { return s.repo.Patch(ctx, out, round.Base, tree) })
	}
	if errors.Is(err, git.ErrOverLimit) || errors.Is(err, git.ErrTooLarge) { // what a change removes has no limit
		return s.withholdPatch("[withheld: the patch is too large to keep]")
	}
	return err
}

func (s *Session) withholdPatch(why string) error {
	return s.spool(run.PatchFile, func(out io.Writer) error {
		_, err := fmt.Fprintln(out, why)
		return err
	})
}

// spool hands a file to the store by way of the disk, so that it is never in memory whole.
func (s *Session) spool(name string, write func(io.Writer) error) error {
	file, err := os.Create(filepath.Join(s.folder.dir, name))
	if err != nil {
		return err
	}
	s.large[name] = file.Name()
	return errors.Join(write(file), file.Close())
}
