// Command proofmill turns a brief into a change that proves itself.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"proofmill/internal/sandbox"
	"proofmill/internal/store"
)

// version is set by the Makefile.
var version string

type commandLine struct {
	Version kong.VersionFlag `help:"Print the version."`

	Init    initCommand    `cmd:"" group:"Work on a local repository" help:"Add a config to a repository."`
	Brief   briefCommand   `cmd:"" group:"Work on a local repository" help:"Write a brief in a short interview."`
	Briefs  briefsCommand  `cmd:"" group:"Work on a local repository" help:"List a folder's briefs and how each stands."`
	Run     runCommand     `cmd:"" group:"Work on a local repository" help:"Run a brief, and leave a branch."`
	Approve approveCommand `cmd:"" group:"Work on a local repository" help:"Approve a run's plan, and go on."`
	Revise  reviseCommand  `cmd:"" group:"Work on a local repository" help:"Plan again with feedback or answers, or change an accepted branch."`
	Resume  resumeCommand  `cmd:"" group:"Work on a local repository" help:"Go on with a run that was interrupted or failed."`
	Merge   mergeCommand   `cmd:"" group:"Work on a local repository" help:"Merge a run's gated commit, and mark its brief done."`
	Autorun autorunCommand `cmd:"" group:"Work on a local repository" help:"Run a folder's briefs as they become ready."`
	Compare compareCommand `cmd:"" group:"Work on a local repository" help:"Run one brief two ways, and show them side by side."`

	Runs    runsCommand    `cmd:"" group:"Look at runs" help:"List runs."`
	Show    showCommand    `cmd:"" group:"Look at runs" help:"Show a run, its patch or its trace."`
	View    viewCommand    `cmd:"" group:"Look at runs" help:"Open the dashboard."`
	Handoff handoffCommand `cmd:"" group:"Look at runs" help:"Print all that someone needs to go on with a run."`
	Abort   abortCommand   `cmd:"" group:"Look at runs" help:"Stop a run and its processes."`

	Check    checkCommand    `cmd:"" group:"Check" help:"Judge any commit, or a stretch of history, with no agent and no key."`
	Doctor   doctorCommand   `cmd:"" group:"Check" help:"Try git, the sandbox, the agents, the forges and the storage, and say how to mend them."`
	Validate validateCommand `cmd:"" group:"Check" help:"Check configs and pipelines without running anything."`
	Health   healthCommand   `cmd:"" group:"Check" help:"Measure the work tree's code against the limits on complexity, size and duplication."`
	Verify   verifyCommand   `cmd:"" group:"Check" help:"Check the signed evidence of a run or a check."`

	Serve      serveCommand      `cmd:"" group:"Operate" help:"Run the service."`
	Backup     backupCommand     `cmd:"" group:"Operate" help:"Copy the database to a file, also while serving."`
	Restore    restoreCommand    `cmd:"" group:"Operate" help:"Fill an empty database from a backup."`
	Migrate    migrateCommand    `cmd:"" group:"Operate" help:"Move an installation from SQLite to Postgres."`
	Schema     schemaCommand     `cmd:"" group:"Operate" help:"Print a JSON Schema for editors."`
	Completion completionCommand `cmd:"" group:"Operate" help:"Print a shell's completion script."`
}

// The exit statuses other than 0.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitWaiting = 3
)

// exit ends the program with a status. Its cause is nil when all has been said.
type exit struct {
	status int
	cause  error
}

func (e exit) Error() string { return fmt.Sprint(e.cause) }

func usage(err error) error {
	if err == nil {
		return nil
	}
	return exit{exitUsage, err}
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
		err = usage(fmt.Errorf("%w; see proofmill --help", err))
	} else {
		err = parsed.Run()
	}
	if err == nil {
		return 0
	}
	ending, ok := errors.AsType[exit](err)
	if !ok {
		ending = exit{exitFailed, store.Explain(err, dataFlag(parsed))}
	}
	if ending.cause != nil {
		fmt.Fprintln(os.Stderr, "proofmill:", ending.cause)
	}
	return ending.status
}

// dataFlag is the data folder of the command that ran.
func dataFlag(parsed *kong.Context) string {
	var in installation
	for _, flag := range parsed.Flags() {
		if flag.Name == "data" {
			in.Data = flag.Target.String()
		}
	}
	return in.dataDir()
}

func newParser(options ...kong.Option) *kong.Kong {
	return kong.Must(&commandLine{}, append(options,
		kong.Name("proofmill"),
		kong.Description("Agents propose; code decides. proofmill turns an issue or a brief into a change that carries its own evidence."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"version": "proofmill " + buildVersion()},
	)...)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	if version == "" {
		return "devel"
	}
	return version
}

// example ends a command's help.
func example(lines ...string) string {
	text := "Example:\n"
	for _, line := range lines {
		text += "\n    " + line
	}
	return text
}
