// Package workspace checks one repository's commits out in the sandbox, and sets them up.
//
// A workspace holds nothing that an earlier workspace wrote. Only the untouched base may write the repository's cache.
package workspace

import (
	"context"
	"maps"
	"slices"
	"sync"

	"proofmill/internal/config"
	"proofmill/internal/environment"
	"proofmill/internal/environment/provision"
	"proofmill/internal/git"
	"proofmill/internal/lang/all"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/cache"
	"proofmill/internal/trees"
)

// Options are what a Pool is made from.
type Options struct {
	Sandbox *sandbox.Sandbox
	Repo    *git.Repo
	Base    string
	Config  config.Config
	// Next, if set, is a commit whose whole suite is sure to be asked for.
	Next string
	// Toolchain is the toolchain that is planned for a project with no tests yet.
	Toolchain string
	// Root, if set, is the root folder that earlier commands had. It is kept, though the image's tag has moved since.
	Root string
	// Cache is the repository's cache folder.
	Cache string
	// Libraries is the cache of compiled standard libraries, which all repositories share. It may be empty.
	Libraries string
	Store     Store
	// Untrusted is set for a stranger's change. Only the base then reaches private registries, and only the base's results are cached.
	Untrusted bool
	// Trace, if set, is told of each command as it starts. It may be called concurrently.
	Trace func(kind, text string)
	// Redact, if set, takes the secrets out of a text.
	Redact func(string) string
}

// Redacted returns a text without its secrets.
func (o Options) Redacted(text string) string {
	if o.Redact == nil {
		return text
	}
	return o.Redact(text)
}

// Pool opens the workspaces of one repository at one base. It is safe for concurrent use.
type Pool struct {
	Options
	*trees.Reader
	// PassedOver says why the recipe's image could not be had, if it could not.
	PassedOver string

	// tags lists the tags that every checkout gets.
	tags     string
	provided provision.Provided

	mu     sync.Mutex
	spares []*spare
	// installs are by tree.
	installs map[string]installs
	// brokenInstalls are by ID.
	brokenInstalls map[string]brokenInstall
	// changeInstalls are by the install and its inputs.
	changeInstalls map[string]*changeInstall

	predicting sync.Mutex
	// environments are by tree, and by a digest of the files that choose toolchains.
	environments map[string]environment.Environment

	// loopback is held by each command where there is no sandbox to give it a network of its own.
	loopback sync.Mutex
}

// NewPool reads the base's manifests, and provides the toolchains that they ask for. It runs nothing of the repository's.
func NewPool(ctx context.Context, options Options) (*Pool, error) {
	if options.Trace == nil {
		options.Trace = func(string, string) {}
	}
	if err := options.Repo.Ignore(all.Languages.ByProducts()); err != nil {
		return nil, err
	}
	read := trees.Options{Repo: options.Repo, Base: options.Base, Config: options.Config, Planned: options.Toolchain}
	reader, err := trees.New(ctx, read)
	if err != nil {
		return nil, err
	}
	options.Config = reader.BaseTree().Tree.Config // with the recipe's settings
	p := &Pool{
		Options: options, Reader: reader, environments: map[string]environment.Environment{},
		installs: map[string]installs{}, brokenInstalls: map[string]brokenInstall{}, changeInstalls: map[string]*changeInstall{},
	}
	if err := p.provide(ctx, read); err != nil {
		return nil, err
	}
	p.tags, err = options.Repo.Tags(ctx)
	return p, err
}

// variables are what every command gets, given where its cache is.
func (p *Pool) variables(cacheDir string) []string {
	env := p.BaseTree().Env(cacheDir)
	for _, name := range slices.Sorted(maps.Keys(p.Config.Env)) {
		env = append(env, name+"="+p.Config.Env[name])
	}
	return env
}

// CacheIsWarm reports whether setting the base up would add nothing to the cache.
func (p *Pool) CacheIsWarm(ctx context.Context) (bool, error) {
	all, err := p.installsOf(ctx, p.BaseTree())
	missing := func(install install) bool {
		return install.archive == "" || !cache.Store(p.Cache).Has(install.archive) || p.Untrusted
	}
	installed := p.Cache == "" || !slices.ContainsFunc(all, missing)
	return installed && len(p.missingLibraries()) == 0, err
}
