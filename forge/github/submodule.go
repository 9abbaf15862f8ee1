package github

import (
	"context"
	"fmt"
	"strings"

	"proofmill/forge"
)

// RemoteByName returns read-only credentials for any repository on which the App is installed.
func (f *Forge) RemoteByName(ctx context.Context, name string) (forge.Remote, error) {
	places, err := f.everywhere(ctx)
	for _, at := range places {
		if strings.EqualFold(at.Name, name) {
			return f.Remote(ctx, at.Repo, false)
		}
	}
	if err == nil {
		err = fmt.Errorf("the repository %s: %w", name, forge.ErrGone)
	}
	return forge.Remote{}, err
}
