package ci_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/lang/ci"
)

const workflow = `on:
  pull_request:
env: {MODE: test, TOKEN: "${{ secrets.TOKEN }}"}
defaults: {run: {working-directory: ./api}}
jobs:
  unit:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [windows-latest, ubuntu-latest]
        python: ["3.9", "3.12", "3.14-dev", "pypy3.10"]
        include: [{python: "3.12", extra: db}, {python: "3.9", extra: old}]
    services:
      db: {image: "postgres:16", env: {POSTGRES_USER: app}, ports: ["6543:5432"]}
    steps:
      - uses: actions/setup-python@v6
        with: {python-version: "${{ matrix.python }}"}
      - uses: actions/setup-node@v4
        with: {node-version: 22.x}
      - run: pip install -e .[${{ matrix.extra }}]
      - if: runner.os == 'Windows'
        run: choco install make
      - run: ./fetch-data
        env: {KEY: "${{ secrets.KEY }}"}
      - run: |
          cd ../web
          export LEVEL=2
          make assets
      - run: uv run --group test pytest -m "not slow"
        env: {PORT: "${{ job.services.db.ports[5432] }}"}
  mac: {runs-on: macos-14, steps: [{run: pytest}]}
  ship: {runs-on: ubuntu-latest, environment: live, steps: [{run: ./ship}]}
  trunk: {runs-on: ubuntu-latest, if: "github.event_name == 'push' && vars.X", steps: [{run: pytest}]}
`

func read(text string) []ci.Job {
	return ci.Read(map[string][]byte{".gitea/workflows/ci.yml": []byte(text)})
}

func TestTheLinuxJobOfAPullRequestIsRead(t *testing.T) {
	for name, text := range map[string]string{"clean": workflow, "CRLF and a byte-order mark": "\uFEFF" + strings.ReplaceAll(workflow, "\n", "\r\n")} {
		jobs := read(text)
		if len(jobs) != 1 {
			t.Fatalf("%s: %+v", name, jobs)
		}
		got := []string{fmt.Sprint(jobs[0].Toolchains, jobs[0].Services)}
		for _, c := range jobs[0].Commands() {
			got = append(got, fmt.Sprint(c.Kind, " ", c.Dir, ": ", c.Text, " ", c.Env))
		}
		want := []string{
			"map[node:{22 } python:{3.12 3.9}] [{db postgres:16 map[POSTGRES_USER:app] 6543}]",
			fmt.Sprint(ci.PythonInstall, " api: pip install -e .[db] map[MODE:test]"),
			fmt.Sprint(ci.Outward, " api: ./fetch-data map[MODE:test]"),
			fmt.Sprint(ci.Build, " web: make assets map[LEVEL:2 MODE:test]"),
			fmt.Sprint(ci.Test, ` api: pytest -m "not slow" map[MODE:test PORT:6543]`),
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n%s", name, strings.Join(got, "\n"))
		}
	}
}

func TestAWorkflowThatNoPullRequestStartsIsLeftOut(t *testing.T) {
	for on, want := range map[string]int{"push": 1, "[release]": 0, "{push: {tags: [v*]}}": 0, "{push: {branches: [main]}}": 0, "{schedule: [{cron: 0 0 * * *}]}": 0} {
		if jobs := read("on: " + on + "\njobs: {a: {runs-on: ubuntu-latest, steps: [{run: pytest}]}}"); len(jobs) != want {
			t.Errorf("on %s: %d jobs", on, len(jobs))
		}
	}
}

func TestWhatACommandIsFor(t *testing.T) {
	for kind, scripts := range map[ci.Kind][]string{
		ci.Build:         {"npm run build --if-present", "go generate ./...", "npx prisma generate", "cp .env.example .env"},
		ci.Incidental:    {"echo publish", "node --version", "pip list"},
		ci.System:        {"sudo apt-get install -y jq", "pnpm install --frozen-lockfile", "yarn", "python -m pip install --upgrade pip", "curl -s x | sh"},
		ci.PythonInstall: {"pip install pytest-cov", "uv pip install -r dev.txt"},
		ci.Migration:     {"python manage.py migrate", "npm run db:push-schema"},
		ci.Test:          {"npm run test:unit", "go test -race ./...", "./gradlew build", "coverage run -m pytest", "make test", "./scripts/test.sh"},
		ci.Lint:          {"cargo +nightly fmt --check", "npm run lint", "python -m mypy src"},
		ci.Outward:       {"npm publish", "make deploy", "git push origin", "twine upload dist/*", "for a in b; do npm run release; done", "gh pr comment 1"},
	} {
		for _, script := range scripts {
			if got := ci.Parse(ci.Step{Run: script, Dir: "."}); len(got) != 1 || got[0].Kind != kind {
				t.Errorf("%s: want the kind %d, got %+v", script, kind, got)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(workflow)
	f.Add("on: [pull_request, {a: b}]\njobs: {a: {strategy: {matrix: {include: [a]}}, runs-on: [], services: {a: }, steps: [{uses: }]}}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, job := range read(text) {
			for _, command := range job.Commands() {
				if command.Kind == ci.Build && strings.HasPrefix(command.Dir, "../") {
					t.Errorf("%q would run outside the checkout", command.Text)
				}
			}
		}
	})
}

func TestAliasesAndTheRepositorysOwnActionsAreFollowed(t *testing.T) {
	const action = `
inputs: {node: {default: "18"}, what: {default: assets}}
runs:
  using: composite
  steps:
    - {uses: actions/setup-node@v4, with: {node-version: "${{ inputs.node }}"}}
    - {run: "make ${{ inputs.what }}", shell: bash}
    - uses: ./.github/actions/nothing
`
	const uses = `
on: pull_request
jobs:
  a:
    runs-on: ubuntu-latest
    strategy: {matrix: {include: [{node: "20", py: &py 3.10}, {node: "24", py: *py}]}}
    steps:
      - {uses: actions/setup-python@v5, with: {python-version: "${{ matrix.py }}"}}
      - {uses: ./.github/actions/setup, with: {node: "${{ matrix.node }}"}}
      - {uses: ./.github/actions/setup, with: {what: "${{ secrets.TARGET }}"}}
      - run: npm test
`
	jobs := ci.Read(map[string][]byte{".github/workflows/ci.yml": []byte(uses), ".github/actions/setup/action.yml": []byte(action)})
	for level, want := range map[string]string{config.RecipeSettings: "map[node:>=20 python:3.10] 0", config.RecipeSteps: "map[node:24 python:3.10] 1"} {
		if recipe := ci.RecipeOf(jobs, level); fmt.Sprint(recipe.Toolchains, len(recipe.Steps)) != want {
			t.Errorf("%s: %+v", level, recipe)
		}
	}
	if jobs := read("on: push\njobs: &j {a: {runs-on: ubuntu-latest, steps: [*j, *j]}}"); len(jobs) > 0 {
		t.Errorf("an alias of itself gives %+v", jobs)
	}
}

func TestAnActionThatStartsAServerIsAService(t *testing.T) {
	jobs := read(`on: push
jobs: {a: {runs-on: ubuntu-latest, steps: [{uses: supercharge/redis-github-action@1, with: {redis-version: 7}}, {uses: ikalnytskyi/action-setup-postgres@v7, with: {port: 6543, username: app}}]}}`)
	if got := fmt.Sprint(jobs[0].Services); got != "[{redis redis:7 map[] 0} {postgres postgres:latest map[POSTGRES_DB:postgres POSTGRES_PASSWORD:postgres POSTGRES_USER:app] 6543}]" {
		t.Error(got)
	}
}

func TestWhatATestJobDownloadsIsBuiltFirst(t *testing.T) {
	for step, want := range map[string]string{"uses: actions/download-artifact@v4": "make assets", "run: echo": ""} {
		jobs := read(`on: push
jobs:
  build: {runs-on: ubuntu-latest, steps: [{run: make assets}]}
  test: {needs: build, runs-on: ubuntu-latest, steps: [{` + step + `}, {run: npm test}]}`)
		var got string
		for _, built := range ci.RecipeOf(jobs, config.RecipeSteps).Steps {
			got += built.Text
		}
		if got != want {
			t.Errorf("with %s: %q", step, got)
		}
	}
}

func TestAWorkflowOfAnotherRepositoryIsNamedIfNoOtherTests(t *testing.T) {
	const remote = "  test: {uses: acme/shared/.github/workflows/node.yml@main}\n"
	for jobs, want := range map[string]string{
		remote: "acme/shared/.github/workflows/node.yml",
		remote + "  unit: {runs-on: ubuntu-latest, steps: [{run: npm test}]}\n": "",
		"  scan: {uses: acme/shared/.github/workflows/codeql.yml@main}\n":       "",
		"  test: {uses: ./.github/workflows/node.yml}\n":                        "",
	} {
		job, found := ci.TestsElsewhere(ci.Read(map[string][]byte{".github/workflows/ci.yml": []byte("on: pull_request\njobs:\n" + jobs)}))
		if job.Elsewhere != want || found != (want != "") {
			t.Errorf("%s: got %q, want %q", jobs, job.Elsewhere, want)
		}
	}
}
