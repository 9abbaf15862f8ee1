package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// History writes, for each commit that to has and none of without has, a line
// of "commit" and its id, its message with each line indented, and its patch.
// Binary files are shown as text, whatever the commits' attributes say.
// A file that is too large to compare comes after all the commits, with every line as an added one.
func (r *Repo) History(ctx context.Context, out io.Writer, to string, without ...string) error {
	commits := append([]string{"--no-renames", "--diff-merges=first-parent", to, "--not"}, without...)
	large, err := r.largeEdits(ctx, commits)
	if err != nil {
		return err
	}
	args := append([]string{"log", "--format=commit %H%n%w(0,1,1)%B", "-p", "-U0", "--text", "--no-ext-diff", "--no-textconv"}, commits...)
	git := r.git()
	if len(large) > 0 {
		git.env = []string{"GIT_LITERAL_PATHSPECS=0"}
		args = append(args, "--full-history", "--sparse", "--")
		for _, edit := range large {
			args = append(args, ":(exclude,literal)"+edit.Path)
		}
	}
	git.stdout = out
	if _, err := git.run(ctx, args...); err != nil {
		return err
	}
	return r.writeWhole(ctx, out, large)
}

// edit is one commit's change to one file.
type edit struct {
	commit string
	Change
}

// largeEdits lists every edit of the paths that are ever too large to compare in some commits.
// It includes the paths below those, which a pathspec cannot tell from them.
func (r *Repo) largeEdits(ctx context.Context, commits []string) ([]edit, error) {
	out, err := r.git().run(ctx, append([]string{"log", "--format=%H", "--raw", "--no-abbrev", "-z"}, commits...)...)
	if err != nil {
		return nil, err
	}
	var edits []edit
	var changes []Change
	commit := ""
	for fields := splitNUL(out); len(fields) > 0; fields = fields[1:] {
		meta, isEdit := strings.CutPrefix(strings.TrimSpace(fields[0]), ":")
		if !isEdit || len(fields) < 2 {
			commit = meta
			continue
		}
		fields = fields[1:]
		change := rawChange(meta, fields[0])
		edits, changes = append(edits, edit{commit, change}), append(changes, change)
	}
	large, err := r.largePaths(ctx, changes, maxDiffed)
	return slices.DeleteFunc(edits, func(e edit) bool {
		return !slices.ContainsFunc(large, func(path string) bool { return strings.HasPrefix(e.Path+"/", path+"/") })
	}), err
}

// writeWhole writes the new side of some edits as patches that add every line, in constant memory.
func (r *Repo) writeWhole(ctx context.Context, out io.Writer, edits []edit) error {
	edits = slices.DeleteFunc(edits, func(e edit) bool { return e.New.Blob == "" })
	ids := make([]string, len(edits))
	for i, e := range edits {
		ids[i] = e.New.Blob
	}
	patch := bufio.NewWriter(out) // it keeps its first error
	return r.Blobs(ctx, ids, func(i int, _ int64, content io.Reader) error {
		_, _ = fmt.Fprintf(patch, "commit %s\ndiff \n+++ %s\n@@ -0,0 +1 @@\n+", edits[i].commit, strconv.Quote("b/"+edits[i].Path))
		for lines := bufio.NewReader(content); ; {
			part, err := lines.ReadSlice('\n')
			if _, err := patch.Write(part); err != nil {
				return err
			}
			switch {
			case err == nil:
				_ = patch.WriteByte('+')
			case errors.Is(err, io.EOF):
				_ = patch.WriteByte('\n')
				return patch.Flush()
			case !errors.Is(err, bufio.ErrBufferFull):
				return err
			}
		}
	})
}
