// Package ruleset reads a repository's .proofmill folder: its config, pipelines, steps and prompts.
//
// A run reads it from the base commit, never from a checkout, so a change
// cannot loosen the rules that judge it.
package ruleset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/config/yamlfile"
	"proofmill/internal/git"
	"proofmill/internal/judge/gates"
	"proofmill/internal/lang/all"
	"proofmill/internal/record/pipeline"
	"proofmill/templates"
)

// DefaultPipeline is used when nobody names another.
const DefaultPipeline = "default"

const (
	otherSpelling = pipeline.Dir + "/config.yaml"
	maxFiles      = 1000
)

// Files maps paths from the repository's root to their content, cut one byte past what may be read.
type Files map[string][]byte

// FromCommit reads the folder among a commit's entries.
func FromCommit(ctx context.Context, repo *git.Repo, entries []git.Entry) (Files, error) {
	var paths, blobs []string
	for _, entry := range entries {
		if wanted(entry.Path) && len(paths) < maxFiles {
			paths, blobs = append(paths, entry.Path), append(blobs, entry.Blob)
		}
	}
	files := Files{}
	return files, repo.Blobs(ctx, blobs, func(index int, _ int64, content io.Reader) error { return files.add(paths[index], content) })
}

// FromFolder reads the folder in a work tree.
func FromFolder(root string) (Files, error) {
	files, tree := Files{}, os.DirFS(root)
	err := fs.WalkDir(tree, pipeline.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !wanted(path) {
			return err
		}
		file, err := tree.Open(path)
		if err != nil {
			return err
		}
		return errors.Join(files.add(path, file), file.Close())
	})
	if errors.Is(err, fs.ErrNotExist) && len(files) == 0 {
		err = nil
	}
	return files, err
}

func wanted(path string) bool {
	inside, ok := strings.CutPrefix(path, pipeline.Dir+"/")
	folder, _, nested := strings.Cut(inside, "/")
	return ok && (!nested || folder == "pipelines" || folder == "steps" || folder == "prompts")
}

func (f Files) add(path string, content io.Reader) (err error) {
	f[path], err = io.ReadAll(io.LimitReader(content, yamlfile.MaxSize+1))
	return err
}

// Rules is a validated config, and the pipelines that go with it.
type Rules struct {
	Config config.Config
	pipeline.Library
}

// Read validates the config. Agents is nil where the operator's agents are not known.
func (f Files) Read(agents []string) (Rules, error) {
	rules := Rules{Library: pipeline.Library{Own: f, BuiltIn: templates.Files, Agents: agents}}
	for path := range f {
		if path != config.Path && (strings.EqualFold(path, config.Path) || strings.EqualFold(path, otherSpelling)) {
			return rules, yamlfile.Problem{File: path, Cause: "the config is not read under this name", Remedy: "rename it to " + config.Path}
		}
	}
	var err error
	rules.Config, err = config.Parse(f[config.Path], gates.Known(config.Config{}))
	rules.Gates = gates.Known(rules.Config)
	if err != nil {
		return rules, err
	}
	return rules, rules.checkNames(f[config.Path])
}

func (r Rules) checkNames(source []byte) error {
	file, err := yamlfile.Parse(config.Path, source)
	if err != nil {
		return err
	}
	var problems []error
	for _, role := range slices.Sorted(maps.Keys(r.Config.Roster)) {
		if !slices.Contains(envelope.Roles, role) {
			problems = append(problems, file.At("roster", role).Problem(fmt.Sprintf("unknown role %q", role), yamlfile.Suggest(role, envelope.Roles)))
		}
		if name := r.Config.Roster[role]; r.Agents != nil && !slices.Contains(r.Agents, name) {
			problems = append(problems, file.At("roster", role).Problem(fmt.Sprintf("unknown agent %q", name), yamlfile.Suggest(name, r.Agents)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Config.Checks)) {
		if known := all.Languages.LinterNames(); !slices.Contains(known, name) {
			problems = append(problems, file.At("checks", name).Problem(fmt.Sprintf("unknown linter %q", name), yamlfile.Suggest(name, known)))
		}
	}
	for _, choice := range [][2]string{{"pipeline", r.Config.Pipeline}, {"large_work", r.Config.Large}} {
		if key, name := choice[0], choice[1]; name != "" && !r.Has(name) {
			problems = append(problems, file.At(key).Problem(fmt.Sprintf("unknown pipeline %q", name), yamlfile.Suggest(name, r.Names())))
		}
	}
	return errors.Join(problems...)
}

// Check reports, once each, every problem of the repository's own pipelines and steps.
func (r Rules) Check() []yamlfile.Problem {
	problems := yamlfile.Problems(r.CheckSteps())
	for _, name := range r.Names() {
		_, err := r.Load(name)
		for _, problem := range yamlfile.Problems(err) {
			if !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
	}
	return problems
}
