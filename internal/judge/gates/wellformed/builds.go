package wellformed

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/inferred"
	"proofmill/internal/lang"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workspace"
)

const (
	// maxBuilds bounds the builds that are run. The others are named.
	maxBuilds = 6
	// buildTimeout leaves room to compile a standard library for another platform.
	buildTimeout = 10 * time.Minute
)

func (c *checker) build(ctx context.Context) (err error) {
	builds, err := c.builds(ctx)
	if err != nil || len(builds) == 0 {
		return err
	}
	head := c.Checkout()
	if _, err := head.Workspace(ctx, c.Head); err != nil && !isSetupError(err) {
		return err
	}
	ran := 0
	for _, build := range builds {
		if build.If != "" {
			if needed, _, err := head.Shell(ctx, "", workspace.Script{Run: build.If, Timeout: buildTimeout}); err != nil {
				return err
			} else if needed.ExitCode != 0 {
				continue
			}
		}
		c.checked++
		if ran++; ran > maxBuilds {
			c.result.Add(judge.Notice, judge.Place{}, "Not built "+build.What+": there are too many ways to build.")
		} else if err := c.compare(ctx, head.Checkout, build); err != nil {
			return err
		}
	}
	return nil
}

func isSetupError(err error) bool {
	_, failed := errors.AsType[*workspace.SetupError](err)
	return failed
}

func (c *checker) builds(ctx context.Context) (builds []lang.Build, err error) {
	view, err := c.Bench.View(ctx, c.Head)
	if err != nil {
		return nil, err
	}
	for _, language := range c.Paths.Known {
		builder, isBuilder := language.(lang.Builder)
		if !isBuilder {
			continue
		}
		change := lang.Changeset{Repository: view.Repository, Search: func(word string) map[string]string {
			users, failed := c.Users(ctx, []string{word}, func(file string) bool { return c.Paths.Of(file) == language })
			err = errors.Join(err, failed)
			texts := map[string]string{}
			for _, user := range users {
				texts[user.Path] = user.Text
			}
			return texts
		}}
		own := func(file git.Change) bool {
			return c.Paths.Of(file.Path) == language && !lang.IsFixture(file.Path) && !inferred.IsInert(c.Pass, file)
		}
		change.Changed, change.Unseen = pathsOf(c.Files, own), pathsOf(c.unseen(), own)
		if len(change.Changed) > 0 {
			builds = append(builds, builder.Builds(change)...)
		}
	}
	return builds, err
}

func pathsOf(changes []git.Change, keep func(git.Change) bool) (paths []string) {
	for _, change := range changes {
		if keep(change) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// compare runs a build on the change. It runs a slow one on the base first, which keeps what that compiles.
func (c *checker) compare(ctx context.Context, head *workspace.Checkout, build lang.Build) error {
	onBase := sync.OnceValues(func() (outcome workspace.Outcome, err error) {
		base := c.Bench.BaseCheckout()
		if _, err = base.Workspace(ctx, c.Base); err == nil || isSetupError(err) {
			outcome, err = c.shell(ctx, base, build, "the base")
		}
		return outcome, errors.Join(err, base.Close())
	})
	if build.Slow {
		if _, err := onBase(); err != nil {
			return err
		}
	}
	after, err := c.shell(ctx, head, build, "the change")
	if err != nil || after.ExitCode == 0 {
		return err
	}
	before, err := onBase()
	if err != nil {
		return err
	}
	if before.ExitCode != 0 && !saysMore(after.Output, before.Output) || after.Stopped != "" {
		c.result.Add(judge.Notice, judge.Place{}, fmt.Sprintf("Not built %s: `%s` does not work on the base either.", build.What, build.Command))
		return nil
	}
	at := judge.Place{}
	if i := slices.IndexFunc(c.Files, func(change git.Change) bool { return strings.Contains(after.Output, change.Path) }); i >= 0 {
		at.Path = c.Files[i].Path
	}
	c.result.Add(judge.Warning, at, fmt.Sprintf("It no longer builds %s: `%s` fails.\n%s", build.What, build.Command, usertext.Clip(after.Output, judge.MaxMessage/2)))
	return nil
}

func (c *checker) shell(ctx context.Context, in *workspace.Checkout, build lang.Build, side string) (workspace.Outcome, error) {
	outcome, execution, err := in.Shell(ctx, "a build "+build.What+", on "+side, workspace.Script{Run: build.Command, Timeout: buildTimeout})
	c.result.Commands = append(c.result.Commands, execution)
	return outcome, err
}

var digits = regexp.MustCompile(`\d+`)

// errorLine matches a line of a compiler's output that states an error, and not one that quotes code.
var errorLine = regexp.MustCompile(`(?m)^(?:error\b|vet: |\S+\.\w+:\d+|\w*Error\b|\*\*\* Error).*`)

// saysMore reports whether one output has an error that another lacks, on whichever line.
func saysMore(output, than string) bool {
	known := errorLine.FindAllString(digits.ReplaceAllString(than, "0"), -1)
	return slices.ContainsFunc(errorLine.FindAllString(digits.ReplaceAllString(output, "0"), -1), func(line string) bool { return !slices.Contains(known, line) })
}
