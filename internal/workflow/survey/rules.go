// Package survey reads the base branch: its rules, its guides and the state of its tests.
//
// Nothing here comes from a checkout, so a change cannot loosen the rules that judge it.
package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/ruleset"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
)

// Base reads the base branch for one visit.
type Base struct {
	*step.Visit
	Dir *workdir.Dir
	// Agents names the operator's agents.
	Agents []string
}

// ReadRules fills in a new run's setup from the base branch's tip.
func (b Base) ReadRules(ctx context.Context, tip string, setup *run.Setup) (run.Outcome, error) {
	entries, err := b.Dir.Repo.Files(ctx, tip)
	if err != nil {
		return nil, err
	}
	files, err := ruleset.FromCommit(ctx, b.Dir.Repo, entries)
	if err != nil {
		return nil, err
	}
	rules, err := files.Read(b.Agents)
	if err == nil {
		name := cmp.Or(b.Run.Requested, b.Run.Brief.Pipeline, rules.Config.Pipeline, ruleset.DefaultPipeline)
		if b.Run.Escalated && b.Run.Requested == "" {
			name = cmp.Or(rules.Config.Large, name)
		}
		setup.Config = rules.Config
		if setup.Pipeline, err = rules.Load(name); err != nil && !rules.Has(name) {
			return b.noPipeline(name, rules.Names(), err), nil
		}
	}
	if err != nil {
		return UnusableRules(setup.BaseBranch, err), nil
	}
	if b.Run.Brief.Digest == "" && setup.Pipeline.Doing(pipeline.Publish) != "" {
		return step.Misconfigured("This pipeline makes a change, so it needs a brief.", "Name a Markdown file that describes the change.", nil), nil
	}
	gaps, err := b.Dir.FetchLinked(ctx, tip)
	if err != nil {
		return nil, err
	}
	setup.Caveats = append(setup.Caveats, gaps...)
	return nil, errors.Join(b.protectLinked(ctx, entries, setup), b.readCustoms(ctx, tip, entries, setup))
}

// noPipeline tells people where the unknown pipeline's name came from.
func (b Base) noPipeline(name string, known []string, cause error) run.Outcome {
	choices := "`" + strings.Join(known, "`, `") + "`"
	remedy := fmt.Sprintf("Correct `pipeline` in %s to one of %s.", b.BriefName(), choices)
	if b.Run.Requested != "" {
		how := "Adding the label `proofmill:NAME`"
		if b.Run.Local() {
			how = "Running it with `--pipeline NAME`"
		}
		remedy = fmt.Sprintf("%s starts anew with one of %s. To keep this name, commit such a pipeline.", how, choices)
	}
	return step.Misconfigured(fmt.Sprintf("There is no pipeline `%s`.", name), remedy, cause)
}

// protectLinked protects what the tree only points to.
func (b Base) protectLinked(ctx context.Context, entries []git.Entry, setup *run.Setup) error {
	var submodules, stored []string
	for _, entry := range entries {
		if entry.Mode == git.ModeSubmodule {
			submodules = append(submodules, entry.Path)
		} else if strings.HasSuffix("/"+entry.Path, "/.gitattributes") {
			text, err := b.Dir.ReadText(ctx, entry, maxGuide)
			if err != nil {
				return err
			}
			stored = append(stored, lfsPatterns(strings.TrimSuffix(entry.Path, ".gitattributes"), text)...)
		}
	}
	setup.Config.Protected = slices.Concat(setup.Config.Protected, submodules, stored)
	return nil
}

func lfsPatterns(folder, attributes string) (patterns []string) {
	for line := range strings.Lines(attributes) {
		fields := strings.Fields(line)
		if !slices.Contains(fields, "filter=lfs") || strings.HasPrefix(fields[0], "#") {
			continue
		}
		pattern := strings.ReplaceAll(fields[0], "[[:space:]]", " ")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		patterns = append(patterns, folder+strings.TrimPrefix(pattern, "/"))
	}
	return patterns
}
