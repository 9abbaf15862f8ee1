package git

import (
	"context"
	"strings"
)

// EntryID returns the id of a file or folder at a commit's root, or "" if there is none.
func (r *Repo) EntryID(ctx context.Context, commit, name string) (string, error) {
	entry, err := r.git().line(ctx, "ls-tree", "--full-tree", commit, "--", name)
	if fields := strings.Fields(entry); len(fields) > 2 {
		return fields[2], err
	}
	return "", err
}
