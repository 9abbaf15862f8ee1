package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"proofmill/internal/agent"
	"proofmill/internal/sandbox"
)

func (in Installation) checkAgents(ctx context.Context, callModels bool) (diagnoses []Diagnosis) {
	agents, found, err := in.Config.OpenAgents()
	if err != nil {
		diagnoses = Problems("agent", err)
	}
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		a := agents[name]
		if a == nil {
			continue
		}
		diagnosis := passed("agent "+name, "%s", cmp.Or(found, "its "+a.Describe().Kind+" program is there"))
		if callModels {
			trial, err := in.tryAgent(ctx, a)
			diagnosis = afterTrial(diagnosis, a, trial, err)
		}
		diagnoses = append(diagnoses, diagnosis)
	}
	return diagnoses
}

// tryAgent starts the agent in the sandbox. With no working sandbox, which is reported
// separately, it tries only the key.
func (in Installation) tryAgent(ctx context.Context, a *agent.Agent) (trial agent.Trial, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	noBox := in.inSandbox(ctx, func(s *sandbox.Sandbox, _ string) error {
		box, openErr := s.Open(sandbox.Layout{})
		if openErr != nil {
			return openErr
		}
		defer box.Close()
		trial, err = a.Try(ctx, box)
		return nil
	})
	if noBox != nil {
		return a.Try(ctx, nil)
	}
	return trial, err
}

func afterTrial(diagnosis Diagnosis, a *agent.Agent, trial agent.Trial, err error) Diagnosis {
	if refused, ok := errors.AsType[*agent.RefusedError](err); ok {
		return Diagnosis{Name: diagnosis.Name, Status: Failed, Detail: refused.Cause.Error(), Remedy: refused.Remedy, Output: refused.Said}
	}
	if exit, ok := errors.AsType[*agent.ExitError](err); ok {
		remedy := a.Install() + ", with the Node that it asks for first on PATH"
		return Diagnosis{Name: diagnosis.Name, Status: Failed, Detail: "its program does not start in the sandbox", Remedy: remedy, Output: exit.Output}
	}
	setting := "agents." + a.Describe().Name
	switch {
	case errors.Is(err, agent.ErrUntried):
		return warning(diagnosis.Name, "its key was not tried: "+err.Error(), "set "+setting+".model")
	case err != nil:
		return Diagnosis{Name: diagnosis.Name, Status: Failed, Detail: err.Error(), Remedy: "check its key, model and base_url, and that the provider can be reached"}
	case trial.Unpriced != "":
		return warning(diagnosis.Name, "the model took its key, but "+trial.Unpriced, "set "+setting+".prices")
	case trial.Model != "":
		diagnosis.Detail += fmt.Sprintf(", and the model took its key (%s)", trial.Model)
	}
	return diagnosis
}
