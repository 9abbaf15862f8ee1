package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"proofmill/forge"
)

// A partial clone cannot be fetched from: git insists on every old file, and the clone lacks most.
// So the mirror copies what the clone has, and has the same gaps in its history.

// partialNote is a file in a mirror that has such gaps.
const partialNote = "partial"

func (m Mirror) isPartial() bool {
	_, err := os.Stat(filepath.Join(m.Dir, partialNote))
	return err == nil
}

// copyRef does what a fetch of ref into local would, tags included. The mirror must be locked.
func (m Mirror) copyRef(ctx context.Context, from forge.Remote, ref, local string) error {
	clone := filepath.Dir(from.Partial)
	if err := m.useFormat(formatOf(clone)); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(m.Dir, partialNote), nil, 0o644); err != nil {
		return err
	}
	if err := copyShallow(clone, m.Dir); err != nil {
		return err
	}
	refs, err := m.wantedRefs(ctx, from, ref, local)
	if err != nil {
		return err
	}
	if err := m.copyObjects(ctx, from.Partial, refs, refs[local]); err != nil {
		return err
	}
	return m.setRefs(ctx, refs)
}

// borrowing runs git in the mirror with another folder's objects in sight.
func (m Mirror) borrowing(objects string) call {
	return call{gitDir: m.Dir, env: []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(objects)}}
}

// wantedRefs maps the names that the mirror is to have to their ids.
func (m Mirror) wantedRefs(ctx context.Context, from forge.Remote, ref, local string) (map[string]string, error) {
	out, err := call{gitDir: m.Dir}.run(ctx, "ls-remote", "--", from.URL, ref, "refs/tags/*")
	if err != nil {
		return nil, err
	}
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if name == ref {
			refs[local] = id
		}
		if strings.HasPrefix(name, "refs/tags/") && !strings.HasSuffix(name, "^{}") {
			refs[name] = id
		}
	}
	if refs[local] == "" { // it may be a commit's id
		refs[local], err = m.borrowing(from.Partial).line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
		if saidNo(err) || err == nil && refs[local] != ref {
			return nil, ErrNoBranch
		}
	}
	return refs, err
}

// copyObjects takes what the clone has of the history that is new, and all the files of one commit.
// The clone may have fetched those files since the commit itself was copied.
func (m Mirror) copyObjects(ctx context.Context, objects string, refs map[string]string, commit string) error {
	var tips strings.Builder
	for _, id := range refs {
		tips.WriteString(id + "\n")
	}
	both, own := m.borrowing(objects), call{gitDir: m.Dir}
	both.stdin = strings.NewReader(tips.String())
	history, err := both.run(ctx, "rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin", "--not", "--all")
	if err != nil {
		return err
	}
	files, err := both.run(ctx, "rev-list", "--objects", "--no-object-names", "--no-walk", commit)
	if err != nil {
		return err
	}
	own.stdin = strings.NewReader(history + files)
	answers, err := own.run(ctx, "cat-file", "--batch-check=held")
	if err != nil {
		return err
	}
	lacking := slices.DeleteFunc(strings.Fields(answers), func(word string) bool { return word == "held" || word == "missing" })
	if len(lacking) == 0 {
		return nil
	}
	both.stdin = strings.NewReader(strings.Join(lacking, "\n") + "\n")
	_, err = both.run(ctx, "pack-objects", "--quiet", "--window=0", filepath.Join(m.Objects(), "pack", "pack"))
	return err
}

// setRefs deletes the tags that are gone first, since "a" may be in the way of "a/b".
func (m Mirror) setRefs(ctx context.Context, refs map[string]string) error {
	git := call{gitDir: m.Dir}
	tags, err := git.run(ctx, "for-each-ref", "--format=%(refname)", "refs/tags")
	if err != nil {
		return err
	}
	var orders strings.Builder
	orders.WriteString("start\n")
	for tag := range strings.Lines(tags) {
		if refs[strings.TrimSuffix(tag, "\n")] == "" {
			orders.WriteString("delete " + tag)
		}
	}
	orders.WriteString("commit\nstart\n")
	for name, id := range refs {
		orders.WriteString("update " + name + " " + id + "\n")
	}
	git.stdin = strings.NewReader(orders.String() + "commit\n")
	_, err = git.run(ctx, "update-ref", "--stdin")
	return err
}
