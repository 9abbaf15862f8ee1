package doctor_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/internal/agent"
	"proofmill/internal/cli/doctor"
	"proofmill/internal/operator"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/scriptedmodel"
	"proofmill/internal/testkit/standin"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	m.Run()
}

func TestEachAgentsProgramAndKeyAreTried(t *testing.T) {
	calls := make(chan struct{}, 10)
	model := httptest.NewServer(scriptedmodel.Handler("right", func(scriptedmodel.Conversation) scriptedmodel.Step {
		calls <- struct{}{}
		return scriptedmodel.Say("OK")
	}))
	defer model.Close()
	t.Setenv("RIGHT_KEY", "right")
	t.Setenv("WRONG_KEY", "wrong")
	using := func(program, key string) agent.Config {
		return agent.Config{Kind: "command", Command: []string{program}, Provider: "anthropic", BaseURL: model.URL, KeyEnv: key}
	}
	cfg, err := operator.Load("")
	harness.Must(t, err)
	cfg.Sandbox.Kind, cfg.Agents = sandbox.None, map[string]agent.Config{
		"default": using("sh", "RIGHT_KEY"), "refused": using("sh", "WRONG_KEY"), "keyless": using("sh", "NO_SUCH_KEY"), "absent": using("no-such-program", "RIGHT_KEY"),
	}
	in := doctor.Installation{Config: cfg, DataDir: t.TempDir()}
	expect(t, in.Machine(t.Context(), false), "passed agent refused")
	expect(t, in.Machine(t.Context(), true), "passed git", "warning sandbox: there is none", "passed agent default", "the model took its key",
		"failed agent refused", "put a valid one in WRONG_KEY", "NO_SUCH_KEY does not hold a key", "cannot run no-such-program")
	if len(calls) != 1 {
		t.Errorf("the model was called %d times with the right key, want once", len(calls))
	}

	old := t.TempDir()
	harness.Must(t, standin.Files{"git": "#!/bin/sh\necho git version 2.30.2\n"}.Write(old))
	t.Setenv("PATH", old)
	in.Config.Sandbox.Kind = sandbox.Bubblewrap
	expect(t, in.Machine(t.Context(), false), "failed git: git version 2.30.2 is too old; install git 2.38", "failed sandbox")
}

func TestEachRefusalOfAProviderHasItsOwnRemedy(t *testing.T) {
	provider := func(step scriptedmodel.Step) http.Handler {
		return scriptedmodel.Handler("right", func(scriptedmodel.Conversation) scriptedmodel.Step { return step })
	}
	t.Setenv("RIGHT_KEY", "right")
	using := func(model string, handler http.Handler) agent.Config {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return agent.Config{Kind: "command", Command: []string{"sh"}, Provider: "anthropic", Model: model, BaseURL: server.URL, KeyEnv: "RIGHT_KEY"}
	}
	answers := provider(scriptedmodel.Say("OK"))
	broken := using("", answers)
	broken.Kind, broken.Command = "pi", []string{"false"}
	cfg, err := operator.Load("")
	harness.Must(t, err)
	cfg.Sandbox.Kind, cfg.Agents = sandbox.None, map[string]agent.Config{
		"default": using("novel", answers), "poor": using("", provider(scriptedmodel.OutOfCredit())), "old": using(scriptedmodel.Retired, answers),
		"homeless": using("", scriptedmodel.InWorkspace("w", answers)), "unlisted": using("", http.NotFoundHandler()), "broken": broken,
	}
	diagnoses := doctor.Installation{Config: cfg, DataDir: t.TempDir()}.Machine(t.Context(), true)
	expect(t, diagnoses,
		`warning agent default: the model took its key, but "novel" is not in the price table`,
		"failed agent poor: the account at the model's provider is out of credit, or at its spending limit; add credit",
		"is retired or misspelt; set agents.old.model to a current one, such as ",
		"failed agent homeless: the key needs the id of a workspace that it belongs to; set agents.homeless.headers",
		"warning agent unlisted: its key was not tried",
		"failed agent broken: its program does not start in the sandbox; run npm install -g @earendil-works/pi-coding-agent")
	if all := fmt.Sprint(diagnoses); strings.Contains(all, `{"`) {
		t.Errorf("raw JSON is shown: %s", all)
	}
}

func TestStorageIsTried(t *testing.T) {
	in := doctor.Installation{DataDir: t.TempDir()}
	expect(t, in.Storage(t.Context()), "passed database: SQLite")
	// A server that speaks neither protocol.
	other := httptest.NewServer(nil)
	defer other.Close()
	in.Config.Database, in.Config.Redis = fmt.Sprint("postgres://nobody@", other.Listener.Addr(), "/runs?connect_timeout=1"), fmt.Sprint("redis://", other.Listener.Addr())
	expect(t, in.Storage(t.Context()), "failed database", "failed redis")
	harness.Must(t, standin.Files{"file": ""}.Write(in.DataDir))
	expect(t, doctor.Installation{DataDir: filepath.Join(in.DataDir, "file")}.Storage(t.Context()), "not a directory; make the data folder writable")
}

func TestAPackageManagerThatNamesNoRegistryFails(t *testing.T) {
	programs := t.TempDir()
	harness.Must(t, standin.Files{
		"mvn": "#!/bin/sh\necho Apache Maven 9\n", "cargo": "#!/bin/sh\nexit 1\n", "npm": "#!/bin/sh\necho '{\"registry\":\"https://mirror.example\"}'\n",
	}.Write(programs))
	t.Setenv("PATH", programs)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CARGO_HOME", t.TempDir())
	cfg, err := operator.Load("")
	harness.Must(t, err)
	cfg.Sandbox.Kind = sandbox.Bubblewrap
	diagnoses := doctor.Installation{Config: cfg}.PackageManagers(t.Context())
	expect(t, diagnoses, "failed packages: no registry was learnt from mvn", "passed packages: a registry is known for npm")
	if len(diagnoses) != 2 {
		t.Errorf("a program that is absent or does not run is held against the host: %+v", diagnoses)
	}
	cfg.Sandbox.SetupHosts = []string{"mirror.example"}
	expect(t, doctor.Installation{Config: cfg}.PackageManagers(t.Context()), "warning packages: no registry was learnt from mvn")
}
