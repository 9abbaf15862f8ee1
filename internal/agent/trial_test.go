package agent_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/agent"
	model "proofmill/internal/testkit/scriptedmodel"
)

func sayOK(model.Conversation) model.Step { return model.Say("OK") }

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestKeyIsTriedWithAModelFromTheProvidersList(t *testing.T) {
	isolate(t, "pi")
	mux := http.NewServeMux()
	mux.Handle("/good/", http.StripPrefix("/good", model.Handler(realKey, sayOK)))
	mux.Handle("/", model.Handler("another key", sayOK))
	url := serve(t, mux)
	for provider, path := range map[string]string{"anthropic": "/good", "openai": "/good/v1/", "openai-chat": "/good/v1"} {
		trial, err := newAgent(t, agent.Config{Kind: "pi", Provider: provider, BaseURL: url + path}).Try(t.Context(), nil)
		if err != nil || trial.Model != "claude-haiku-5-5" {
			t.Errorf("%s: trial %+v, error %v", provider, trial, err)
		}
		_, err = newAgent(t, agent.Config{Kind: "pi", Provider: provider, BaseURL: url}).Try(t.Context(), nil)
		if !errors.Is(err, agent.ErrUnauthorized) || !strings.Contains(err.Error(), "TEST_MODEL_KEY") {
			t.Errorf("%s with the wrong key: %v", provider, err)
		}
	}
}

func TestHeadersGoWithEveryCall(t *testing.T) {
	dir := isolate(t, "pi")
	cfg := agent.Config{Kind: "pi", BaseURL: serve(t, model.InWorkspace("wrkspc_1", model.Handler(realKey, sayOK)))}
	if _, err := newAgent(t, cfg).Try(t.Context(), nil); !errors.Is(err, agent.ErrWorkspace) {
		t.Errorf("without the header: %v", err)
	}
	plain, filed := cfg, cfg
	plain.Headers = map[string]string{"Anthropic-Workspace-ID": "wrkspc_1"}
	filed.HeaderFiles = map[string]string{agent.WorkspaceHeader: "id"}
	check(t, os.WriteFile(dir+"/id", []byte("\ufeffwrkspc_1\r\n"), 0o600))
	for _, cfg := range []agent.Config{plain, filed.Resolve(dir)} {
		a := newAgent(t, cfg)
		_, err := a.Try(t.Context(), nil)
		if secret := slices.Contains(a.Secrets(), "wrkspc_1"); err != nil || secret != (cfg.HeaderFiles != nil) {
			t.Errorf("%+v: error %v, secrets %q", cfg, err, a.Secrets())
		}
	}
}

func TestReplacedKeyFileCountsAtOnce(t *testing.T) {
	file := isolate(t, "pi") + "/key"
	check(t, os.WriteFile(file, []byte("revoked"), 0o600))
	a, err := agent.New("default", agent.Config{Kind: "pi", KeyFile: file, BaseURL: serve(t, model.Handler(realKey, sayOK))})
	check(t, err)
	if _, err := a.Try(t.Context(), nil); !errors.Is(err, agent.ErrUnauthorized) || strings.Contains(err.Error(), "restart") {
		t.Errorf("with the old key: %v", err)
	}
	for _, content := range []string{realKey + "\n", ""} { // an editor empties the file before it writes
		check(t, os.WriteFile(file, []byte(content), 0o600))
		if _, err := a.Try(t.Context(), nil); err != nil || !slices.Equal(a.Secrets(), []string{realKey}) {
			t.Errorf("with %q in the file: error %v, secrets %q", content, err, a.Secrets())
		}
	}
}
