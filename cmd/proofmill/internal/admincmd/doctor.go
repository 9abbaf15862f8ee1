// Package admincmd has the commands that set up, examine and back up an installation or a repository.
package admincmd

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/cli/doctor"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/text/markdown"
)

type Doctor struct {
	app.Installation
	Repo string `type:"path" placeholder:"DIR" help:"Also run this work tree's set-up and tests in the sandbox, with its config as it stands."`
	cli.JSONFlag
}

func (Doctor) Help() string {
	return "It makes one tiny call to each agent's model.\n\n" + cli.Example("proofmill doctor", "proofmill doctor --repo .")
}

func (c Doctor) Run(ctx context.Context) error {
	cfg, err := c.LoadConfig()
	if err != nil {
		return err
	}
	var diagnoses []doctor.Diagnosis
	progress := terminal.NewProgress(os.Stderr)
	examine := func(what string, check func(context.Context) []doctor.Diagnosis) {
		progress.Begin(what)
		more := check(ctx)
		progress.Rest()
		diagnoses = append(diagnoses, more...)
		if !c.JSON {
			printDiagnoses(more)
		}
	}
	in := doctor.Installation{Config: cfg, DataDir: c.DataDir(), Trace: progress.Trace}
	examine("machine", func(ctx context.Context) []doctor.Diagnosis { return in.Machine(ctx, true) })
	examine("packages", in.PackageManagers)
	examine("storage", in.Storage)
	examine("forges", func(ctx context.Context) []doctor.Diagnosis { return checkForges(ctx, in) })
	if c.Repo != "" {
		examine("repository", func(ctx context.Context) []doctor.Diagnosis { return in.Repository(ctx, c.Repo) })
	}
	healthy := !slices.ContainsFunc(diagnoses, func(diagnosis doctor.Diagnosis) bool { return diagnosis.Status == doctor.Failed })
	if c.JSON {
		err = cli.PrintJSON(map[string]any{"healthy": healthy, "checks": diagnoses})
	}
	if !healthy {
		return cli.Exit{Status: cli.ExitFailed, Cause: err}
	}
	return err
}

func checkForges(ctx context.Context, in doctor.Installation) (diagnoses []doctor.Diagnosis) {
	forges, err := app.OpenForges(in.Config, nil)
	if err != nil {
		return doctor.Problems("forge", err)
	}
	for i, settings := range in.Config.Forges {
		diagnoses = append(diagnoses, doctor.Forge(ctx, settings, forges[i])...)
		diagnoses = append(diagnoses, in.Webhooks(ctx, settings, forges[i])...)
	}
	return diagnoses
}

func printDiagnoses(diagnoses []doctor.Diagnosis) {
	const indent = "                        "
	for _, diagnosis := range diagnoses {
		text := diagnosis.Detail
		if diagnosis.Output != "" {
			text += "\n" + strings.TrimSpace(diagnosis.Output)
		}
		if diagnosis.Remedy != "" {
			text += "\nRemedy: " + diagnosis.Remedy
		}
		fmt.Printf("%-8s %-14s %s\n", diagnosis.Status, diagnosis.Name, strings.ReplaceAll(markdown.Printable(text), "\n", "\n"+indent))
	}
}
