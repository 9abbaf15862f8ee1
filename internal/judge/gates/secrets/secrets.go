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

const name = "secrets"

var (
	// Gate scans every commit that is not yet published.
	Gate = judge.Gate{Name: name, Stage: judge.Reading, Required: true, Breakable: true, Run: run}

	// OnlyGeneric is set when the gate found something, but nothing in the format of a provider's token or a private key.
	OnlyGeneric = judge.NewData[bool](name, "only_generic_secrets")
)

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
	var added []secrets.Leak
	for _, leak := range leaks {
		public, err := isPublic(ctx, repo, leak, published)
		if err != nil {
			return judge.Result{}, err
		}
		if !public {
			added = append(added, leak)
		}
	}
	return conclude(added, pass.Expect), nil
}

// conclude leaves a generic match to a person. In a run it still fails the gate, since a push cannot be taken back.
func conclude(leaks []secrets.Leak, expect judge.Expectations) (r judge.Result) {
	for _, leak := range leaks {
		severity := judge.Failure
		if leak.Generic() {
			severity = expect.UndeclaredSeverity()
		}
		r.Add(severity, judge.Place{Path: leak.Path, Line: leak.Line}, describe(leak))
	}
	if len(leaks) == 0 || slices.ContainsFunc(leaks, func(leak secrets.Leak) bool { return !leak.Generic() }) {
		return r.Conclude("No commit adds a secret.", "A commit adds a secret.")
	}
	OnlyGeneric.Set(&r, true)
	r.AllPlaced = !slices.ContainsFunc(leaks, func(leak secrets.Leak) bool { return leak.Path == "" })
	const doubt = "A commit adds a value that may be a secret."
	return r.Conclude("", doubt).Unless(doubt)
}

func describe(leak secrets.Leak) string {
	what, remedy := "a secret", "Take it out, and read it from the environment."
	if leak.Generic() {
		what, remedy = "a value that may be a secret", "If it is one, take it out, and read it from the environment."
	}
	if leak.Path == "" {
		return fmt.Sprintf("The message of commit %.12s holds %s (%s).", leak.Commit, what, leak.Rule)
	}
	return fmt.Sprintf("Commit %.12s adds %s (%s). %s", leak.Commit, what, leak.Rule, remedy)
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
