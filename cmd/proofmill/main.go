// Command proofmill turns a brief into a change that proves itself.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"proofmill/cmd/proofmill/internal/admincmd"
	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/checkcmd"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/cmd/proofmill/internal/runcmd"
	"proofmill/cmd/proofmill/internal/server"
	"proofmill/internal/sandbox"
	"proofmill/internal/store/database"
)

type commandLine struct {
	Version kong.VersionFlag `help:"Print the version."`

	Init    admincmd.Init  `cmd:"" group:"Work on a local repository" help:"Add a config to a repository."`
	Brief   runcmd.Brief   `cmd:"" group:"Work on a local repository" help:"Write a brief in a short interview."`
	Briefs  runcmd.Briefs  `cmd:"" group:"Work on a local repository" help:"List a folder's briefs and how each stands."`
	Run     runcmd.Run     `cmd:"" group:"Work on a local repository" help:"Run a brief, and leave a branch."`
	Approve runcmd.Approve `cmd:"" group:"Work on a local repository" help:"Approve a run's plan, and go on."`
	Revise  runcmd.Revise  `cmd:"" group:"Work on a local repository" help:"Plan again with feedback or answers, or change an accepted branch."`
	Resume  runcmd.Resume  `cmd:"" group:"Work on a local repository" help:"Go on with a run that was interrupted or failed."`
	Draft   runcmd.Draft   `cmd:"" group:"Work on a local repository" help:"Leave a refused run's work on a branch, with its failures."`
	Waive   runcmd.Waive   `cmd:"" group:"Work on a local repository" help:"Let one failed gate of a run or a check pass, and go on."`
	Merge   runcmd.Merge   `cmd:"" group:"Work on a local repository" help:"Merge a run's gated commit, and mark its brief done."`
	Autorun runcmd.Autorun `cmd:"" group:"Work on a local repository" help:"Run a folder's briefs as they become ready."`
	Compare runcmd.Compare `cmd:"" group:"Work on a local repository" help:"Run one brief two ways, and show them side by side."`

	Runs    runcmd.Runs    `cmd:"" group:"Look at runs" help:"List runs."`
	Show    runcmd.Show    `cmd:"" group:"Look at runs" help:"Show a run, its patch or its trace."`
	View    server.View    `cmd:"" group:"Look at runs" help:"Open the dashboard."`
	Handoff runcmd.Handoff `cmd:"" group:"Look at runs" help:"Print all that someone needs to go on with a run."`
	Abort   runcmd.Abort   `cmd:"" group:"Look at runs" help:"Stop a run and its processes."`

	Check    checkcmd.Check    `cmd:"" group:"Check" help:"Judge any commit, or a stretch of history, with no agent and no key."`
	Replay   checkcmd.Replay   `cmd:"" group:"Check" help:"Call the changed functions on the base and on a commit, and show where they differ."`
	Doctor   admincmd.Doctor   `cmd:"" group:"Check" help:"Try git, the sandbox, the agents, the forges and the storage, and say how to mend them."`
	Validate admincmd.Validate `cmd:"" group:"Check" help:"Validate configs and pipelines without running anything."`
	Health   checkcmd.Health   `cmd:"" group:"Check" help:"Measure the work tree's code against the limits on complexity, size and duplication."`
	Verify   checkcmd.Verify   `cmd:"" group:"Check" help:"Verify the signed evidence of a run or a check."`

	Serve      server.Serve      `cmd:"" group:"Operate" help:"Run the service."`
	Backup     admincmd.Backup   `cmd:"" group:"Operate" help:"Copy the database to a file, also while serving."`
	Restore    admincmd.Restore  `cmd:"" group:"Operate" help:"Fill an empty database from a backup."`
	Migrate    admincmd.Migrate  `cmd:"" group:"Operate" help:"Move an installation from SQLite to Postgres."`
	Schema     admincmd.Schema   `cmd:"" group:"Operate" help:"Print a JSON Schema for editors."`
	Completion completionCommand `cmd:"" group:"Operate" help:"Print a shell's completion script."`
}

func main() {
	sandbox.Init()
	os.Exit(execute(os.Args[1:]))
}

func execute(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	parser := newParser(kong.BindTo(ctx, (*context.Context)(nil)))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		err = cli.Usage(fmt.Errorf("%w; see proofmill --help", err))
	} else {
		err = parsed.Run()
	}
	if err == nil {
		return 0
	}
	ending, ok := errors.AsType[cli.Exit](err)
	if !ok {
		ending = cli.Exit{Status: cli.ExitFailed, Cause: database.Explain(err, dataFlag(parsed))}
	}
	if ending.Cause != nil {
		fmt.Fprintln(os.Stderr, "proofmill:", ending.Cause)
	}
	return ending.Status
}

// dataFlag is the data folder of the command that ran.
func dataFlag(parsed *kong.Context) string {
	var in app.Installation
	for _, flag := range parsed.Flags() {
		if flag.Name == "data" {
			in.Data = flag.Target.String()
		}
	}
	return in.DataDir()
}

func newParser(options ...kong.Option) *kong.Kong {
	return kong.Must(&commandLine{}, append(options,
		kong.Name("proofmill"),
		kong.Description("Agents propose; code decides. proofmill turns an issue or a brief into a change that carries its own evidence."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"version": "proofmill " + app.Version()},
	)...)
}
