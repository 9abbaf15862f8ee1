package git

import (
	"context"
	"strconv"
)

// Subjects lists the first lines of the latest commits behind one, merges left out.
func (r *Repo) Subjects(ctx context.Context, commit string, limit int) ([]string, error) {
	out, err := r.git().run(ctx, "log", "--no-merges", "--format=%s", "-z", "-n", strconv.Itoa(limit), commit)
	return splitNUL(out), err
}
