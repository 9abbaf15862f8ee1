// Package secrets is the gate that keeps credentials out of a change's history.
package secrets

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/text/secrets"
)

// Gate scans every commit that is not yet published.
var Gate = judge.Gate{Name: "secrets", Stage: judge.Reading, Required: true, Breakable: true, Run: run}

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	repo := pass.Bench.Repo
	published := slices.Compact([]string{pass.Base, cmp.Or(pass.Tip, pass.Base)})
	reader, writer := io.Pipe()
	go func() { _ = writer.CloseWithError(repo.History(ctx, writer, pass.Head, published...)) }()
	leaks, err := secrets.Scan(reader)
	_ = reader.CloseWithError(err) // it never fails
	if err != nil {
		return judge.Result{}, err
	}
	var r judge.Result
	for _, leak := range leaks {
		public, err := isPublic(ctx, repo, leak, published)
		switch {
		case err != nil:
			return r, err
		case public:
		case leak.Path == "":
			r.Add(judge.Failure, judge.Place{}, fmt.Sprintf("The message of commit %.12s holds a secret (%s).", leak.Commit, leak.Rule))
		default:
			message := fmt.Sprintf("Commit %.12s adds a secret (%s). Take it out, and read it from the environment.", leak.Commit, leak.Rule)
			r.Add(judge.Failure, judge.Place{Path: leak.Path, Line: leak.Line}, message)
		}
	}
	return r.Conclude("No commit adds a secret.", "A commit adds a secret."), nil
}

// isPublic is true of a secret that was only moved, such as a test's fixture.
func isPublic(ctx context.Context, repo *git.Repo, leak secrets.Leak, published []string) (bool, error) {
	// Every private key starts with the same line; the longest line tells keys apart.
	telling := slices.MaxFunc(strings.Split(leak.Secret, "\n"), func(a, b string) int { return len(a) - len(b) })
	if telling == "" || strings.Contains(telling, "-----BEGIN") {
		return false, nil
	}
	for _, commit := range published {
		if held, err := repo.Holds(ctx, commit, telling); held || err != nil {
			return held, err
		}
	}
	return false, nil
}
