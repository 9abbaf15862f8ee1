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

func TestSetUpKeepsToTheVersionsThatTheWorkflowPins(t *testing.T) {
	project := files{"requirements.txt": "redis", "pytest.ini": "", "test_a.py": "", ".github/workflows/ci.yml": `on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps: [{run: uname -a}, {run: "hatch run test:python -m pip install redis==8 hatch"}, {run: "SLOW=1 hatch run test:cov"}]`}
	p := project.detect(&lang.Tree{Config: config.Config{Recipe: config.RecipeSettings}})
	install := p.Installs[0]
	if !strings.Contains(install.Setup, "redis==8") || strings.Contains(install.Setup, "hatch") || p.Tree.Config.Env["SLOW"] != "1" {
		t.Errorf("%s with %v", install.Setup, p.Tree.Config.Env)
	}
	if !strings.Contains(install.Fallback, "requirements.txt") || strings.Contains(install.Fallback, "redis==8") {
		t.Errorf("a change that needs another version gets: %s", install.Fallback)
	}
	if steps := project.detect(&lang.Tree{Config: config.Config{Recipe: config.RecipeSteps}}).SetupCommand(); strings.Contains(steps, "uname") {
		t.Error(steps)
	}
}

func TestARootThatOnlyTestsItsMembersDoesNotTestThemAgain(t *testing.T) {
	p := files{
		"package.json":   `{"workspaces": ["a"], "scripts": {"pretest": "tsc --build", "test": "yarn lerna exec --concurrency 1 yarn test"}}`,
		"a/package.json": `{"scripts": {"test": "mocha"}}`, "a/test/a.js": "",
	}.detect(&lang.Tree{})
	if got := p.TestCommand(); got != "tsc --build && (cd a && mocha)" {
		t.Error(got)
	}
}

func TestTheRootTestsAMemberWhoseRunnerNoPackageDependsOn(t *testing.T) {
	for sibling, want := range map[string]string{"{}": "vitest", `{"devDependencies": {"jest": "30"}}`: "vitest && (cd a && jest)"} {
		p := files{
			"package.json":   `{"workspaces": ["*"], "scripts": {"test": "vitest"}, "devDependencies": {"vitest": "4"}}`,
			"a/package.json": `{"scripts": {"test": "jest"}}`, "a/a.test.js": "", "b/package.json": sibling, "b/b.test.js": "",
		}.detect(&lang.Tree{})
		if got := p.TestCommand(); got != want {
			t.Errorf("beside %s: %s", sibling, got)
		}
	}
}
