package secrets

import (
	"io"
	"strings"
	"syscall"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestALargeFileIsScannedMergedAndPatchedWithoutGitComparingItsLines(t *testing.T) {
	rows := strings.Repeat("1\n", 11<<20)
	f := judgetest.Of(t, config.Config{}, judgetest.Files{"a b[1].csv": rows})
	token := "ghp_" + "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"
	leaks := f.Change(judgetest.Files{"a b[1].csv": rows + token, "small.txt": token + "\n"})
	f.Want(Gate, f.Commit(leaks, judgetest.Files{"a b[1].csv": ""}), judge.Failed, "a b[1].csv:11534337: ", "small.txt:1: ")

	_, conflicts, err := f.Options.Repo.Merge(t.Context(), leaks, f.Change(judgetest.Files{"a b[1].csv": "0\n" + rows}))
	if err != nil || len(conflicts) != 1 {
		t.Errorf("conflicts: %q, %v", conflicts, err)
	}
	f.Must(f.Options.Repo.Patch(t.Context(), io.Discard, f.Options.Base, leaks))
	// A diff of these lines takes git over 1 GiB.
	var children syscall.Rusage
	f.Must(syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children))
	if mib := children.Maxrss >> 10; mib > 500 {
		t.Errorf("a child process took %d MiB", mib)
	}
}
