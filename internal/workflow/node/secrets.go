package node

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/text/secrets"
)

// recallSecrets has the session redact what earlier ones found.
func (s *Session) recallSecrets(ctx context.Context) error {
	if s.stored != nil { // it has done a node before
		return nil
	}
	list, err := s.Store.File(ctx, s.r.ID, run.SecretsFile)
	if len(list) > 0 {
		s.know(strings.Split(string(list), "\n"))
	}
	return ignoreMissing(err)
}

func (s *Session) know(pieces []string) {
	s.secrets, s.Redactor = pieces, s.Tools.Redactor.With(pieces...)
}

// learnSecrets finds the credentials that a tree adds to the base, and keeps them out of all that the run
// has shown or will show. Their shape is not enough for that: a password is one only where it is assigned.
func (s *Session) learnSecrets(ctx context.Context, tree string) ([]secrets.Leak, error) {
	base := s.r.Round().Base
	if leaks, scanned := s.leaks[base+tree]; scanned {
		return leaks, nil
	}
	leaks, err := s.addedSecrets(ctx, base, tree)
	if err != nil {
		return nil, err
	}
	pieces := slices.Clone(s.secrets)
	for _, leak := range leaks {
		pieces = append(pieces, leak.Pieces()...)
	}
	slices.Sort(pieces)
	pieces = slices.Compact(pieces)
	if len(pieces) > len(s.secrets) {
		s.know(pieces)
		if err := s.trace.retell(ctx); err != nil {
			return nil, err
		}
	}
	s.leaks[base+tree] = leaks
	return leaks, nil
}

// addedSecrets leaves out those that the base holds too, such as a fixture that was moved.
func (s *Session) addedSecrets(ctx context.Context, base, tree string) ([]secrets.Leak, error) {
	commit, err := s.repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{base}, Message: "Work in progress"})
	if err != nil {
		return nil, err
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { _ = writer.CloseWithError(s.repo.History(ctx, writer, commit, base)) }()
	leaks, err := secrets.Scan(reader)
	if err != nil || secrets.Overflowed(leaks) {
		return leaks, err
	}
	return slices.DeleteFunc(leaks, func(leak secrets.Leak) bool {
		pieces := leak.Pieces()
		if len(pieces) == 0 {
			return true
		}
		// A search that fails says no, and so errs towards hiding.
		public, _ := s.repo.Holds(ctx, base, slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) }))
		return public
	}), nil
}

// withoutSecrets returns the tree that a patch may show.
func (s *Session) withoutSecrets(ctx context.Context, tree string, leaks []secrets.Leak) (string, error) {
	if len(leaks) == 0 {
		return tree, nil
	}
	files, err := s.repo.Files(ctx, tree)
	if err != nil {
		return "", err
	}
	var blotted []git.Entry
	for _, file := range files {
		own := slices.DeleteFunc(slices.Clone(leaks), func(leak secrets.Leak) bool { return leak.Path != file.Path })
		if len(own) == 0 {
			continue
		}
		content, err := s.repo.Blob(ctx, file.Blob)
		if err != nil {
			return "", err
		}
		if file.Blob, err = s.repo.WriteBlob(ctx, secrets.Blot(content, own)); err != nil {
			return "", err
		}
		blotted = append(blotted, file)
	}
	return s.repo.Edit(ctx, tree, blotted)
}

// hideSecrets learns those of a writer's tree, and takes them out of what it said of its work.
func (s *Session) hideSecrets(ctx context.Context, fields map[string]any, tree string) (map[string]any, error) {
	leaks, err := s.learnSecrets(ctx, tree)
	if err != nil || len(leaks) == 0 {
		return fields, err
	}
	if _, err := s.workbench(ctx); err != nil { // whose logs are then redacted likewise
		return nil, err
	}
	return s.redactFields(fields)
}

func (s *Session) redactFields(fields map[string]any) (redacted map[string]any, err error) {
	raw, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal([]byte(s.Redactor.String(string(raw))), &redacted)
	return redacted, err
}
