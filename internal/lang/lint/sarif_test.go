package lint

import (
	"slices"
	"testing"
)

const sarif = `{"runs": [{
	"originalUriBaseIds": {"ROOT": {"uri": "file:///checkout/"}, "SRC": {"uri": "src/", "uriBaseId": "ROOT"}},
	"results": [
		{"ruleId": "R1", "message": {"text": "Bad"}, "suppressions": [],
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a%20b.js", "uriBaseId": "SRC"}, "region": {"startLine": 3}}}]},
		{"message": {"text": "Disputed"}, "suppressions": [{"status": "rejected"}],
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "c.js", "uriBaseId": "%SRCROOT%"}}}]},
		{"message": {"text": "Allowed"}, "suppressions": [{"kind": "inSource"}],
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "c.js"}}}]}]}]}`

func TestSARIFHasBasesAndSuppressions(t *testing.T) {
	want := []Finding{{Path: "/checkout/src/a b.js", Line: 3, Message: "R1: Bad"}, {Path: "c.js", Message: "Disputed"}}
	if got := ReadSARIF([]byte(sarif)); !slices.Equal(got, want) {
		t.Errorf("%+v", got)
	}
}

func FuzzFindings(f *testing.F) {
	f.Add(sarif)
	f.Add("a.ts(1,2): error\nb.go:3:4: bad\n")
	f.Fuzz(func(t *testing.T, output string) {
		for _, finding := range readAnyFormat(output) {
			if finding.Line < 0 {
				t.Errorf("%+v", finding)
			}
		}
	})
}
