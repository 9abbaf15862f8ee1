package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"proofmill/internal/environment"
	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/trees"
)

// resultFormat changes when cached results can no longer be read as they were meant.
const resultFormat = 3

// Key names the result of doing something to a tree, by all that the result depends on.
func (p *Pool) Key(ctx context.Context, v *trees.Tree, what any) (string, error) {
	env, err := p.Environment(ctx, v)
	if err != nil {
		return "", err
	}
	c := p.Config
	return Digest(resultFormat, v.ID, p.tags, v.Projects, v.TestCommand(), v.SetupCommand(), p.BaseTree().Env(""), c.Test, c.Env, c.Services, env, what)
}

// RunsAlike reports whether two trees are set up and tested by the same commands, with the same toolchains.
func (p *Pool) RunsAlike(ctx context.Context, a, b *trees.Tree) (bool, error) {
	var ways [2]string
	for i, v := range []*trees.Tree{a, b} {
		env, err := p.Environment(ctx, v)
		if err == nil {
			ways[i], err = Digest(v.Projects, v.SetupCommand(), env)
		}
		if err != nil {
			return false, err
		}
	}
	return ways[0] == ways[1], nil
}

// Digest names some values by their JSON.
func Digest(parts ...any) (string, error) {
	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode(parts); err != nil {
		return "", fmt.Errorf("make a cache key: %w", err)
	}
	return hex.EncodeToString(digest.Sum(nil)), nil
}

// Environment is what a tree's commands will run with. The toolchains are asked once for each set of the files that choose them.
func (p *Pool) Environment(ctx context.Context, v *trees.Tree) (environment.Environment, error) {
	p.predicting.Lock()
	defer p.predicting.Unlock()
	if env, known := p.environments[v.ID]; known {
		return env, nil
	}
	var choosers []git.Entry
	for _, file := range v.Regular(v.Tree.Matching(environment.ChoosesToolchain)) {
		choosers = append(choosers, v.Entries[file])
	}
	key, err := Digest(choosers, v.Probes)
	if _, known := p.environments[key]; !known && err == nil {
		err = p.predict(ctx, key, choosers, v.Probes)
	}
	if err == nil {
		p.environments[v.ID] = p.environments[key]
	}
	return p.environments[key], err
}

func (p *Pool) predict(ctx context.Context, key string, choosers []git.Entry, probes []lang.Probe) error {
	blobs, err := p.Read(ctx, choosers)
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for _, entry := range choosers {
		files[entry.Path] = blobs[entry.Blob]
	}
	env, err := environment.Predict(ctx, p.Sandbox, files, p.variables, probes)
	if err == nil {
		p.environments[key] = env.With(p.provided.Versions)
	}
	return err
}

// MissingToolchains names the image and the versions that the base asks for and its commands will not get, a sentence each.
func (p *Pool) MissingToolchains(ctx context.Context) []string {
	if p.PassedOver != "" {
		return append([]string{p.PassedOver}, p.missingVersions(ctx)...)
	}
	return p.missingVersions(ctx)
}

// LacksToolchain reports whether the base pins a version that its commands will not get.
func (p *Pool) LacksToolchain(ctx context.Context) bool { return len(p.missingVersions(ctx)) > 0 }

func (p *Pool) missingVersions(ctx context.Context) []string {
	env, _ := p.Environment(ctx, p.BaseTree()) // without it the host's answers count, and the first test run reports the error
	return p.provided.Missing(env.Toolchains)
}
