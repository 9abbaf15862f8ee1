package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"proofmill/internal/git"
	"proofmill/internal/testkit/standin"
)

func TestAFileThatGitWouldConvertIsAChangeOnlyIfItsBytesChanged(t *testing.T) {
	stored := standin.Files{
		"touched.lf": "one\r\ntwo\r\n", "mixed.crlf": "one\r\ntwo\n", "-odd\nname.lf": "one\r\n", "keyword.id": "$Id: old $\n",
		"large.lf":  strings.Repeat("one\r\n", git.MaxChangedFile/4),
		"edited.lf": "one\r\n", "edited.crlf": "one\n", "converted.lf": "one\r\n", "script.lf": "one\r\n",
	}
	origin, dir := t.TempDir(), t.TempDir()
	user := standin.Git{Dir: origin, As: "user"}
	succeed(t, stored.Write(origin))
	succeed(t, standin.Files{"later": "*.lf text eol=lf\n*.crlf text eol=crlf\n*.id ident\n"}.Write(origin))
	var head string
	for _, command := range []string{"init -q", "add .", "mv later .gitattributes", "commit -qm Start", "rev-parse HEAD"} {
		var err error
		head, err = user.Run(strings.Fields(command)...)
		succeed(t, err)
	}
	repo, err := git.NewRepo(t.TempDir(), origin+"/.git/objects")
	succeed(t, err)
	repo.Mirrored(head)
	worktree, err := repo.Checkout(t.Context(), head, dir)
	succeed(t, err)

	for name := range stored {
		succeed(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Unix(1e9, 0)))
	}
	succeed(t, standin.Files{"edited.lf": "two\r\n", "edited.crlf": "two\r\n", "converted.lf": "one\n"}.Write(dir))
	succeed(t, os.Chmod(filepath.Join(dir, "script.lf"), 0o755))
	want := map[string]string{"edited.lf": "two\n", "edited.crlf": "two\n", "converted.lf": "one\n", "script.lf": "one\r\n"}
	for range 2 {
		tree, err := worktree.Snapshot(t.Context())
		succeed(t, err)
		changes, err := repo.Changes(t.Context(), head, tree)
		succeed(t, err)
		if len(changes) != len(want) {
			t.Fatalf("changed: %q", changes)
		}
		for _, change := range changes {
			if content, err := repo.Blob(t.Context(), change.New.Blob); err != nil || string(content) != want[change.Path] {
				t.Errorf("%s holds %q, %v", change.Path, content, err)
			}
		}
	}
}
