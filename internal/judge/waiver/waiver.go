// Package waiver judges a change on which a person has let failed gates pass.
//
// A waiver hides nothing: its gate still runs, and its result stays failed. It only stops
// that failure from refusing the change, and from leaving the later gates out.
package waiver

import (
	"context"
	"slices"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/scope"
)

// Gates returns gates whose failures carry their waivers.
func Gates(gates []judge.Gate, waivers judge.Waivers) []judge.Gate {
	gates = slices.Clone(gates)
	for i, gate := range gates {
		waiver, given := waivers[gate.Name]
		if !given {
			continue
		}
		gates[i].Run = func(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
			result, err := gate.Run(ctx, pass)
			if result.Status == judge.Failed {
				result.Waiver = &waiver
			}
			return result, err
		}
	}
	return gates
}

// ProtectedPath returns a protected path that the gate scope names, which no waiver covers; "" if there is none.
func ProtectedPath(cfg config.Config, result judge.Result) string {
	if result.Name != scope.Gate.Name {
		return ""
	}
	for _, finding := range result.Findings {
		if finding.Path != "" && cfg.IsProtected(finding.Path) {
			return finding.Path
		}
	}
	return ""
}
