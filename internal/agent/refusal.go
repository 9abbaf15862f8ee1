package agent

import (
	"errors"
	"fmt"
	"strings"

	"proofmill/internal/agent/proxy"
)

// The causes of a RefusedError.
var (
	ErrUnauthorized = proxy.ErrUnauthorized
	ErrNoCredit     = proxy.ErrNoCredit
	ErrWorkspace    = proxy.ErrWorkspace
	ErrNoModel      = proxy.ErrNoModel
)

// RefusedError is a failure at the provider that only the operator can fix.
type RefusedError struct {
	Cause  error
	Remedy string
	// Said is the provider's own explanation, in plain words. It may be empty.
	Said string
}

func (e *RefusedError) Error() string { return e.Cause.Error() + "; " + e.Remedy }

func (e *RefusedError) Unwrap() error { return e.Cause }

// explain adds the remedy to a provider's refusal. Offered are the provider's models, if they are known.
func (a *Agent) explain(err error, offered []string) error {
	refused, ok := errors.AsType[*proxy.RefusedError](err)
	if !ok {
		return err
	}
	return &RefusedError{Cause: refused, Remedy: a.remedy(refused, offered), Said: refused.Said}
}

func (a *Agent) remedy(cause error, offered []string) string {
	const maxOffered = 5
	switch {
	case errors.Is(cause, ErrUnauthorized) && a.cfg.NoKey:
		return fmt.Sprintf("replace agents.%s.no_key with a key_file", a.name)
	case errors.Is(cause, ErrUnauthorized) && a.cfg.KeyFile != "":
		return "put a valid one in " + a.cfg.KeyFile
	case errors.Is(cause, ErrUnauthorized):
		return "put a valid one in " + a.cfg.keySource() + " and restart"
	case errors.Is(cause, ErrNoCredit):
		return "add credit or raise the limit, in the provider's console"
	case errors.Is(cause, ErrWorkspace):
		return fmt.Sprintf("set agents.%s.headers to {%s: ID}, with an id from the provider's console, or use a key made for one workspace", a.name, WorkspaceHeader)
	}
	remedy := fmt.Sprintf("set agents.%s.model to a current one", a.name)
	if len(offered) > 0 {
		remedy += ", such as " + strings.Join(offered[:min(len(offered), maxOffered)], ", ")
	}
	if a.cfg.Model == "" && !a.kind.generic {
		remedy += ", or " + a.kind.install + " for a newer default"
	}
	return remedy
}
