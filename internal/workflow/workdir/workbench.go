package workdir

import (
	"cmp"
	"context"
	"io"
	"strings"
	"unicode/utf8"

	"proofmill/internal/config"
	"proofmill/internal/environment"
	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/redact"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/journal"
	"proofmill/internal/workspace"
)

// Workbench returns the workbench for the round's base.
func (d *Dir) Workbench(ctx context.Context) (*testrun.Workbench, error) {
	bench := d.BenchOn(d.run.Round().Base, d.run.Setup.Config)
	if d.Bench != nil && d.Bench.Base == bench.Base && d.Bench.Toolchain == bench.Toolchain && d.Bench.Store == bench.Store && (d.Bench.Cache == "") == (bench.Cache == "") {
		return d.Bench, nil
	}
	err := d.fetchLinkedOfRound(ctx)
	if err == nil {
		d.Bench, err = testrun.New(ctx, bench)
	}
	return d.Bench, err
}

func (d *Dir) fetchLinkedOfRound(ctx context.Context) error {
	_, err := d.FetchLinked(ctx, d.run.Round().Base)
	if err == nil {
		_, err = d.FetchLinked(ctx, d.run.Round().Tip)
	}
	return err
}

// ChooseRecipe returns the workbench with as much of the workflows' recipe as works on the round's base, and keeps that for the run.
func (d *Dir) ChooseRecipe(ctx context.Context) (*testrun.Workbench, error) {
	setup := d.run.Setup
	if setup.Recipe != "" || setup.Proposed != nil || setup.Servers != nil {
		return d.Workbench(ctx)
	}
	if err := d.fetchLinkedOfRound(ctx); err != nil {
		return nil, err
	}
	bench, err := testrun.WithBestRecipe(ctx, d.BenchOn(d.run.Round().Base, setup.Config))
	if err != nil {
		return nil, err
	}
	d.Bench, setup.Recipe, setup.Servers, setup.Root = bench, bench.Config.Recipe, bench.Servers, environment.RootOf(bench.Sandbox)
	return bench, nil
}

func (d *Dir) BenchOn(base string, settings config.Config) workspace.Options {
	settings.Recipe = cmp.Or(settings.Recipe, d.run.Setup.Recipe)
	bench := workspace.Options{
		Sandbox: d.host.Sandbox.WithRegistries(d.host.RegistriesFor(d.run.Forge, d.run.Repo.Name)),
		Repo:    d.Repo, Base: base, Config: d.run.Setup.Servers.Under(d.run.Setup.Proposed.Under(settings)),
		Root: d.run.Setup.Root, Libraries: d.host.Folders.libraries(),
		Cache: d.host.Folders.cache(d.run.RepoKey()), Store: redacted{d.host.Store.Shared(d.run.RepoKey()), d.journal.Redactor(), d.run.Round().Cause == run.Recheck && d.run.State == run.Running},
		Trace: func(kind, text string) { d.journal.Add(journal.EventCommand, kind+": "+text) }, Redact: d.journal.Redact,
	}
	if check := d.run.Check; check != nil {
		bench.Untrusted = check.Untrusted
		if base == d.run.Round().Base && base != check.Head {
			bench.Next = check.Head
		}
	}
	if plan := d.run.Approved(); plan != nil {
		bench.Toolchain = plan.Body.Toolchain
		d.Repo.Expect(git.Expected{Patterns: plan.Body.Writes, Match: config.Matches})
	} else if d.run.Setup.Proposed != nil { // commands that no person has approved must not write what other runs read
		bench.Cache = ""
	}
	return bench
}

func (d *Dir) InScope(path string) bool {
	return d.Bench.InScope(d.run.Approved().Body.Writes, path)
}

// EditsInline reports whether a change to a source file that can hold tests is of some kind.
// It is false for a file that cannot be read.
func (d *Dir) EditsInline(ctx context.Context, change git.Change, is func(lang.Edit) bool) bool {
	if !d.Bench.Paths().MayInline(change.Path) || change.Old.Mode != change.New.Mode {
		return false
	}
	edit, err := d.Bench.EditOf(ctx, change)
	return err == nil && is(edit)
}

// ReadText reads the start of an ordinary file. A link is not followed.
func (d *Dir) ReadText(ctx context.Context, entry git.Entry, limit int) (text string, err error) {
	if entry.Blob == "" || entry.Mode == git.ModeSymlink || entry.Mode == git.ModeSubmodule {
		return "", nil
	}
	err = d.Repo.Blobs(ctx, []string{entry.Blob}, func(_ int, _ int64, content io.Reader) error {
		data, err := io.ReadAll(io.LimitReader(content, int64(limit)+4))
		text, _ = usertext.Decode([]byte(strings.ToValidUTF8(string(data), ""))) // what is not text says nothing
		return err
	})
	return usertext.Clip(strings.TrimSpace(markdown.Printable(text)), limit), err
}

// redacted keeps secrets out of stored logs.
type redacted struct {
	store.Shared
	redactor *redact.Redactor
	// fresh ignores cached results, for a person who asked to run the gates again.
	fresh bool
}

func (r redacted) KeepBlob(ctx context.Context, content []byte) (string, error) {
	if utf8.Valid(content) {
		content = []byte(r.redactor.String(string(content)))
	}
	return r.Shared.KeepBlob(ctx, content)
}

func (r redacted) Result(ctx context.Context, key string) ([]byte, error) {
	if r.fresh {
		return nil, nil
	}
	return r.Shared.Result(ctx, key)
}
