package setup_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"proofmill/internal/operator"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/scriptedmodel"
	"proofmill/internal/testkit/standin"
	"proofmill/internal/web/setup"
)

func TestAKeysTroubleIsNamedAndItsWorkspaceKept(t *testing.T) {
	poor := func(scriptedmodel.Conversation) scriptedmodel.Step { return scriptedmodel.OutOfCredit() }
	provider := httptest.NewServer(scriptedmodel.InWorkspace("wrkspc_1", scriptedmodel.Handler("right", poor)))
	defer provider.Close()
	bin := t.TempDir()
	harness.Must(t, standin.Files{"claude": "#!/bin/sh\n"}.Write(bin))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("ANTHROPIC_BASE_URL", provider.URL)
	s := newSession(t)
	const form = "github=git.example&agent=claude&"
	for _, tc := range []struct {
		entries string
		status  int
		says    string
	}{
		{"key=right", http.StatusBadRequest, "under Workspace"},
		{"key=wrong&workspace=wrkspc_1", http.StatusBadRequest, "refused that key"},
		{"key=right&workspace=wrkspc_1", http.StatusOK, "out of credit, or at its spending limit; add credit"},
	} {
		if page := s.expect(setup.Path, form+tc.entries, tc.status); !strings.Contains(page, tc.says) {
			t.Errorf("%s does not say %q:\n%s", tc.entries, tc.says, page)
		}
	}
	s.expect(s.callback(form+"key=right&workspace=wrkspc_1")+"&code=right", "", http.StatusSeeOther)
	cfg, _ := operator.Load(s.wizard.ConfigFile) // the App's key is no real one
	if headers := cfg.Agents[operator.DefaultAgent].Headers; headers["anthropic-workspace-id"] != "wrkspc_1" {
		t.Errorf("headers = %v", headers)
	}
}
