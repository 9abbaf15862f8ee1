package ruleset_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/config/yamlfile"
	"proofmill/internal/git"
	"proofmill/internal/workflow/ruleset"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// commit returns a repository with one commit of these files.
func commit(t *testing.T, files map[string]string) (*git.Repo, string) {
	t.Helper()
	repo, err := git.NewRepo(t.TempDir(), t.TempDir())
	must(t, err)
	var entries []git.Entry
	for path, content := range files {
		blob, err := repo.WriteBlob(t.Context(), []byte(content))
		must(t, err)
		entries = append(entries, git.Entry{Path: path, Mode: git.ModeFile, Blob: blob})
	}
	tree, err := repo.Edit(t.Context(), "", entries)
	must(t, err)
	id, err := repo.Commit(t.Context(), git.Commit{Tree: tree, Message: "Start"})
	must(t, err)
	return repo, id
}

const quick = "description: The default, under another name.\nextends: default\n"

func TestTheConfigMayNameOnlyWhatExists(t *testing.T) {
	agents := []string{"default", "codex"}
	for _, tc := range []struct {
		name, config string
		agents       []string
		want         string // empty if the config is right
	}{
		{"a known role and agent", "roster:\n  builder: codex\n", agents, ""},
		{"an unknown role", "roster:\n  planner: codex\n  biulder: codex\n", agents, `config.yml:3: unknown role "biulder"; use one of: planner, tester, builder,`},
		{"an unknown role, with no agents known", "roster:\n  biulder: codex\n", nil, `config.yml:2: unknown role "biulder"`},
		{"an unknown agent", "roster:\n  builder: codx\n", agents, `config.yml:2: unknown agent "codx"; use one of: default, codex`},
		{"any agent, with no agents known", "roster:\n  builder: codx\n", nil, ""},
		{"a built-in and an own pipeline", "pipeline: quick\nlarge_work: strict\n", nil, ""},
		{"an unknown pipeline", "pipeline: quik\n", nil, `config.yml:1: unknown pipeline "quik"; use one of: codemap, default, hello, quick,`},
		{"an unknown pipeline for large work", "pipeline: quick\nlarge_work: strikt\n", nil, `config.yml:2: unknown pipeline "strikt"`},
	} {
		files := ruleset.Files{config.Path: []byte(tc.config), ".proofmill/pipelines/quick.yml": []byte(quick)}
		_, err := files.Read(tc.agents)
		if (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", tc.name, err, tc.want)
		}
	}
}

func TestAConfigUnderAnotherNameIsNotPassedOver(t *testing.T) {
	for _, path := range []string{".proofmill/config.yaml", ".proofmill/Config.yml", ".proofmill/CONFIG.YAML"} {
		_, err := ruleset.Files{path: []byte("pipeline: strict\n")}.Read(nil)
		if err == nil || !strings.Contains(err.Error(), "rename it to .proofmill/config.yml") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestACommitAndAFolderGiveTheSameRules(t *testing.T) {
	want := map[string]string{
		config.Path:                      "pipeline: quick\n",
		".proofmill/pipelines/quick.yml": quick,
		".proofmill/steps/lint.yml":      "version: 1\n",
		".proofmill/prompts/builder.md":  strings.Repeat("x", yamlfile.MaxSize+1),
	}
	files := maps.Clone(want)
	files[".proofmill/prompts/builder.md"] += "never read"
	files[".proofmill/briefs/one.md"] = "# A brief is no rule\n"
	files["sub/.proofmill/config.yml"] = "pipeline: strict\n"

	root := t.TempDir()
	for path, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, path), []byte(content), 0o644))
	}
	fromFolder, err := ruleset.FromFolder(root)
	must(t, err)
	repo, id := commit(t, files)
	entries, err := repo.Files(t.Context(), id)
	must(t, err)
	fromCommit, err := ruleset.FromCommit(t.Context(), repo, entries)
	must(t, err)

	for source, got := range map[string]ruleset.Files{"folder": fromFolder, "commit": fromCommit} {
		if !maps.EqualFunc(got, want, func(got []byte, want string) bool { return string(got) == want }) {
			t.Errorf("the %s gives other files or contents: %q", source, slices.Sorted(maps.Keys(got)))
		}
	}
}

func TestARepositoryNeedsNoRulesOfItsOwn(t *testing.T) {
	files, err := ruleset.FromFolder(t.TempDir())
	must(t, err)
	rules, err := files.Read(nil)
	must(t, err)
	if problems := rules.Check(); len(problems) > 0 || !rules.Has(ruleset.DefaultPipeline) {
		t.Errorf("pipelines %q, problems %v", rules.Names(), problems)
	}
}

func TestAnInheritedProblemIsReportedOnce(t *testing.T) {
	rules, err := ruleset.Files{
		".proofmill/pipelines/parent.yml": []byte(quick + "nodes:\n  build: {agnet: x}\n"),
		".proofmill/pipelines/child.yml":  []byte("description: One more.\nextends: parent\n"),
	}.Read(nil)
	must(t, err)
	if problems := rules.Check(); len(problems) != 1 || !strings.Contains(problems[0].Error(), `parent.yml:4: unknown key "agnet"`) {
		t.Errorf("got %v", problems)
	}
}

func TestPublishingGivesTheCommitsOwnRules(t *testing.T) {
	repo, id := commit(t, map[string]string{
		config.Path:                     "test:\n  run: make check\ngates:\n  lint: {run: make lint}\n",
		".proofmill/pipelines/lean.yml": quick + "nodes:\n  gates: {gates: [$required, lint]}\n",
	})
	cfg, names, err := ruleset.ForMerge(t.Context(), repo, id, id, "lean")
	must(t, err)
	if want := strings.Fields("scope secrets merge tests test-integrity lint necessity"); !slices.Equal(names, want) {
		t.Errorf("gates = %q, want %q", names, want)
	}
	if cfg.Test.Run != "make check" {
		t.Errorf("the test command is %q", cfg.Test.Run)
	}
}

func TestPublishingFailsRatherThanAskForNothing(t *testing.T) {
	for _, tc := range []struct{ config, pipeline, want string }{
		{"", "codemap", "the pipeline codemap publishes nothing"},
		{"", "absent", `"absent"`},
		{"tset: {}\n", "default", `unknown key "tset"`},
	} {
		repo, id := commit(t, map[string]string{config.Path: tc.config})
		_, _, err := ruleset.ForMerge(t.Context(), repo, id, id, tc.pipeline)
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", tc.pipeline, err, tc.want)
		}
	}
}
