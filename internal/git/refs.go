package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// tags is the mirror's tags as they were when first asked for, so that all of a run's checkouts agree.
type tags struct {
	mu     sync.Mutex
	listed bool
	list   string
}

// Tags lists the forge's tags as git's packed-refs file does. Tests and builds ask for them through git describe.
func (r *Repo) Tags(ctx context.Context) (string, error) {
	r.tags.mu.Lock()
	defer r.tags.mu.Unlock()
	if r.tags.listed {
		return r.tags.list, nil
	}
	mirror := filepath.Dir(r.objects)
	loose, _ := os.ReadDir(filepath.Join(mirror, "refs", "tags")) // a folder that is absent holds none
	if _, err := os.Stat(filepath.Join(mirror, "packed-refs")); err != nil && len(loose) == 0 {
		r.tags.listed = true
		return "", nil
	}
	list, err := call{gitDir: mirror}.run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	r.tags.list, r.tags.listed = list, err == nil
	return list, err
}

// BranchesWith lists the branches that hold a commit, local and remote, in the repository whose objects are borrowed.
func (r *Repo) BranchesWith(ctx context.Context, commit string) ([]string, error) {
	lender := call{gitDir: filepath.Dir(r.objects)}
	out, err := lender.run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--contains="+commit, "refs/heads", "refs/remotes")
	return strings.Fields(out), err
}
