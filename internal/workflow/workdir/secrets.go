package workdir

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/text/secrets"
)

// LearnSecrets finds the credentials that a tree adds to the base, and keeps them out of all that the run has
// shown or will show. Patterns alone cannot do that: a password is recognisable only where it is assigned.
func (d *Dir) LearnSecrets(ctx context.Context, tree string) ([]secrets.Leak, error) {
	base := d.run.Round().Base
	if leaks, scanned := d.leaks[base+tree]; scanned {
		return leaks, nil
	}
	leaks, err := d.addedSecrets(ctx, base, tree)
	if err != nil {
		return nil, err
	}
	var pieces []string
	for _, leak := range leaks {
		pieces = append(pieces, leak.Pieces()...)
	}
	if err := d.journal.Learn(ctx, pieces); err != nil {
		return nil, err
	}
	d.leaks[base+tree] = leaks
	return leaks, nil
}

// addedSecrets leaves out the secrets that the base holds too, such as a fixture that was moved.
func (d *Dir) addedSecrets(ctx context.Context, base, tree string) ([]secrets.Leak, error) {
	commit, err := d.Repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{base}, Message: "Work in progress"})
	if err != nil {
		return nil, err
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { _ = writer.CloseWithError(d.Repo.History(ctx, writer, commit, base)) }()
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
		public, _ := d.Repo.Holds(ctx, base, slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) }))
		return public
	}), nil
}

// withoutSecrets returns the tree that a patch may show.
func (d *Dir) withoutSecrets(ctx context.Context, tree string, leaks []secrets.Leak) (string, error) {
	if len(leaks) == 0 {
		return tree, nil
	}
	files, err := d.Repo.Files(ctx, tree)
	if err != nil {
		return "", err
	}
	var blotted []git.Entry
	for _, file := range files {
		own := slices.DeleteFunc(slices.Clone(leaks), func(leak secrets.Leak) bool { return leak.Path != file.Path })
		if len(own) == 0 {
			continue
		}
		content, err := d.Repo.Blob(ctx, file.Blob)
		if err != nil {
			return "", err
		}
		if file.Blob, err = d.Repo.WriteBlob(ctx, secrets.Blot(content, own)); err != nil {
			return "", err
		}
		blotted = append(blotted, file)
	}
	return d.Repo.Edit(ctx, tree, blotted)
}

// HideSecrets learns the secrets in a writing agent's tree, and redacts them from what the agent said of its work.
func (d *Dir) HideSecrets(ctx context.Context, fields map[string]any, tree string) (map[string]any, error) {
	leaks, err := d.LearnSecrets(ctx, tree)
	if err != nil || len(leaks) == 0 {
		return fields, err
	}
	if _, err := d.Workbench(ctx); err != nil { // whose logs are then redacted likewise
		return nil, err
	}
	return d.redactFields(fields)
}

func (d *Dir) redactFields(fields map[string]any) (redacted map[string]any, err error) {
	raw, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal([]byte(d.journal.Redact(string(raw))), &redacted)
	return redacted, err
}
