package setup

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/cli/doctor"
	"proofmill/internal/operator"
)

// connectGitea tries the bot's token, and starts the service with it. The service polls,
// since only an admin can add a webhook.
func (z *Wizard) connectGitea(r *http.Request, c choice) error {
	address, err := giteaAddress(c.Gitea)
	if err != nil {
		return err
	}
	settings := operator.Forge{Name: operator.Gitea, Kind: operator.Gitea, URL: address, Token: z.typedToken}
	if settings.Token == "" {
		return errors.New("paste an access token of the bot's account")
	}
	if err := z.tryGitea(r.Context(), settings); err != nil {
		return err
	}
	z.choice, z.app = c, &settings
	_ = z.start() // the next page tries again, and says why it failed
	return nil
}

// giteaAddress allows a path, since Gitea is often served below one.
func giteaAddress(typed string) (string, error) {
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	parsed, err := url.Parse(typed)
	if err != nil {
		return "", errors.New("the address of Gitea must be like https://HOST")
	}
	host, err := origin(parsed.Scheme + "://" + parsed.Host)
	if err != nil {
		return "", errors.New("the address of Gitea must be like https://HOST")
	}
	return host.String() + strings.TrimRight(parsed.EscapedPath(), "/"), nil
}

func (z *Wizard) tryGitea(ctx context.Context, settings operator.Forge) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	host, err := z.Open(settings)
	if err != nil {
		return err
	}
	repos, err := host.Repositories(ctx)
	if err != nil {
		return explainGitea(err)
	}
	if len(repos) == 0 {
		return errors.New("the token works, but its account can write to no repository; add it to one as a collaborator with write access, and go on")
	}
	for _, check := range doctor.Token(ctx, settings.Name, host, repos[0]) {
		if check.Status == doctor.Failed {
			return fmt.Errorf("%s; %s", check.Detail, check.Remedy)
		}
	}
	return nil
}

func explainGitea(err error) error {
	unavailable, ok := errors.AsType[*forge.UnavailableError](err)
	switch {
	case ok && unavailable.Credentials:
		return errors.New("that token was refused; make one in the bot's account, under Settings and Applications")
	case ok:
		return remedied("no Gitea answers at that address", unavailable.Cause, "check the address")
	}
	return remedied("that token cannot list its repositories", err, "check that the address is Gitea's own, and the token the bot's")
}

// remedied puts what to do before the cause, which few people can read.
func remedied(what string, cause error, otherwise string) error {
	return fmt.Errorf("%s\n%s\nThe cause: %w", sentence(what), sentence(doctor.Remedy(cause, otherwise)), cause)
}
