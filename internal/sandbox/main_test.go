package sandbox_test

import (
	"bytes"
	"errors"
	"log"
	"os"
	"path/filepath"
	"testing"

	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	if len(os.Args) == 5 && os.Args[1] == serviceArg {
		code, err := actAsService(os.Args[2], os.Args[3], os.Args[4])
		if err != nil {
			log.Fatal(err)
		}
		os.Exit(code)
	}
	if len(os.Args) == 2 && os.Args[1] == callsArg {
		tryCalls()
		return
	}
	os.Exit(m.Run())
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSandbox(t *testing.T, cfg sandbox.Config, hidden ...string) *sandbox.Sandbox {
	t.Helper()
	s, err := sandbox.New(t.Context(), cfg, t.TempDir(), hidden...)
	if errors.Is(err, sandbox.ErrUnavailable) {
		testenv.Missing(t, err.Error())
	}
	check(t, err)
	return s
}

func open(t *testing.T, s *sandbox.Sandbox, layout sandbox.Layout) *sandbox.Box {
	t.Helper()
	box, err := s.Open(layout)
	check(t, err)
	t.Cleanup(func() { check(t, box.Close()) })
	return box
}

func newBox(t *testing.T, cfg sandbox.Config) *sandbox.Box {
	t.Helper()
	return open(t, newSandbox(t, cfg), sandbox.Layout{})
}

func eachKind(t *testing.T, test func(t *testing.T, cfg sandbox.Config)) {
	for _, kind := range []string{sandbox.Bubblewrap, sandbox.None} {
		t.Run(kind, func(t *testing.T) { test(t, sandbox.Config{Kind: kind}) })
	}
}

// run runs a shell script as c, and returns all that it printed.
func run(t *testing.T, box *sandbox.Box, c sandbox.Command, script string) (sandbox.Result, string) {
	t.Helper()
	var output bytes.Buffer
	// The two streams have a pipe each, so only one stream keeps the order of lines.
	c.Argv, c.Stdout, c.Stderr = []string{"sh", "-ec", "exec 2>&1; " + script}, &output, &output
	result, err := box.Run(t.Context(), c)
	check(t, err)
	return result, output.String()
}

func succeeds(t *testing.T, box *sandbox.Box, script string) string {
	t.Helper()
	result, output := run(t, box, sandbox.Command{}, script)
	if result.ExitCode != 0 {
		t.Fatalf("%s: %+v\n%s", script, result, output)
	}
	return output
}

// write makes a file that any user could read, so that only the sandbox stands in the way.
func write(t *testing.T, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}
