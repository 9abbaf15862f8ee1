package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"proofmill/internal/environment"
	"proofmill/internal/environment/image"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
)

// enterImage makes the config's image, or else the recipe's, the root folder of the pool's commands.
// The host stands in for the recipe's, unless earlier commands have run in it.
func (p *Pool) enterImage(ctx context.Context) error {
	recipe := p.BaseTree().Tree.Recipe()
	wanted, configured := cmp.Or(p.Config.Image, recipe.Image), p.Config.Image != ""
	if wanted == "" || !configured && p.Root == environment.Host {
		return nil
	}
	reference, pinned := image.Pinned(wanted, p.Root)
	inImage, err := p.sandboxIn(ctx, reference)
	if refusal, refused := errors.AsType[*image.Error](err); refused && !configured && !pinned {
		p.PassedOver = fmt.Sprintf("%s It comes from %s, so the host's toolchains are used instead.", refusal, markdown.Code(recipe.Files[0]))
		return nil
	}
	if err != nil {
		return err
	}
	// What one root folder compiled may not run in another, and an image's programs must not write what other repositories read.
	p.Sandbox, p.Libraries = inImage, ""
	if p.Cache != "" {
		p.Cache += fmt.Sprintf("-%.6x", sha256.Sum256([]byte(wanted)))
	}
	return nil
}

func (p *Pool) sandboxIn(ctx context.Context, reference string) (*sandbox.Sandbox, error) {
	if p.Sandbox.Kind() == sandbox.None {
		return nil, &image.Error{Image: reference, Cause: "`sandbox.kind` is `none`", Remedy: "The operator must use bubblewrap, without which there is no other root folder."}
	}
	puller := image.Puller{ImagePolicy: p.Sandbox.ImagePolicy(), Announce: func(what string) { p.Trace("pull", what) }}
	pulled, err := puller.Pull(ctx, reference)
	if err != nil {
		return nil, err
	}
	inImage := p.Sandbox.WithImage(pulled)
	if _, err = environment.Ask(ctx, inImage, "sh", "-c", ":"); err != nil && ctx.Err() == nil {
		err = &image.Error{Image: reference, Cause: "its `sh` does not run: " + markdown.Code(usertext.Clip(err.Error(), 300)), Remedy: "Name an image that has a shell."}
	}
	return inImage, err
}
