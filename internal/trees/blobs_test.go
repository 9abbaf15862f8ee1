package trees_test

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestFilesReadAlikeHoweverMuchWasReadBefore(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	files := judgetest.Files{"huge": strings.Repeat("h", 3<<20)}
	for _, name := range strings.Split("abcdefg", "") {
		files[name] = strings.Repeat(name, 900<<10)
	}
	bench := f.Workbench()
	tree, err := bench.Files(t.Context(), f.Change(files))
	f.Must(err)
	files["huge"] = ""
	ahead := judge.EntriesOf(tree, "b", "huge", "c", "d", "e", "f", "g")
	for _, names := range [][]string{{"a"}, {"b"}, {"g", "a", "c", "e"}, {"huge", "a"}, {"f"}} {
		read, err := bench.Read(t.Context(), judge.EntriesOf(tree, names...), ahead...)
		f.Must(err)
		for _, name := range names {
			if string(read[tree[name].Blob]) != files[name] {
				t.Errorf("%q: %s has %d bytes", names, name, len(read[tree[name].Blob]))
			}
		}
	}
}
