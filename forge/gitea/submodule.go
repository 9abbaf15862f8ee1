package gitea

import (
	"context"
	"strings"

	"proofmill/forge"
)

// RemoteByName returns credentials for any repository that the bot can read.
func (f *Forge) RemoteByName(ctx context.Context, fullName string) (forge.Remote, error) {
	owner, name, _ := strings.Cut(fullName, "/")
	found, _, err := f.client(ctx).GetRepo(owner, name)
	if err != nil {
		return forge.Remote{}, err
	}
	return f.Remote(ctx, identity(found), false)
}
