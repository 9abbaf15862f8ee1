package behaviour

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/judge"
)

// Replay compares the versions again without running the suite on the change. Given a row's id, it varies only that row's function, and lists only that row.
func Replay(ctx context.Context, pass *judge.Pass, id string) (Comparison, error) {
	found, err := compare(ctx, pass, id)
	if id != "" {
		found.Differences = slices.DeleteFunc(found.Differences, func(d Difference) bool { return d.ID != id })
	}
	found.Differences = Weigh(found.Differences, pass.Expect)
	return found, err
}

// rowID starts with a digest of the function's name, so that a replay knows what to vary. It is safe in a shell, which the call is not.
func rowID(d Difference) string { return digest(d.Path, d.function) + digest(string(d.Kind), d.Call) }

// mayHaveRow is true of every function if no row is asked for.
func (t *target) mayHaveRow(id string) bool {
	return id == "" || strings.HasPrefix(id, digest(t.in.Path, t.Name))
}

func digest(texts ...string) string {
	return fmt.Sprintf("%.2x", sha256.Sum256([]byte(strings.Join(texts, "\n"))))
}
