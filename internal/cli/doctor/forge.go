package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/operator"
)

// maxSkew is how far ghinstallation dates an App's token back.
const maxSkew = 30 * time.Second

const teamsPermission = "members"

// Host is a forge that can be asked about the bot.
type Host interface {
	Standing(ctx context.Context) (forge.Standing, error)
	Repositories(ctx context.Context) ([]forge.Repo, error)
}

// Forge checks the clock, the credentials, the App's permissions and events, and that there is a repository to work on.
func Forge(ctx context.Context, settings operator.Forge, host Host) []Diagnosis {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	name := "forge " + settings.Name
	diagnoses := []Diagnosis{checkClock(ctx, settings)}
	standing, err := host.Standing(ctx)
	if err != nil {
		return append(diagnoses, failed(name, err, Remedy(err, "check the forge's address and credentials in the config")))
	}
	if standing.App != nil {
		diagnoses = append(diagnoses, checkApp(settings, standing)...)
	}
	switch repos, err := host.Repositories(ctx); {
	case err != nil:
		return append(diagnoses, failed(name, err, Remedy(err, "check what the bot was granted")))
	case len(repos) == 0:
		return append(diagnoses, failed(name, errors.New(standing.Name+" has no repository"), "install the App on one, or on Gitea give the bot write access to one"))
	default:
		diagnoses = append(diagnoses, passed(name, "signed in as %s, with repositories: %d", standing.Name, len(repos)))
		return slices.Concat(diagnoses, Token(ctx, settings.Name, host, repos[0]), checkWriters(ctx, settings.Name, host, repos))
	}
}

// checkClock sends no credentials, since a wrong clock would have them refused. A refusal has a Date header too.
func checkClock(ctx context.Context, settings operator.Forge) Diagnosis {
	const remedy = "check the forge's address, and that this machine can reach it"
	address := settings.URL + "/api/v1/version"
	if settings.Kind == operator.GitHub {
		address = settings.APIURL + "/app"
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return failed("clock", err, remedy)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return failed("clock", err, Remedy(err, remedy))
	}
	defer resp.Body.Close()
	theirs, err := http.ParseTime(resp.Header.Get("Date"))
	if err != nil {
		return warning("clock", settings.Name+" does not say what time it is", "let its proxy pass the Date header")
	}
	if skew := time.Since(theirs).Abs().Round(time.Second); skew > maxSkew {
		return failed("clock", fmt.Errorf("it is %s away from %s's", skew, settings.Name), "set this machine's clock, as with timedatectl set-ntp true")
	}
	return passed("clock", "it agrees with %s's", settings.Name)
}

func checkApp(settings operator.Forge, standing forge.Standing) (diagnoses []Diagnosis) {
	name := "app " + settings.Name
	manifest, err := operator.AppManifest()
	if err != nil {
		return []Diagnosis{failed(name, err, "correct app.yml, and build again")}
	}
	lacks := func(who string, missing []string, remedy string) {
		if len(missing) > 0 {
			diagnoses = append(diagnoses, failed(name, fmt.Errorf("%s %s", who, strings.Join(missing, ", ")), remedy))
		}
	}
	const where = "in the App's settings, under Permissions & events"
	if settings.Poll > 0 { // it serves only to be sent an event
		delete(manifest.Permissions, "merge_queues")
	}
	// Only an organisation can grant it, and runs work without it.
	delete(manifest.Permissions, teamsPermission)
	if standing.App.Permissions[teamsPermission] == "" {
		diagnoses = append(diagnoses, warning(name, "the App lacks the permission members: read, so it can ask no team for a review", "add it "+where))
	}
	asked := maps.Clone(standing.App.Permissions)
	delete(asked, teamsPermission)
	lacks("the App lacks the permissions", missingPermissions(manifest.Permissions, standing.App.Permissions), "add them "+where)
	if settings.Poll <= 0 {
		lacks("the App is not sent the events", slices.DeleteFunc(manifest.Events, func(event string) bool {
			return slices.Contains(standing.App.Events, event)
		}), "subscribe to them "+where)
	}
	for _, installed := range standing.Installations {
		who := "the installation on " + cmp.Or(installed.Holder, "an account")
		lacks(who+" has not accepted", missingPermissions(asked, installed.Permissions), "its owner can accept them on the installation's page")
		if installed.Suspended {
			diagnoses = append(diagnoses, warning(name, who+" is suspended", "its owner can lift that on the installation's page"))
		}
	}
	if len(diagnoses) == 0 {
		return []Diagnosis{passed(name, "it has all that app.yml asks for")}
	}
	return diagnoses
}

func missingPermissions(wanted, have map[string]string) (missing []string) {
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if have[name] != wanted[name] && have[name] != "write" {
			missing = append(missing, name+": "+wanted[name])
		}
	}
	return missing
}
