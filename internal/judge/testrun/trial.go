package testrun

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox"
	"proofmill/internal/workspace"
)

// traceFile is in the home folder, which outlasts each unit's command.
const traceFile = ".proofmill-trace"

// Trial is a run with some of a tree's files altered.
type Trial struct {
	// Files maps paths of the tree to the text that they have for this run alone.
	Files     map[string]string
	Selection testcmd.Selection
	// SetUp is for a project whose set-up builds its code.
	SetUp bool
	// Repeat allows a runner to stay for the next trial, and one that has stayed to serve this one.
	Repeat bool
}

// Try runs a trial on a tree. It returns the run, and what probes wrote, with paths from the repository's root.
// Nothing of it is kept, and its commands name the tree as it was before.
func (c *Checkout) Try(ctx context.Context, rev string, trial Trial) (run *Run, trace string, err error) {
	selection, err := c.bench.runnable(ctx, trial.Selection)
	if err != nil {
		return nil, "", err
	}
	ws, err := c.workspaceFor(ctx, rev, trial)
	if err == nil {
		var restore func() error
		restore, err = overlay(ws, trial.Files)
		defer func() { err = errors.Join(err, restore()) }()
	}
	if err == nil && (len(trial.Files) > 0 || c.altered) && (trial.SetUp || c.bench.Config.Setup != "") {
		err, c.altered = ws.SetUp(ctx, c.shown), len(trial.Files) > 0
	}
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		return failedSetup(failed), "", nil
	}
	if err == nil {
		err = ws.Box.Remove(sandbox.Home, traceFile)
	}
	if err == nil {
		run, err = c.runProjects(ctx, selection, c.mayReside(trial))
	}
	if err != nil {
		return nil, "", err
	}
	written, _ := ws.Box.ReadFile(sandbox.Home, traceFile, workspace.MaxReport) // there is none if no probe was reached
	root := "\t" + ws.Box.Inside(sandbox.Checkout)
	return run, strings.NewReplacer(root+"/", "\t", root+"\t", "\t.\t").Replace(string(written)), nil
}

func overlay(ws *workspace.Workspace, files map[string]string) (restore func() error, err error) {
	originals := map[string][]byte{}
	restore = func() (err error) {
		for name, content := range originals {
			err = errors.Join(err, rewrite(ws, name, content))
		}
		return err
	}
	trace := path.Join(ws.Box.Inside(sandbox.Home), traceFile)
	for name, text := range files {
		original, err := ws.ReadFile(name)
		if err == nil {
			originals[name] = original
			err = rewrite(ws, name, []byte(strings.ReplaceAll(text, alter.TraceMark, trace)))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return restore, err
		}
	}
	return restore, nil
}

// rewrite keeps a file's owner and mode. One that the tests removed stays away until the next switch of tree.
func rewrite(ws *workspace.Workspace, name string, content []byte) error {
	root, err := os.OpenRoot(ws.Box.Host(sandbox.Checkout))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	file, err := root.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0) // a FIFO would block
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	// Emptying it first would make ext4 flush it to disk on closing.
	return errors.Join(err, file.Truncate(int64(len(content))), file.Close())
}

// SetsUp reports whether anything runs before the tests.
func (w *Workbench) SetsUp() bool { return w.BaseTree().Setup != "" }
