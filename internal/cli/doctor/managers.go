package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
)

// PackageManagers checks that a registry is learnt from each one that is installed, since set-up reaches no other host.
func (in Installation) PackageManagers(ctx context.Context) (diagnoses []Diagnosis) {
	const name, remedy = "packages", "name a registry in its own settings, or allow its hosts under sandbox.setup_hosts"
	cfg := in.Config.Sandbox
	if cfg.Kind == sandbox.None {
		return nil
	}
	var known []string
	for _, manager := range cfg.Tools.Managers {
		if knowsRegistry(ctx, manager) {
			known = append(known, manager.Kind)
			continue
		}
		// A version manager's shim may be on PATH with nothing behind it.
		at := slices.IndexFunc(manager.Words, func(program string) bool { return registry.Output(ctx, nil, program, "--version") != "" })
		if at < 0 {
			continue
		}
		diagnosis := failed(name, fmt.Errorf("no registry was learnt from %s, so set-up can download nothing with it", manager.Words[at]), remedy)
		if len(cfg.SetupHosts) > 0 {
			diagnosis = warning(name, fmt.Sprintf("no registry was learnt from %s, so it reaches only sandbox.setup_hosts", manager.Words[at]), remedy)
		}
		diagnoses = append(diagnoses, diagnosis)
	}
	if len(known) > 0 {
		diagnoses = append(diagnoses, passed(name, "a registry is known for %s", strings.Join(known, ", ")))
	}
	return diagnoses
}

func knowsRegistry(ctx context.Context, manager registry.Manager) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	settings := manager.Ask(ctx)
	return len(settings.Sources)+len(settings.Hosts)+len(settings.Dirs) > 0
}
