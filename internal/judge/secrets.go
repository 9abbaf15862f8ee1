package judge

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"proofmill/internal/text/secrets"
)

func (t *trial) secrets(ctx context.Context) Result {
	published := slices.Compact([]string{t.Base, cmp.Or(t.Tip, t.Base)})
	reader, writer := io.Pipe()
	go func() { _ = writer.CloseWithError(t.wb.Repo.History(ctx, writer, t.Head, published...)) }()
	leaks, err := secrets.Scan(reader)
	_ = reader.CloseWithError(err) // it never fails
	t.note(err)

	var r Result
	for _, leak := range leaks {
		switch {
		case t.alreadyPublic(ctx, leak, published):
		case leak.Path == "":
			r.add(Failure, place{}, fmt.Sprintf("The message of commit %.12s holds a secret (%s).", leak.Commit, leak.Rule))
		default:
			r.add(Failure, place{leak.Path, leak.Line}, fmt.Sprintf("Commit %.12s adds a secret (%s). Take it out, and read it from the environment.", leak.Commit, leak.Rule))
		}
	}
	return r.conclude("No commit adds a secret.", "A commit adds a secret.")
}

// alreadyPublic is true of a secret that was only moved, such as a test's fixture.
func (t *trial) alreadyPublic(ctx context.Context, leak secrets.Leak, published []string) bool {
	// Every private key starts with the same line; its longest one is its own.
	telling := slices.MaxFunc(strings.Split(leak.Secret, "\n"), func(a, b string) int { return len(a) - len(b) })
	return telling != "" && !strings.Contains(telling, "-----BEGIN") && slices.ContainsFunc(published, func(commit string) bool {
		held, err := t.wb.Repo.Holds(ctx, commit, telling)
		return t.note(err) && held
	})
}
