package gitea

import (
	"context"

	"proofmill/forge"
)

// Standing names the token's account.
func (f *Forge) Standing(ctx context.Context) (forge.Standing, error) {
	me, err := f.Self(ctx)
	return forge.Standing{Name: me.Login}, err
}
