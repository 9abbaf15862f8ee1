package judge_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"proofmill/internal/judge"
)

type note struct {
	Text  string            `json:"text"`
	ByKey map[string]string `json:"by_key,omitempty"`
}

var notes = judge.NewData[[]*note]("noting", "notes").Formerly("note", func(stored json.RawMessage) ([]*note, error) {
	var only note
	err := json.Unmarshal(stored, &only.Text)
	return []*note{&only}, err
})

func noted(text string) judge.Verdict {
	verdict := judge.Verdict{Tree: "abc", Results: []judge.Result{{Name: "noting", Status: judge.Passed, Findings: []judge.Finding{}}}}
	notes.Set(&verdict, []*note{{Text: text}})
	return verdict
}

func TestAGatesDataIsStoredBesideTheVerdictsOwnFields(t *testing.T) {
	const want = `{"tree":"abc","gates":[{"name":"noting","status":"passed","summary":"","findings":[]}],"notes":[{"text":"one"}]}`
	stored, err := json.Marshal(noted("one"))
	if err != nil || string(stored) != want {
		t.Errorf("%s, %v", stored, err)
	}
	for _, text := range []string{want, strings.Replace(want, `"notes":[{"text":"one"}]`, `"note":"one"`, 1)} {
		var opened judge.Verdict
		if err := json.Unmarshal([]byte(text), &opened); err != nil || !reflect.DeepEqual(opened, noted("one")) {
			t.Errorf("%s opens as %+v, %v", text, opened, err)
		}
	}
}

func TestATemplateCannotAskForDataThatNoGateReturns(t *testing.T) {
	if value, err := (judge.Verdict{}).Data("notes"); err != nil || value.([]*note) != nil {
		t.Errorf("absent data: %v, %v", value, err)
	}
	if _, err := noted("one").Data("motes"); err == nil {
		t.Error("a misspelt key gave no error")
	}
}

func TestALaterVerdictReplacesOnlyWhatItJudged(t *testing.T) {
	proofs := func(status judge.Status, code ...string) []judge.Proof {
		return []judge.Proof{{Criterion: judge.Criterion{ID: "C1"}, Status: status, Code: code}}
	}
	verdict := noted("first")
	verdict.Merge(judge.Verdict{Results: []judge.Result{{Name: judge.CriteriaGate, Status: judge.Passed}}, Criteria: proofs(judge.Passed, "a.go:1")})
	earlier := verdict
	verdict.Merge(judge.Verdict{Results: []judge.Result{{Name: "other", Status: judge.Failed}}, Criteria: proofs(judge.Unverified, "a.go:1", "a.go:7")})
	if !reflect.DeepEqual(verdict.Criteria, proofs(judge.Passed, "a.go:1", "a.go:7")) || notes.Of(&verdict)[0].Text != "first" {
		t.Errorf("after another gate: %+v", verdict)
	}
	verdict.Merge(judge.Verdict{LeftOut: []judge.Omission{{Name: "noting"}}})
	if got := summary(verdict); got != "criteria passed, other failed, noting left out" || notes.Of(&verdict) != nil {
		t.Errorf("after the gate was left out: %s, with %v", got, notes.Of(&verdict))
	}
	if summary(earlier) != "noting passed, criteria passed" || len(earlier.Criteria[0].Code) != 1 || notes.Of(&earlier) == nil {
		t.Errorf("a copy changed too: %+v", earlier)
	}
}

func TestRedactionReachesAllTextAndNoIdentifier(t *testing.T) {
	verdict := judge.Verdict{
		Tree:     "id-secret",
		Results:  []judge.Result{{Name: "id-secret", Status: "id-secret", Summary: "a secret", Findings: []judge.Finding{{Message: "a secret", Diff: "a secret"}}}},
		LeftOut:  []judge.Omission{{Reason: "a secret"}},
		Criteria: []judge.Proof{{Note: "a secret", Tests: []judge.ProofTest{{Name: "a secret"}}}},
	}
	notes.Set(&verdict, []*note{{Text: "a secret", ByKey: map[string]string{"k": "a secret"}}})
	clean, _ := json.Marshal(verdict.Redacted(func(text string) string { return strings.ReplaceAll(text, "secret", "***") }))
	if text := string(clean); strings.Count(text, "a ***") != 8 || strings.Count(text, "id-secret") != 3 {
		t.Error(text)
	}
	if original, _ := json.Marshal(verdict); strings.Contains(string(original), "***") {
		t.Errorf("the original changed: %s", original)
	}
}
