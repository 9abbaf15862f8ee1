package doctor_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/forge/github"
	"proofmill/internal/cli/doctor"
	"proofmill/internal/operator"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
)

// expect wants a check whose line holds each text, and a remedy for all that did not pass.
func expect(t *testing.T, diagnoses []doctor.Diagnosis, texts ...string) {
	t.Helper()
	var lines []string
	for _, c := range diagnoses {
		lines = append(lines, fmt.Sprintf("%s %s: %s; %s", c.Status, c.Name, c.Detail, c.Remedy))
		if (c.Status == doctor.Passed) != (c.Remedy == "") {
			t.Errorf("only what did not pass has a remedy, and all of that: %+v", c)
		}
	}
	for _, text := range texts {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, text) }) {
			t.Errorf("no check says %q:\n%s", text, strings.Join(lines, "\n"))
		}
	}
}

func TestAnAppIsExamined(t *testing.T) {
	sim, err := githubsim.Start(t.TempDir())
	harness.Must(t, err)
	defer func() { harness.Must(t, sim.Close()) }()
	settings := sim.Forge()
	examine := func() []doctor.Diagnosis {
		host, err := github.New(settings, nil)
		harness.Must(t, err)
		return doctor.Forge(t.Context(), settings, host)
	}
	expect(t, examine(), "failed forge github: proofmill has no repository; install the App")
	_, err = sim.CreateRepo("acme/pager", "main", nil)
	harness.Must(t, err)
	expect(t, examine(), "passed clock", "passed app github", "passed forge github")

	sim.Permit("members", "")
	expect(t, examine(), "warning app github: the App lacks the permission members: read")
	sim.Permit("checks", "read")
	sim.Permit("actions", "")
	sim.Advance(time.Hour)
	expect(t, examine(), "failed app github: the App lacks the permissions actions: read, checks: write; add them", "failed clock")
	sim.Suspend(true)
	expect(t, examine(), "is suspended")
	settings.AppID++
	expect(t, examine(), "the forge answered 401: A JSON web token could not be decoded; check app_id")
	sim.Intercept(func(githubsim.Call) githubsim.Fault { return githubsim.Fault{HangUp: true} })
	expect(t, examine(), "failed clock", "failed forge github")
}

// standing is a forge that says what it is given.
type standing forge.Standing

func (s standing) Standing(context.Context) (forge.Standing, error) { return forge.Standing(s), nil }
func (standing) Repositories(context.Context) ([]forge.Repo, error) { return []forge.Repo{{}}, nil }

func TestEventsMatterUnlessTheForgeIsPolled(t *testing.T) {
	clock := httptest.NewServer(http.NotFoundHandler())
	defer clock.Close()
	manifest, err := operator.AppManifest()
	harness.Must(t, err)
	settings := operator.Forge{Name: "github", Kind: operator.GitHub, APIURL: clock.URL}
	host := standing{App: &forge.Grant{Permissions: manifest.Permissions, Events: manifest.Events[2:]}}
	expect(t, doctor.Forge(t.Context(), settings, host), "failed app github: the App is not sent the events issues, issue_comment; subscribe")
	host.App.Events = slices.DeleteFunc(slices.Clone(manifest.Events), func(event string) bool { return event == "merge_group" })
	delete(host.App.Permissions, "merge_queues")
	expect(t, doctor.Forge(t.Context(), settings, host), "the App is not sent the events merge_group; subscribe", "lacks the permissions merge_queues: read")
	settings.Poll = time.Minute
	expect(t, doctor.Forge(t.Context(), settings, host), "passed app github")
	host.Installations = []forge.Grant{{Holder: "acme"}}
	expect(t, doctor.Forge(t.Context(), settings, host), "the installation on acme has not accepted actions: read")
}

func TestATimeOutHasARemedy(t *testing.T) {
	err := &forge.UnavailableError{Cause: context.DeadlineExceeded}
	if got := doctor.Remedy(err, "none"); !strings.Contains(got, "firewall") {
		t.Errorf("the remedy is %q", got)
	}
}
