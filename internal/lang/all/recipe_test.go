package all_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/lang"
)

func withWorkflow(level string, steps ...string) *lang.Repository {
	workflow := `on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    container: python:3.12
    env: {DATABASE_URL: "postgres://app@db:5432/db", FORCE_COLOR: 1}
    services: {db: {image: postgres}, search: {image: opensearch}}
    steps:
      - run: ` + strings.Join(steps, "\n      - run: ")
	project := files{".github/workflows/ci.yml": workflow, "pytest.ini": "", "tests/unit/test_a.py": "", "src/a.py": ""}
	return project.detect(&lang.Tree{Config: config.Config{Recipe: level}})
}

func TestWhatEachLevelOfARecipeTakes(t *testing.T) {
	steps := []string{"make protos", "./manage.py migrate", "twine upload dist/*", "pytest --cov src -m 'not slow' tests/unit"}
	for level, want := range map[string][]string{
		config.RecipeNone:     {"pytest", "", "false false"},
		config.RecipeSettings: {"pytest -m 'not slow' tests/unit", "postgres://app@127.0.0.1:5432/db", "false false"},
		config.RecipeSteps:    {"pytest -m 'not slow' tests/unit", "postgres://app@127.0.0.1:5432/db", "true true"},
	} {
		p := withWorkflow(level, steps...)
		runs := fmt.Sprint(strings.Contains(p.SetupCommand(), "make protos"), strings.Contains(p.Projects[0].Before, "migrate"))
		if got := []string{p.TestCommand(), p.Tree.Config.Env["DATABASE_URL"], runs}; !slices.Equal(got, want) {
			t.Errorf("%s: %q", level, got)
		}
		if strings.Contains(p.SetupCommand(), "twine") || p.Tree.Config.Env["FORCE_COLOR"] != "" {
			t.Errorf("%s takes too much: %s, %v", level, p.SetupCommand(), p.Tree.Config.Env)
		}
	}
}

func TestARecipeAsConfigSaysTheSame(t *testing.T) {
	p := withWorkflow(config.RecipeSettings, "pytest")
	pasted, err := config.Parse([]byte(p.Tree.Recipe().AsConfig()), nil)
	if err != nil || !maps.Equal(pasted.Env, p.Tree.Config.Env) || pasted.Services["db"].Image != "postgres" {
		t.Errorf("%v:\n%s", err, p.Tree.Recipe().AsConfig())
	}
}

func TestTheStepsThatNoGateCoversAreNamed(t *testing.T) {
	got := withWorkflow(config.RecipeSettings, "pip install pytest", "ruff check .", "pylint src", "pytest", "make e2e-tests").Uncovered()
	if want := []string{"`pylint src` in `ci.yml`", "`make e2e-tests` in `ci.yml`", "`service opensearch` in `ci.yml`"}; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}
