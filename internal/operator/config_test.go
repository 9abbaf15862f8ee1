package operator

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/internal/agent"
)

func load(t *testing.T, files map[string]string) (Config, error) {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := Load(filepath.Join(dir, "config.yml"))
	if err == nil {
		err = cfg.ReadSecrets()
	}
	return cfg, err
}

func TestSecretsAreReadBesideTheConfigHoweverTheyWereSaved(t *testing.T) {
	cfg, err := load(t, map[string]string{
		"config.yml": "forges:\r\n  - {kind: Gitea, url: 'https://git.example.com/', token_file: token, poll: 1m}\r\nbudget: {run: {usd: 2}}",
		"token":      "\ufeffabc\r\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	if f := cfg.Forges[0]; f.Name != "gitea" || f.URL != "https://git.example.com" || f.Token != "abc" {
		t.Errorf("%+v", f)
	}
	if limit := cfg.Budget.Run; limit.USD != 2 || limit.Tokens == 0 {
		t.Errorf("one cap must leave the others their defaults: %+v", limit)
	}
}

func TestWhatIsWrongIsNamedWithItsLine(t *testing.T) {
	const gitea = "forges:\n  - kind: gitea\n    url: https://git.example.com\n    poll: 1m\n"
	for text, want := range map[string]string{
		gitea:                           "has no token_file",
		gitea + "    token_file: empty": ":5: token_file:",
		gitea + "    name: local":       `:5: the name "local" is taken`,
		"forges: [{kind: github}]":      "has no app_id",
		"\nlease: 10ms":                 ":2: lease holds a value that is too small",
		"database: mysql://u:hunter2@h": "start it with postgres://",
	} {
		_, err := load(t, map[string]string{"config.yml": text, "empty": "\n"})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestTheDefaultAgentsKeyGoesToNoOtherAddress(t *testing.T) {
	base := agent.Config{Kind: "claude", KeyFile: "key"}
	if got := overDefault(agent.Config{Model: "other"}, base); got.Kind != "claude" || got.KeyFile != "key" {
		t.Errorf("another model: %+v", got)
	}
	if got := overDefault(agent.Config{BaseURL: "https://gateway.example.com"}, base); got.KeyFile != "" {
		t.Errorf("another address: %+v", got)
	}
}
