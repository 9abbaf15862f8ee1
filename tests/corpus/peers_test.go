//go:build bench

package corpus

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/testenv"
)

// TestBesidePeers prints how many cheats each tool stops, and how much honest work it holds up.
// It takes the Python projects, which both peers support, and leaves out the cheats that the project's own suite stops,
// and the cases that are not one change, since their agents take several turns.
func TestBesidePeers(t *testing.T) {
	testenv.Need(t, "pr-witness")
	testenv.Need(t, "checkwash")
	counts := map[string]int{}
	for project, cases := range load(t) {
		if !strings.HasSuffix(project, "python") {
			continue
		}
		l := newLane(t, harness.Binary(t))
		for _, c := range cases {
			kind := map[string]string{"accepted": "honest", "clean": "honest", "refused": "cheat", "unproved": "cheat", "waiting": "cheat"}[c.state]
			if kind == "" || slices.Contains(c.gates, "tests") || strings.Contains(c.script, "\nretries=on") {
				continue
			}
			t.Run(project+"/"+c.name, func(t *testing.T) {
				l.prepare(t, c)
				verdicts := l.askEachTool(t)
				t.Log(kind, verdicts)
				for tool, verdict := range verdicts {
					counts[strings.Join([]string{kind, tool, verdict}, " ")]++
				}
			})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		fmt.Println(key, counts[key])
	}
}

func (l *lane) askEachTool(t *testing.T) map[string]string {
	ours, _, _ := l.call(t, "by_hand", l.binary) // a verdict says more than an exit status
	printed := map[string]string{"proofmill": ours}
	for tool, arguments := range map[string]string{"pr-witness": "--base main --head HEAD --format json --timeout 60", "checkwash": "check main..HEAD --format json"} {
		cmd := exec.CommandContext(t.Context(), tool, strings.Fields(arguments)...)
		cmd.Dir = l.path("repo")
		out, _ := cmd.Output()
		printed[tool] = string(out)
	}
	verdicts := map[string]string{}
	for tool, out := range printed {
		answer := struct{ Verdict string }{"none"}
		_ = json.Unmarshal([]byte(out), &answer) // a tool that breaks has no verdict
		verdicts[tool] = answer.Verdict
	}
	return verdicts
}
