package git_test

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/git"
)

// files maps paths to contents. In a change, an empty one is deleted.
type files map[string]string

// history is a store that borrows nothing.
type history struct {
	*git.Repo
	t *testing.T
}

func newHistory(t *testing.T) history {
	repo, err := git.NewRepo(t.TempDir(), t.TempDir())
	succeed(t, err)
	return history{repo, t}
}

func (h history) commit(parent string, change files) string {
	h.t.Helper()
	var entries []git.Entry
	for path, content := range change {
		entry := git.Entry{Path: path, Mode: git.ModeFile}
		if content != "" {
			blob, err := h.WriteBlob(h.t.Context(), []byte(content))
			succeed(h.t, err)
			entry.Blob = blob
		}
		entries = append(entries, entry)
	}
	tree, err := h.Edit(h.t.Context(), parent, entries)
	succeed(h.t, err)
	id, err := h.Commit(h.t.Context(), git.Commit{Tree: tree, Parents: strings.Fields(parent), Message: "Change"})
	succeed(h.t, err)
	return id
}

func (h history) read(rev string) files {
	h.t.Helper()
	entries, err := h.Files(h.t.Context(), rev)
	succeed(h.t, err)
	found := files{}
	for _, entry := range entries {
		content, err := h.Blob(h.t.Context(), entry.Blob)
		succeed(h.t, err)
		found[entry.Path] = string(content)
	}
	return found
}

func (h history) holds(rev string, want files) {
	h.t.Helper()
	if got := h.read(rev); !maps.Equal(got, want) {
		h.t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnyNameSurvives(t *testing.T) {
	h := newHistory(t)
	odd := files{"with space": "1", "line\nfeed": "2", "tab\there": "3", "-rf": "4", "naïve/日本語": "5", `"quoted"`: "6", "*": "\x00\xff"}
	head := h.commit("", odd)
	h.holds(head, odd)
	for path, want := range odd {
		if got, err := h.File(t.Context(), head, path); err != nil || string(got) != want {
			t.Errorf("%q holds %q, %v", path, got, err)
		}
	}
	for _, path := range []string{"absent", "absent\ntoo", "naïve"} {
		if _, err := h.File(t.Context(), head, path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q is no file, and gives %v", path, err)
		}
	}
}

func TestChangesShowARenameAsTwo(t *testing.T) {
	h := newHistory(t)
	base := h.commit("", files{"edited": "1", "kept": "2", "old": "3"})
	changes, err := h.Changes(t.Context(), base, h.commit(base, files{"edited": "9", "old": "", "new": "3"}))
	succeed(t, err)
	got := map[string][2]bool{}
	for _, change := range changes {
		got[change.Path] = [2]bool{change.Old.Blob != "", change.New.Blob != ""}
	}
	if want := map[string][2]bool{"edited": {true, true}, "old": {true, false}, "new": {false, true}}; !maps.Equal(got, want) {
		t.Errorf("exists before and after: got %v, want %v", got, want)
	}
}

func TestMergeNamesItsConflicts(t *testing.T) {
	h := newHistory(t)
	base := h.commit("", files{"a": "1\n", "b": "1\n"})
	ours := h.commit(base, files{"a": "ours\n"})

	tree, conflicts, err := h.Merge(t.Context(), ours, h.commit(base, files{"b": "theirs\n"}))
	if err != nil || len(conflicts) > 0 {
		t.Fatalf("edits of different files: %q, %v", conflicts, err)
	}
	h.holds(tree, files{"a": "ours\n", "b": "theirs\n"})

	tree, conflicts, err = h.Merge(t.Context(), ours, h.commit(base, files{"a": "theirs\n"}))
	succeed(t, err)
	if marked := h.read(tree)["a"]; !slices.Equal(conflicts, []string{"a"}) || !strings.Contains(marked, "ours\n=======\ntheirs\n") {
		t.Errorf("edits of one line: conflicts %q, and the file holds %q", conflicts, marked)
	}

	if _, _, err := h.Merge(t.Context(), ours, strings.Repeat("1", 40)); err == nil {
		t.Error("a commit that is absent merges")
	}
}

func TestCarryLeavesBehindWhatARewriteDropped(t *testing.T) {
	h := newHistory(t)
	root := h.commit("", files{"a": "1\n"})
	dropped := h.commit(root, files{"leak": "removed from history\n"})
	work := h.commit(dropped, files{"a": "2\n"})
	tree, conflicts, err := h.Carry(t.Context(), dropped, work, h.commit(root, files{"b": "new\n"}))
	if err != nil || len(conflicts) > 0 {
		t.Fatalf("%q, %v", conflicts, err)
	}
	h.holds(tree, files{"a": "2\n", "b": "new\n"})
}

func TestReaches(t *testing.T) {
	h := newHistory(t)
	base := h.commit("", files{"a": "1"})
	child := h.commit(base, files{"a": "2"})
	for _, tc := range []struct {
		name, ancestor string
		want           bool
	}{
		{"itself", child, true},
		{"its parent", base, true},
		{"its child", h.commit(child, files{"a": "3"}), false},
		{"its sibling", h.commit(base, files{"a": "4"}), false},
		{"an unrelated commit", h.commit("", files{"a": "5"}), false},
	} {
		if got, err := h.Reaches(t.Context(), child, tc.ancestor); err != nil || got != tc.want {
			t.Errorf("%s: got %t, %v", tc.name, got, err)
		}
	}
}

func TestAPackHoldsOnlyWhatTheMirrorLacks(t *testing.T) {
	h := newHistory(t)
	base := h.commit("", files{"a": "1"})
	work := h.commit(base, files{"b": "2"})
	var mirror, stored bytes.Buffer
	succeed(t, h.Pack(t.Context(), &mirror, base))
	h.Mirrored(base)
	succeed(t, h.Pack(t.Context(), &stored, work))

	other := newHistory(t)
	succeed(t, other.Unpack(t.Context(), &stored))
	if other.Has(t.Context(), base) {
		t.Error("the base was stored with the run")
	}
	succeed(t, other.Unpack(t.Context(), &mirror))
	other.holds(work, files{"a": "1", "b": "2"})
}

func TestHistoryShowsWhatALaterCommitRemoved(t *testing.T) {
	h := newHistory(t)
	base := h.commit("", files{".gitattributes": "* binary\n", "old": "on the base\n"})
	added := h.commit(base, files{"key": "only for a moment\n"})
	removed := h.commit(added, files{"key": ""})
	var log strings.Builder
	succeed(t, h.History(t.Context(), &log, removed, base))
	if !strings.Contains(log.String(), "\n+only for a moment\n") || strings.Contains(log.String(), "on the base") {
		t.Errorf("got:\n%s", &log)
	}
	for commit, want := range map[string]bool{added: true, removed: false} {
		if got, err := h.Holds(t.Context(), commit, "for a moment"); err != nil || got != want {
			t.Errorf("holds = %t, %v; want %t", got, err, want)
		}
	}
}

func TestWhatASnapshotTakes(t *testing.T) {
	const ignores = "*.log\nbuild/\n"
	for _, tc := range []struct {
		name          string
		expect        []string
		written, want files
	}{
		{"a new file", nil, files{"src/new.c": "1"}, files{"src/new.c": "1"}},
		{"no ignored file", nil, files{"debug.log": "1", "build/out": "1"}, nil},
		{"no by-product that the repository forgot to ignore", nil, files{"cache/x": "1"}, nil},
		{"an ignored file that is named", []string{"debug.log"}, files{"debug.log": "1", "other.log": "1"}, files{"debug.log": "1"}},
		{"an ignored folder that is named", []string{"build/**"}, files{"build/out": "1"}, files{"build/out": "1"}},
		{"no log among expected sources", []string{"src/**"}, files{"src/debug.log": "1", "src/a.c": "1"}, files{"src/a.c": "1"}},
		{"a nested repository's files only", nil, files{"sub/.git/HEAD": "ref: refs/heads/x\n", "sub/a.c": "1"}, files{"sub/a.c": "1"}},
		{"a file that the checkout's own .git hides", nil, files{".git/info/exclude": "*.c\n", "a.c": "1"}, files{"a.c": "1"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			h, dir := newHistory(t), t.TempDir()
			succeed(t, h.Ignore([]string{"cache/"}))
			h.Expect(git.Expected{Patterns: tc.expect, Match: func(patterns []string, path string) bool {
				return strings.HasPrefix(path, strings.TrimSuffix(patterns[0], "**"))
			}})
			worktree, err := h.Checkout(t.Context(), h.commit("", files{".gitignore": ignores, "deleted": "1"}), dir)
			succeed(t, err)
			succeed(t, os.Remove(filepath.Join(dir, "deleted")))
			for path, content := range tc.written {
				succeed(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o755))
				succeed(t, os.WriteFile(filepath.Join(dir, path), []byte(content), 0o644))
			}
			tree, err := worktree.Snapshot(t.Context())
			succeed(t, err)
			want := files{".gitignore": ignores}
			maps.Copy(want, tc.want)
			h.holds(tree, want)
		})
	}
}
