package judge

import (
	"context"

	"proofmill/internal/agent/envelope"
)

func (t *trial) manual(context.Context) Result {
	var r Result
	for _, criterion := range t.Plan.Criteria {
		if criterion.ProvedBy() == envelope.Manual {
			r.add(Warning, place{}, criterion.ID+": "+criterion.Text)
		}
	}
	if len(r.Findings) == 0 {
		return leftOut("No criterion needs a person.")
	}
	return r.unless("A person has to check " + plural(len(r.Findings), "point") + ".")
}
