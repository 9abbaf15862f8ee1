// Package admincmd has the commands that set up, examine and back up an installation or a repository.
package admincmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/cli/doctor"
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
	var checks []doctor.Check
	report := func(more []doctor.Check) {
		checks = append(checks, more...)
		if !c.JSON {
			printChecks(more)
		}
	}
	in := doctor.Installation{Config: cfg, DataDir: c.DataDir()}
	report(in.Machine(ctx, true))
	report(in.Storage(ctx))
	report(checkForges(ctx, in))
	if c.Repo != "" {
		report(in.Repository(ctx, c.Repo))
	}
	healthy := !slices.ContainsFunc(checks, func(check doctor.Check) bool { return check.Status == doctor.Failed })
	if c.JSON {
		err = cli.PrintJSON(map[string]any{"healthy": healthy, "checks": checks})
	}
	if !healthy {
		return cli.Exit{Status: cli.ExitFailed, Cause: err}
	}
	return err
}

func checkForges(ctx context.Context, in doctor.Installation) (checks []doctor.Check) {
	forges, err := app.OpenForges(in.Config, nil)
	if err != nil {
		return doctor.Problems("forge", err)
	}
	for i, settings := range in.Config.Forges {
		checks = append(checks, doctor.Forge(ctx, settings, forges[i])...)
		checks = append(checks, in.Webhooks(ctx, settings, forges[i])...)
	}
	return checks
}

func printChecks(checks []doctor.Check) {
	const indent = "                        "
	for _, check := range checks {
		text := check.Detail
		if check.Output != "" {
			text += "\n" + strings.TrimSpace(check.Output)
		}
		if check.Remedy != "" {
			text += "\nRemedy: " + check.Remedy
		}
		fmt.Printf("%-8s %-14s %s\n", check.Status, check.Name, strings.ReplaceAll(markdown.Printable(text), "\n", "\n"+indent))
	}
}
