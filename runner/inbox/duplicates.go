package inbox

import (
	"context"
	"errors"
	"strings"

	"proofmill/forge"
	"proofmill/internal/store"
	"proofmill/runner/outbox"
)

// dropDuplicate removes a comment of the bot's that its key's task does not own. It finds duplicates
// that no worker knew of, as when the forge applied a write long after its answer was lost.
func (h handler) dropDuplicate(ctx context.Context) error {
	comment := h.Comment
	key, _, marked := strings.Cut(strings.TrimPrefix(comment.Body, forge.MarkerPrefix), " -->")
	owner, err := h.Store.Task(ctx, store.Outbox, key)
	switch {
	case !marked || comment.Edited || errors.Is(err, store.ErrNotFound) || (err == nil && owner.RemoteID == comment.ID):
		return h.finish(ctx)
	case err != nil:
		return err
	case owner.RemoteID == 0:
		return errors.New("it is not yet known which comment is " + key)
	}
	if err := outbox.RemoveComment(ctx, h.host, h.Repo, comment.ID); err != nil {
		return err
	}
	return h.finish(ctx)
}
