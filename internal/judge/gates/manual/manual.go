// Package manual is the gate that lists what only a person can judge. It never passes by itself.
package manual

import (
	"context"

	"proofmill/internal/judge"
)

// Gate lists the manual criteria as unverified.
var Gate = judge.Gate{Name: "manual", Stage: judge.Running, Run: run}

func run(_ context.Context, pass *judge.Pass) (judge.Result, error) {
	var r judge.Result
	for _, criterion := range pass.Expect.Criteria {
		if criterion.ProvedBy() == judge.Manual {
			r.Add(judge.Warning, judge.Place{}, criterion.ID+": "+criterion.Text)
		}
	}
	if len(r.Findings) == 0 {
		return judge.LeftOut("No criterion needs a person."), nil
	}
	return r.Unless("A person has to check " + judge.Plural(len(r.Findings), "point") + "."), nil
}
