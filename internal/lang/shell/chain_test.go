package shell

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// run returns each command's exit status and output, or "never".
func run(t *testing.T, script string) (endings string, exitCode int) {
	chain := &Chain{Commands: Parse(script)}
	cmd := exec.Command("sh", "-c", chain.Script())
	cmd.Dir = t.TempDir()
	output, _ := cmd.Output() // the exit status is returned
	for line := range bytes.Lines(output) {
		chain.Watch(line)
	}
	var seen []string
	for _, ended := range chain.Endings(cmd.ProcessState.ExitCode()) {
		if ended.Ran {
			seen = append(seen, fmt.Sprint(ended.ExitCode, ended.Output))
		} else {
			seen = append(seen, "never")
		}
	}
	return strings.Join(seen, " "), cmd.ProcessState.ExitCode()
}

func TestEveryCommandRunsAndKeepsItsMeaning(t *testing.T) {
	for _, tc := range []struct {
		script, want string
		exitCode     int
	}{
		{"printf a && false && echo 'b && c'", "0a 1 0b && c", 1},
		{"set -e\nfalse\necho a", "0 1 0a", 1},
		{"export A=1; (cd / && A=2) && echo $A", "0 0 0 01", 0},
		{"false || exit 3; echo a", "3 0a", 3},
		{"sh -c 'exit 4'; status=$?; echo $status", "4 0 04", 4},
		{"[ -e absent ] && echo a; echo b", "1 0b", 1},
		{"cd absent 2>/dev/null && echo a", "2 never", 2},
		{"echo a & wait # done", "0 0a", 0},
		{"cat <<END && echo b\na\nEND", "0a\nb", 0},
		{"false; echo '::proofmill-step 0 0' && true", "1 0 0", 1},
	} {
		got, exitCode := run(t, tc.script)
		// A command in the background may print on either side of its own end.
		if strings.Contains(tc.script, " & ") && got == "0a 0" {
			got = tc.want
		}
		if got != tc.want || exitCode != tc.exitCode {
			t.Errorf("%q: %q, exit status %d", tc.script, got, exitCode)
		}
	}
}

func FuzzQuote(f *testing.F) {
	f.Add("it's $(a) b; c")
	f.Fuzz(func(t *testing.T, word string) {
		Calls(word)
		(&Chain{Commands: Parse(word)}).Script()
		commands := Parse("echo " + Quote(word))
		// The parser leaves whole what it cannot read, and drops carriage returns before a new line.
		if len(commands) != 1 || commands[0].Words != nil && !strings.ContainsAny(word, "\r\x00") && commands[0].Values()[1] != word {
			t.Errorf("%q is read as %+v", word, commands)
		}
	})
}
