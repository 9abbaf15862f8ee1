package ruleset

import (
	"cmp"
	"context"
	"fmt"

	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
)

// ID names a commit's rules.
func ID(ctx context.Context, repo *git.Repo, commit string) (string, error) {
	id, err := repo.EntryID(ctx, commit, pipeline.Dir)
	return cmp.Or(id, run.NoRules), err
}

// ForMerge reads the rules for a change that forked at base and would be merged into tip:
// the config, and the gates that a pipeline has before it publishes.
//
// What the change is held to comes from the tip, so that an old branch escapes nothing.
// How the project is set up and tested comes from base, since those commands must fit its files.
func ForMerge(ctx context.Context, repo *git.Repo, base, tip, pipelineName string) (config.Config, []string, error) {
	rules, err := readCommit(ctx, repo, tip)
	if err != nil {
		return config.Config{}, nil, err
	}
	if pipelineName == run.CheckPipeline {
		pipelineName = rules.usualPublisher()
	}
	flow, err := rules.Load(pipelineName)
	if err != nil {
		return config.Config{}, nil, err
	}
	if flow.Doing(pipeline.Publish) == "" {
		return config.Config{}, nil, fmt.Errorf("the pipeline %s publishes nothing", pipelineName)
	}
	cfg := rules.Config
	if base != tip {
		if older, err := readCommit(ctx, repo, base); err == nil { // a config that was broken then has been mended since
			was := older.Config
			cfg.Projects, cfg.Image, cfg.Toolchains = was.Projects, was.Image, was.Toolchains
			cfg.Setup, cfg.Test, cfg.Env, cfg.Services, cfg.Generate = was.Setup, was.Test, was.Env, was.Services, was.Generate
		}
	}
	return cfg, flow.GatesBeforePublishing(), nil
}

func readCommit(ctx context.Context, repo *git.Repo, commit string) (Rules, error) {
	entries, err := repo.Files(ctx, commit)
	if err != nil {
		return Rules{}, err
	}
	files, err := FromCommit(ctx, repo, entries)
	if err != nil {
		return Rules{}, err
	}
	return files.Read(nil)
}

// usualPublisher is the pipeline whose gates a check runs.
func (r Rules) usualPublisher() string {
	name := cmp.Or(r.Config.Pipeline, DefaultPipeline)
	if flow, err := r.Load(name); err == nil && flow.Doing(pipeline.Publish) == "" {
		return DefaultPipeline
	}
	return name
}
