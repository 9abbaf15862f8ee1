package evidence

import (
	"encoding/json"
	"strings"
	"testing"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/tests"
)

func TestExcusesAreSignedWithTheirNamesAndOpenFromTheNamesAlone(t *testing.T) {
	record := Record{Run: "r1", Verdict: judge.Verdict{Tree: "abc"}}
	tests.Excuses.Set(&record.Verdict, []tests.Excuse{{Test: "a::b", Error: "boom"}})
	text, err := json.Marshal(record)
	if err != nil || !strings.Contains(string(text), `"excused":["a::b"],"excuses":[{"test":"a::b","error":"boom"}]`) {
		t.Errorf("%s, %v", text, err)
	}
	for _, stored := range []string{string(text), `{"run":"r1","tree":"abc","excused":["a::b"]}`} {
		var opened Record
		err := json.Unmarshal([]byte(stored), &opened)
		if excuses := tests.Excuses.Of(&opened.Verdict); err != nil || opened.Run != "r1" || opened.Tree != "abc" || len(excuses) != 1 || excuses[0].Test != "a::b" {
			t.Errorf("%s opens as %+v, %v", stored, opened, err)
		}
	}
}
