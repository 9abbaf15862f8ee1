// Package cli_test drives the real binary through scripts, with a scripted agent and the real gates.
package cli_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func runScripts(t *testing.T, dir string) {
	bin := filepath.Dir(harness.Binary(t))
	common, err := txtar.ParseFile("common.txtar")
	if err != nil {
		t.Fatal(err)
	}
	sandbox := testenv.SandboxKind(t)
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireExplicitExec: true, RequireUniqueNames: true,
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"repo": makeRepo, "exits": exits, "save": save, "examples": examples, "image": pushImage, "setup-host": setupHost},
		Condition: func(kind string) (bool, error) { return kind == sandbox, nil },
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("PROOFMILL_CONFIG", filepath.Join(env.WorkDir, "config.yml"))
			env.Setenv("PROOFMILL_DATA", filepath.Join(env.WorkDir, "data"))
			env.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(env.WorkDir, "gitconfig"))
			env.Setenv("ROOT", testenv.Root(t))
			return errors.Join(addMissing(env.WorkDir, common), addSandbox(env.WorkDir, sandbox))
		},
	})
}

// addMissing writes the files that a script does not bring itself.
func addMissing(dir string, archive *txtar.Archive) error {
	for _, file := range archive.Files {
		path := filepath.Join(dir, file.Name)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, file.Data, 0o755); err != nil {
			return err
		}
	}
	return nil
}

func addSandbox(dir, sandbox string) error {
	config, err := os.OpenFile(filepath.Join(dir, "config.yml"), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer config.Close()
	_, err = fmt.Fprintf(config, "sandbox: {kind: %s, mounts: [agent]}\n", sandbox)
	return err
}

// makeRepo commits the folder repo, and enters it.
func makeRepo(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Chdir("repo"))
	ts.Check(ts.Exec("sh", "-c", "git init -q -b main && git add -A && git commit -q -m Start"))
}

// exits runs a program, and fails unless it ends with the given status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		_, digits, _ := strings.Cut(err.Error(), "exit status ")
		status, _ = strconv.Atoi(digits)
		if status == 0 {
			ts.Fatalf("%v", err)
		}
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// save sets a variable for each named field of the JSON on standard output: $RUN for "run".
func save(ts *testscript.TestScript, _ bool, fields []string) {
	for _, field := range fields {
		_, rest, found := strings.Cut(ts.ReadFile("stdout"), "\n  \""+field+"\": \"")
		if !found {
			ts.Fatalf("the output has no field %q", field)
		}
		value, _, _ := strings.Cut(rest, "\"")
		ts.Setenv(strings.ToUpper(field), value)
	}
}

var example = regexp.MustCompile("(?s)```(?:sh\n|yaml\n# (\\.proofmill/\\S+)\n)(.*?)```")

// examples writes out the files that a page of the manual shows, and its shell commands as $WORK/examples.sh.
func examples(ts *testscript.TestScript, _ bool, args []string) {
	files, script := &txtar.Archive{}, ""
	for _, found := range example.FindAllStringSubmatch(ts.ReadFile(filepath.Join(ts.Getenv("ROOT"), args[0])), -1) {
		if found[1] == "" {
			script += found[2]
		} else {
			files.Files = append(files.Files, txtar.File{Name: found[1], Data: []byte(found[2])})
		}
	}
	ts.Check(addMissing(ts.MkAbs("."), files))
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "examples.sh"), []byte(script), 0o644))
}
