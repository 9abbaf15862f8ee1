package doctor

import (
	"context"
	"fmt"
	"strings"

	"proofmill/forge"
	"proofmill/internal/operator"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
)

// account is a forge on which the bot is an ordinary account: its token has scopes, and each repository its own webhook.
type account interface {
	MissingScopes(ctx context.Context, repo forge.Repo) ([]string, error)
	Hooked(ctx context.Context, repo forge.Repo) (bool, error)
	TakenForReaders(ctx context.Context, repo forge.Repo) ([]string, error)
}

// Token checks that a token may write, where the bot has one.
func Token(ctx context.Context, forgeName string, host Host, repo forge.Repo) []Diagnosis {
	bot, ok := host.(account)
	if !ok {
		return nil
	}
	name := "token " + forgeName
	missing, err := bot.MissingScopes(ctx, repo)
	switch {
	case err != nil:
		return []Diagnosis{failed(name, err, "check what the bot was granted")}
	case len(missing) > 0:
		return []Diagnosis{failed(name, fmt.Errorf("the token lacks %s", strings.Join(missing, " and ")), scopeRemedy)}
	}
	return []Diagnosis{passed(name, "it may write to repositories and issues")}
}

// checkWriters finds the repositories in which the bot cannot tell every writer from a reader.
func checkWriters(ctx context.Context, forgeName string, host Host, repos []forge.Repo) (diagnoses []Diagnosis) {
	bot, ok := host.(account)
	if !ok {
		return nil
	}
	name := "writers " + forgeName
	for _, repo := range repos {
		logins, err := bot.TakenForReaders(ctx, repo)
		if err != nil {
			return append(diagnoses, warning(name, fmt.Sprintf("the teams of %s could not be read: %v", repo.Name, err), Remedy(err, "check what the bot was granted")))
		}
		if len(logins) > 0 {
			detail := fmt.Sprintf("in %s, the bot cannot see the organization's teams, so it takes these for readers even if they write: %s", repo.Name, strings.Join(logins, ", "))
			diagnoses = append(diagnoses, warning(name, detail, "make the bot an admin of that repository"))
		}
	}
	return diagnoses
}

// Webhooks checks that each repository of a forge that is not polled can tell the service what happens.
func (in Installation) Webhooks(ctx context.Context, settings operator.Forge, host Host) []Diagnosis {
	bot, ok := host.(account)
	if !ok || settings.Poll > 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	repos, err := host.Repositories(ctx)
	if err != nil || len(repos) == 0 {
		return nil // Forge has said so
	}
	name := "webhook " + settings.Name
	var silent []string
	for _, repo := range in.unheard(ctx, settings.Name, repos) {
		hooked, err := bot.Hooked(ctx, repo)
		if err != nil {
			return []Diagnosis{failed(name, err, "check what the bot was granted")}
		}
		if !hooked {
			silent = append(silent, repo.Name)
		}
	}
	if len(silent) == 0 {
		return []Diagnosis{passed(name, "every repository has one")}
	}
	return []Diagnosis{failed(name, fmt.Errorf("the forge is not polled, and no webhook is known for %s", strings.Join(silent, ", ")),
		"add one that leads to /webhook/"+settings.Name+" and press its Test button while the service runs, or set poll: 30s")}
}

// unheard leaves out the repositories from which the service has had a delivery.
func (in Installation) unheard(ctx context.Context, forgeName string, repos []forge.Repo) (rest []forge.Repo) {
	db, err := store.Open(ctx, in.Config.Database, in.DataDir)
	if err != nil {
		return repos // Storage has said so
	}
	defer db.Close()
	for _, repo := range repos {
		if heard, _ := db.Settings.Note(ctx, store.DeliveryNote(run.RepoKey(forgeName, repo))); heard == "" {
			rest = append(rest, repo)
		}
	}
	return rest
}
