package render

import (
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/pipeline"
)

// Finding is one node's answer, for a pipeline that ends in a report.
type Finding struct {
	Node    string
	Summary string
	Topics  []Topic
	// Values are the outputs that the pipeline declared.
	Values map[string]string
}

// Topic is the notes under one heading.
type Topic struct {
	Name  string
	Notes []envelope.Remark
}

// Findings lists what the nodes answered, in the pipeline's order.
func (v View) Findings() (findings []Finding) {
	flow := v.Setup.Pipeline
	for _, name := range flow.Order(flow.Start) {
		fields := v.Outputs[name]
		report, _ := envelope.As[envelope.Report](fields) // a field of another type is left out
		finding := Finding{Node: name, Summary: report.Summary, Topics: byTopic(report.Notes), Values: map[string]string{}}
		for output := range flow.Nodes[name].Outputs {
			finding.Values[output] = pipeline.Text(fields[output])
		}
		if fields != nil && (finding.Summary != "" || len(finding.Values) > 0) {
			findings = append(findings, finding)
		}
	}
	return findings
}

func byTopic(notes []envelope.Remark) (topics []Topic) {
	for _, note := range notes {
		at := slices.IndexFunc(topics, func(t Topic) bool { return t.Name == note.Topic })
		if at < 0 {
			at, topics = len(topics), append(topics, Topic{Name: note.Topic})
		}
		topics[at].Notes = append(topics[at].Notes, note)
	}
	return topics
}
