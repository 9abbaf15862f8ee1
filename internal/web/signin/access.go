package signin

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

type question struct {
	token string
	repo  int64
}

type answer struct {
	access forge.Access
	at     time.Time
}

// Where names a repository among all forges.
type Where struct {
	Forge string
	Repo  forge.Repo
}

// Access is what a viewer may do in a repository, by an answer of the forge's that is at most maxAge old.
func (d *Door) Access(ctx context.Context, viewer Viewer, where Where, maxAge time.Duration) (forge.Access, error) {
	if viewer == operator {
		return forge.WriteAccess, nil
	}
	provider := d.options.Providers[viewer.Forge]
	if provider == nil || viewer.Forge != where.Forge {
		return forge.NoAccess, nil
	}
	asked := question{viewer.Forge + " " + viewer.token, where.Repo.ID}
	if kept, ok := d.answers.Get(asked); ok && time.Since(kept.at) < maxAge {
		return kept.access, nil
	}
	access, err := provider.Access(ctx, viewer.token, where.Repo)
	if hosted.Refused(err, http.StatusUnauthorized) {
		return forge.NoAccess, ErrSignedOut
	}
	if err != nil {
		return forge.NoAccess, &forge.UnavailableError{Cause: fmt.Errorf("ask what %s may see: %w", viewer.Login, err)}
	}
	d.answers.Add(asked, answer{access, time.Now()})
	return access, nil
}
