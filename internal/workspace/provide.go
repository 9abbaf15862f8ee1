package workspace

import (
	"context"

	"proofmill/internal/environment/provision"
	"proofmill/internal/trees"
)

// provide gives the pool the root folder, toolchains and servers that its base asks for. It is given the options that the base was read with.
func (p *Pool) provide(ctx context.Context, read trees.Options) (err error) {
	if err := p.enterImage(ctx); err != nil {
		return err
	}
	provider := provision.Provider{Sandbox: p.Sandbox, Announce: func(what string) { p.Trace("install", what) }}
	provider.Dir, provider.MayDownload = p.Sandbox.Installs()
	if p.provided, err = provider.Provide(ctx, p.BaseTree().Pins(), p.Config.Services); err != nil {
		return err
	}
	p.Sandbox = p.Sandbox.WithToolchains(p.provided.Toolchains)
	if p.provided.IsHosts() {
		return nil
	}
	// How a project is set up depends on which programs there are.
	read.OnPath, read.Lacking = p.provided.HasProgram, p.provided.Lacking()
	p.Reader, err = trees.New(ctx, read)
	return err
}
