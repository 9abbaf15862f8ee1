package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/text/markdown"
)

type object = map[string]any

var levels = map[judge.Severity]struct{ sarif, workflow string }{
	judge.Failure: {"error", "error"}, judge.Warning: {"warning", "warning"}, judge.Notice: {"note", "notice"},
}

// SARIF writes a check's findings in version 2.1.0 of that format, with a rule for each gate.
// A finding about the whole change is put on the file anchor, since code scanning rejects a report in which one has no place.
func (v View) SARIF(version, anchor string) ([]byte, error) {
	rules, results := []object{}, []object{}
	for _, gate := range v.Gates() {
		rules = append(rules, object{"id": gate.Name, "shortDescription": object{"text": "The gate " + gate.Name}})
	}
	for _, finding := range v.remarksOrSummaries() {
		result := object{"ruleId": finding.Gate, "level": levels[finding.Severity].sarif, "message": object{"text": sarifText.Replace(markdown.Printable(finding.Text()))}}
		result["locations"] = []object{{"physicalLocation": object{
			"artifactLocation": object{"uri": (&url.URL{Path: cmp.Or(finding.Path, anchor)}).String()}, "region": object{"startLine": max(finding.Line, 1)},
		}}}
		results = append(results, result)
	}
	return json.MarshalIndent(object{"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": []object{{
		"tool":    object{"driver": object{"name": "proofmill", "version": version, "rules": rules}},
		"results": results, "properties": object{"verdict": v.Grade()},
	}}}, "", "  ")
}

// sarifText keeps brackets from being read as a link.
var sarifText = strings.NewReplacer("[", `\[`, "]", `\]`)

// remarksOrSummaries falls back on a gate's summary if the gate has no findings.
func (v View) remarksOrSummaries() []judge.Finding {
	findings := v.Remarks()
	for _, result := range v.Concerns() {
		if len(result.Findings) == 0 && !result.Advisory {
			findings = append(findings, judge.Finding{Gate: result.Name, Severity: judge.Warning, Message: result.Summary})
		}
	}
	return findings
}

var (
	workflowText  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	workflowValue = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations writes a check's findings as the commands of a GitHub or Gitea workflow.
func (v View) Annotations() string {
	var text strings.Builder
	for _, finding := range v.remarksOrSummaries() {
		place := ""
		if finding.Path != "" {
			place = fmt.Sprintf("file=%s,line=%d,", workflowValue.Replace(finding.Path), max(finding.Line, 1))
		}
		fmt.Fprintf(&text, "::%s %stitle=%s::%s\n", levels[finding.Severity].workflow, place,
			workflowValue.Replace("proofmill "+finding.Gate), workflowText.Replace(markdown.Printable(finding.Text())))
	}
	return text.String()
}
