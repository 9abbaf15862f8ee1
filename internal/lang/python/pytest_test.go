package python

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"proofmill/internal/testkit/testenv"
)

func TestAFailedTestsProcessesDoNotKeepPytestFromEnding(t *testing.T) {
	testenv.Need(t, "pytest")
	const leaves = "import multiprocessing, time\ndef test_a():\n    multiprocessing.Process(target=time.sleep, args=(90,)).start()\n    assert False\n"
	dir := t.TempDir()
	for name, text := range map[string]string{"proofmill_pytest.py": string(plugin), "test_a.py": leaves} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "pytest", "-p", "proofmill_pytest")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PYTHONPATH="+dir)
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != testsFailed {
		t.Errorf("pytest ended with %v", err)
	}
}
