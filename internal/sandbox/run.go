package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"syscall"
	"time"

	"proofmill/internal/sandbox/cgroup"
	"proofmill/internal/sandbox/network"
	"proofmill/internal/sandbox/opened"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/sandbox/stage"
)

// Network is what a command may reach.
type Network int

const (
	// Loopback is the sandbox's own loopback, and the operator's test hosts.
	Loopback Network = iota
	// Setup adds the package registries and the operator's set-up hosts.
	Setup
)

// Service is a pair of shell commands. Run is started before the command,
// which waits until Ready succeeds. If that never happens the exit code is 125.
type Service = stage.Service

// Command is a program to run in the checkout.
type Command struct {
	Argv []string
	// Env is added to PATH, HOME and the few variables that toolchains need.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Network        Network
	Services       []Service
	Timeout        time.Duration
	// Memory, if set, lowers the operator's limit for this command. It is in bytes.
	Memory int64

	// Programs are host paths made visible read-only, each with its install folder.
	Programs []string
	// Masks are top-level entries of the checkout that this command can neither see nor change.
	Masks []string
	// Model is served on the sandbox's loopback.
	Model *Model
	// OnRefused is told once of each host that the proxy refuses.
	OnRefused func(host string)
	// Streamed lifts the limit on output, for a caller that keeps none of it.
	Streamed bool
	// Unwatched, if set, asks what the command opens in the checkout, outside the folders that it accepts.
	Unwatched func(folder string) bool
}

// Result is how a command ended.
type Result struct {
	// ExitCode is 128 plus the signal for a killed command, and 127 for one that could not start.
	ExitCode int
	TimedOut bool
	// Exceeded is "memory", "processes", "disk", "output" or empty.
	Exceeded string
	// Refused lists the hosts that the proxy did not let it reach.
	Refused  []string
	Duration time.Duration
	// CPU is the processor time of the command and all that it started.
	CPU time.Duration
	// PeakMemory is the most that the command was seen to hold, in bytes. It is zero where that cannot be measured.
	PeakMemory int64

	// Opened is nil unless it was asked for, and all of it was seen.
	Opened *opened.Paths

	// setting is the operator's limit that stopped it.
	setting string
}

// Run runs a command and ends all that it started. It fails only when the
// sandbox itself did, or ctx ended.
func (b *Box) Run(ctx context.Context, c Command) (result Result, err error) {
	b.running.Lock()
	defer b.running.Unlock()
	if len(c.Argv) == 0 || b.claim == nil {
		return Result{}, errors.New("sandbox: no command, or the box is closed")
	}
	restore, err := b.mask(c.Masks)
	if err != nil {
		return Result{}, fmt.Errorf("sandbox: %w", err)
	}
	defer func() { err = errors.Join(err, restore()) }()
	var sources registry.Settings
	if c.Network == Setup {
		sources = b.sandbox.registries.For(registry.WithPrograms(ctx, b.sandbox.root.Chosen().First), b.Host(Checkout), c.Argv, b.sandbox.private)
	}

	if slices.Contains(c.Programs, c.Argv[0]) {
		interpreter := b.sandbox.root.Interpreter(c.Argv[0])
		c.Argv, c.Programs = slices.Concat(interpreter, c.Argv), slices.Concat(interpreter, c.Programs)
	}

	started, disk := time.Now(), b.newDiskWatch()
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	timer := time.AfterFunc(cmp.Or(c.Timeout, b.sandbox.cfg.Limits.Time), func() { stop(overTime) })
	defer timer.Stop()
	go disk.watch(limited, stop, c.Unwatched == nil)

	link := b.sandbox.openLink(c, sources)
	report, err := b.execute(limited, b.metered(c, stop), link)
	result = Result{ExitCode: report.ExitCode, Exceeded: report.Exceeded, PeakMemory: report.PeakMemory, CPU: report.CPU, Refused: link.Close(), Duration: time.Since(started)}
	if b.watch != nil {
		result.Opened, b.watch = b.watch.Stop(), nil
	}
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	result, err = settle(result, cmp.Or(context.Cause(limited), err))
	if err == nil && result.ExitCode != 0 && result.Stopped() == "" && disk.metLimit(result.ExitCode) {
		result.Exceeded = string(overDisk)
	}
	if err == nil && result.ExitCode != 0 && result.Exceeded == "" {
		err = disk.hostIsFull()
	}
	switch limits := b.sandbox.cfg.Limits; {
	case result.TimedOut && c.Timeout == 0:
		result.setting = limits.describe(string(overTime))
	case result.OutOfMemory() && b.sandbox.memoryFor(c) < int64(limits.Memory):
		result.setting = fmt.Sprintf("this command may take %d MiB", c.Memory>>20)
	case result.Exceeded != "":
		result.setting = limits.describe(result.Exceeded)
	}
	return result, err
}

// settle turns a limit that stopped the command into a failed result.
func settle(result Result, err error) (Result, error) {
	limit, ok := errors.AsType[overLimit](err)
	switch {
	case !ok && err != nil:
		return result, fmt.Errorf("sandbox: %w", err)
	case !ok:
		return result, nil
	case limit == overTime:
		result.TimedOut = true
	default:
		result.Exceeded = string(limit)
	}
	result.ExitCode = cmp.Or(result.ExitCode, 137)
	return result, nil
}

func (b *Box) metered(c Command, stop context.CancelCauseFunc) Command {
	meter := &outputMeter{left: int64(b.sandbox.cfg.Limits.Output), stop: stop}
	if c.Streamed {
		meter.left = math.MaxInt64
	}
	c.Stdout, c.Stderr = meteredWriter{meter, c.Stdout}, meteredWriter{meter, c.Stderr}
	return c
}

func (b *Box) execute(ctx context.Context, c Command, link *network.Link) (report stage.Report, err error) {
	if err := b.renewTemp(); err != nil {
		return report, err
	}
	group, err := b.sandbox.newGroup(c)
	if err != nil {
		return report, err
	}
	if group != nil {
		defer func() {
			// The kernel may have ended the supervisor too, which then reports nothing.
			if limit := group.Reached(); limit != "" && (err != nil || report.ExitCode != 0) {
				err = overLimit(limit)
			}
			_ = group.Close() // an empty cgroup costs nothing, and goes with the service's
		}()
	}
	started, finished := make(chan *supervisor), make(chan struct{})
	defer close(finished)
	// Only the start happens on that thread, whose view of the files may differ from the service's.
	go onDisposableThread(func() {
		var s *supervisor
		s, err = b.start(ctx, c, link, group)
		started <- s
		<-finished
	})
	supervisor := <-started
	if err != nil {
		return report, err
	}
	return supervisor.finish(b.instruct(supervisor, c, link))
}

func (b *Box) start(ctx context.Context, c Command, link *network.Link, group *cgroup.Group) (*supervisor, error) {
	cmd, err := b.command(c, link)
	if err != nil {
		return nil, err
	}
	if group != nil {
		cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
		group.Admit(cmd.SysProcAttr)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	return startSupervisor(ctx, cmd)
}

// renewTemp starts from an empty /tmp, in which bubblewrap can make mount
// points without meeting an earlier command's links.
func (b *Box) renewTemp() error {
	err := errors.Join(b.renew("tmp"), os.Chmod(b.path("tmp"), os.ModeSticky|0o777))
	if b.overlaysCache() {
		err = errors.Join(err, b.renew("work"), os.MkdirAll(b.path("merged"), 0o755))
	}
	return errors.Join(err, b.handOver("tmp", "cache")) // an overlay keeps the owner that it was mounted with
}

func (b *Box) instruct(supervisor *supervisor, c Command, link *network.Link) error {
	listeners, err := supervisor.listeners()
	if err != nil {
		return err
	}
	networkEnv, err := link.Serve(listeners)
	if err != nil {
		return err
	}
	downloadEnv, err := b.prepareDownloads(link)
	if err != nil {
		return err
	}
	if _, err := b.HandOverCheckout(); err != nil {
		return err
	}
	if err := b.handOver("home", "io"); err != nil {
		return err
	}
	if c.Unwatched != nil {
		b.watch, _ = opened.Start(b.Host(Checkout), c.Unwatched) // without a watch, nothing is known to be unopened
	}
	limits := b.sandbox.cfg.Limits
	return supervisor.send(stage.Spec{
		Argv: c.Argv, Env: mergeEnv(slices.Concat(b.baseEnv(link), c.Env, networkEnv, downloadEnv)), Services: c.Services,
		Dir: b.Inside(Checkout), Temp: b.tempDir(),
		Memory: b.sandbox.memoryFor(c), SampleOften: c.Memory > 0, FileSize: int64(limits.Disk), Processes: limits.Processes,
		OwnUser: b.sandbox.confined(), Filter: b.sandbox.filter,
	})
}
