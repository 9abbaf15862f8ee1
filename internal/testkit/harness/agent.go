package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"proofmill/internal/testkit/standin"
)

// Project is a tiny repository whose suite takes milliseconds.
func Project() standin.Files {
	return standin.Files{
		".proofmill/config.yml": "test:\n  run: sh run-tests\n  junit: report.xml\n  files: [\"tests/**\"]\n",
		".gitignore":            "report.xml\n",
		"src/greeting":          "hello\n",
		"tests/greets.sh":       "grep -q hello src/greeting\n",
		"run-tests": `status=0
{
	echo '<testsuite name="tests">'
	for file in tests/*.sh; do
		name=${file#tests/} failure=
		(. "./$file") >&2 || { failure='<failure message="assertion failed"/>' status=1; echo "FAIL $file" >&2; }
		echo "<testcase name=\"${name%.sh}\" file=\"$file\">$failure</testcase>"
	done
	echo '</testsuite>'
} >report.xml
exit $status
`,
	}
}

// The scripted agent's usual parts, which make Project's greeting name the world.
const (
	Plan = `{"summary": "Greet the world", "steps": ["Add the word"], "writes": ["src/greeting", "tests/**"],
"criteria": [{"id": "C1", "text": "The greeting names the world", "priority": "must"}]}`
	WriteTest = "echo 'grep -q world src/greeting' >tests/world.sh"
	Tests     = `{"summary": "Test the greeting", "criteria": [{"id": "C1", "tests": ["world"]}]}`
	Build     = "echo 'hello world' >src/greeting"
	Built     = `{"summary": "Name the world in the greeting"}`
	Approval  = `{"summary": "It does what was asked", "verdict": "approve"}`
)

// The sandbox lets no call be recorded; there the script goes on without. In a long test, process ids come round again.
const agentScript = `#!/bin/sh
here=${0%/*} role=$PROOFMILL_ROLE
record=$here/calls/$role.$PROOFMILL_ATTEMPT.$(date +%s).$$
{ cat >"$record.part" && mv "$record.part" "$record"; } 2>/dev/null
while [ -e "$here/hold-$role" ]; do sleep 0.05; done
. "$here/$role"
`

// Agent is a scripted "command" agent, whose parts a test can change at any time.
type Agent struct {
	t   testing.TB
	dir string
}

// NewAgent plays the usual parts.
func NewAgent(t testing.TB) *Agent {
	t.Helper()
	a := &Agent{t, Dir(t)}
	Must(t, standin.Files{"agent": agentScript, "calls/.keep": ""}.Write(a.dir))
	Must(t, os.Chmod(filepath.Join(a.dir, "calls"), 0o777))
	a.Play("planner", "", Plan)
	a.Play("tester", WriteTest, Tests)
	a.Play("builder", Build, Built)
	a.Play("reviewer", "", Approval)
	return a
}

// Config is the "agents" and "sandbox" parts of an operator's config. Calls are recorded only with the kind "none".
func (a *Agent) Config(sandbox string) string {
	return fmt.Sprintf("agents:\n  default: {kind: command, command: [%q]}\nsandbox: {kind: %s, mounts: [%q]}\n", filepath.Join(a.dir, "agent"), sandbox, a.dir)
}

// Play has a role run shell commands in the checkout and hand in an envelope.
func (a *Agent) Play(role, shell, envelope string) {
	a.t.Helper()
	Must(a.t, standin.Files{role: shell + "\ncat >\"$PROOFMILL_OUTPUT\" <<'ENVELOPE'\n" + envelope + "\nENVELOPE\n"}.Write(a.dir))
}

// Hold keeps a role's calls from going on until release.
func (a *Agent) Hold(role string) (release func()) {
	a.t.Helper()
	Must(a.t, standin.Files{"hold-" + role: ""}.Write(a.dir))
	return func() { Must(a.t, os.Remove(filepath.Join(a.dir, "hold-"+role))) }
}

// Call is one time that the agent was started.
type Call struct {
	Prompt string
	pid    int
}

// Running reports whether the call's process is still there.
func (c Call) Running() bool { return syscall.Kill(c.pid, 0) == nil }

// Calls lists a role's calls by attempt.
func (a *Agent) Calls(role string) (calls []Call) {
	a.t.Helper()
	records, err := filepath.Glob(filepath.Join(a.dir, "calls", role+".*[0-9]"))
	Must(a.t, err)
	for _, record := range records {
		prompt, err := os.ReadFile(record)
		Must(a.t, err)
		pid, err := strconv.Atoi(strings.TrimPrefix(filepath.Ext(record), "."))
		Must(a.t, err)
		calls = append(calls, Call{string(prompt), pid})
	}
	return calls
}
