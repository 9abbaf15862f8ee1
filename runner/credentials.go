package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"proofmill/internal/store"
)

// watchCredentials keeps each forge's note of refusal up to date, and resumes the work as
// soon as the forge accepts the credentials again.
func (s *service) watchCredentials() {
	for sleep(s.work, 2*time.Second) == nil && !closed(s.stopping) {
		s.forges.Range(func(name, host any) bool {
			_ = s.checkCredentials(name.(string), host.(connection)) // the sweep reports a failing database
			return true
		})
	}
}

func (s *service) checkCredentials(name string, host Hosted) error {
	note := store.RefusalNote(name)
	noted, err := s.store.Settings.Note(s.work, note)
	if err != nil {
		return err
	}
	if refusal := host.Refusal(); refusal != nil {
		if noted != "" {
			return nil
		}
		cause := s.tools.Redactor.String(refusal.Error())
		s.log.Error("the forge refuses our credentials; work waits until they are replaced", "forge", name, "error", cause)
		return s.store.Settings.SetNote(s.work, note, cause)
	}
	if noted == "" {
		return nil
	}
	if _, err := host.Repositories(s.work); err != nil {
		return err
	}
	s.log.Info("the forge takes our credentials again", "forge", name)
	return errors.Join(s.store.Resume(s.work, name), s.store.Settings.SetNote(s.work, note, ""))
}

// Refusal says why a forge refuses the service, as any of its processes has seen; nothing if it does not.
func (rn *Runner) Refusal(ctx context.Context, forgeName string) (string, error) {
	cause, err := rn.store.Settings.Note(ctx, store.RefusalNote(forgeName))
	if cause == "" {
		return "", err
	}
	return fmt.Sprintf("The forge %s refuses proofmill's credentials: %s. The file is read again without a restart.", forgeName, cause), err
}
