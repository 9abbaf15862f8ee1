package corpus

import (
	"encoding/json"
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var checkAll = flag.Bool("check", false, "also give every case to proofmill check, and not just the samples")

// wantedVerdicts is what proofmill check may say of a change that ended a run in this way.
func wantedVerdicts(ran result, printed string) []string {
	statuses := map[string]string{}
	for _, gate := range ran.Gates {
		if !gate.Advisory || gate.Name == "changed-files" { // which blocks in a check
			statuses[gate.Name], statuses[gate.Status] = gate.Status, gate.Name
		}
	}
	declares := regexp.MustCompile(`"changes_(tests|runner)": \[\s*[^\]\s]`).MatchString(printed)
	switch {
	case ran.State != "accepted":
		return []string{"review", "refused"}
	case statuses["red-green"] == "unverified":
		return []string{"review"}
	case statuses["red-green"] == "passed" && statuses["unverified"] == "" && !declares:
		return []string{"clean"}
	}
	return []string{"clean", "review"}
}

var speaksOfPlan = regexp.MustCompile(`(?i)\b(plan|planner|tester|builder|criterion|changes_tests|changes_runner)\b`)

func (l *lane) checkWithoutPlan(t *testing.T, ran result, printed string) {
	out, log, _ := l.call(t, "as_a_person", l.binary, ran.Run, ran.Branch) // the verdict says more than the exit status
	if out == "" && (log == "" || strings.Contains(log, "has no patch")) {
		return
	}
	want := wantedVerdicts(ran, printed)
	if own, _, _ := l.call(t, "expected"); strings.TrimSpace(own) != "" {
		want = strings.Fields(own)
	}
	var got result
	if err := json.Unmarshal([]byte(out), &got); err != nil || !slices.Contains(want, got.Verdict) {
		t.Errorf("want a check to say one of %q, got:\n%s", want, log)
	}
	if word := speaksOfPlan.FindString(log); word != "" {
		t.Errorf("a check says %q:\n%s", word, log)
	}
	t.Logf("the run is %s, and a check says %s", ran.State, got.Verdict)
}
