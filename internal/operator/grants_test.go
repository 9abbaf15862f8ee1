package operator

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	oneForge  = "forges:\n- {kind: gitea, url: 'https://a.example', token_file: t, poll: 30s, submodules: {acme/web: ['acme/lib-*']}}\n"
	twoForges = oneForge + "- {kind: gitea, name: other, url: 'https://b.example', token_file: t, poll: 30s}\n"
)

func loadText(t *testing.T, text string) (Config, error) {
	file := filepath.Join(t.TempDir(), "config.yml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(file)
}

func withRegistry(forges, keys string) string {
	return forges + "sandbox:\n  registries:\n  - {token_file: t, " + keys + "}\n"
}

func TestAGrantCoversOnlyWhatItNames(t *testing.T) {
	folder := t.TempDir()
	cfg, err := loadText(t, withRegistry(twoForges, "kind: npm, url: 'https://npm.example', repositories: ['gitea:Acme/*', '"+folder+"']"))
	if err != nil {
		t.Fatal(err)
	}
	for place, want := range map[[2]string]int{
		{"gitea", "acme/web"}: 1, {"local", folder + "/"}: 1,
		{"other", "acme/web"}: 0, {"gitea", "acme-fork/web"}: 0, {"local", "acme/web"}: 0, {"local", t.TempDir()}: 0,
	} {
		if got := len(cfg.RegistriesFor(place[0], place[1])); got != want {
			t.Errorf("%v may use %d registries", place, got)
		}
	}
	for ask, want := range map[[3]string]bool{
		{"gitea", "Acme/Web", "acme/lib-a"}: true,
		{"gitea", "acme/web", "acme/vault"}: false, {"gitea", "acme/api", "acme/lib-a"}: false, {"other", "acme/web", "acme/lib-a"}: false,
	} {
		if cfg.GrantsSubmodule(ask[0], ask[1], ask[2]) != want {
			t.Errorf("%v: want %v", ask, want)
		}
	}
}

func TestAGrantThatMeansNothingIsRefused(t *testing.T) {
	const npm = "kind: npm, url: 'https://npm.example', "
	for want, text := range map[string]string{
		"use one of go, npm, python":   withRegistry(oneForge, "kind: maven, url: 'https://m.example', repositories: [a/b]"),
		"url holds credentials":        withRegistry(oneForge, "kind: go, url: 'https://me:pw@go.example', repositories: [a/b]"),
		"no repository may use it":     withRegistry(oneForge, npm+"packages: ['@a']"),
		"is not a scope":               withRegistry(oneForge, npm+"packages: [acme], repositories: [a/b]"),
		`"*" names no repository`:      withRegistry(oneForge, npm+"repositories: ['*']"),
		"does not say which forge":     withRegistry(twoForges, npm+"repositories: [a/b]"),
		`"acme/x.git" names no reposi`: strings.Replace(oneForge, "acme/lib-*", "acme/x.git", 1),
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
