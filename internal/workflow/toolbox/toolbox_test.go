package toolbox

import (
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/environment/toolchains"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/workspace"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

// shellOf is an agent's shell on a project's base.
type shellOf struct {
	*judgetest.Fixture
	Toolbox
	t   *testing.T
	ws  *workspace.Workspace
	env []string
}

func open(t *testing.T, f *judgetest.Fixture) shellOf {
	s := shellOf{Fixture: f, Toolbox: Toolbox{f.Workbench().Pool}, t: t}
	var err error
	s.ws, err = s.Pool.Open(t.Context(), f.Options.Base, true)
	f.Must(err)
	t.Cleanup(func() { f.Must(s.ws.Close()) })
	s.env, err = s.Equip(s.ws)
	f.Must(err)
	t.Cleanup(s.AnswerQuestions(t.Context(), s.ws))
	return s
}

func (s shellOf) run(command string) workspace.Outcome {
	s.t.Helper()
	outcome, err := s.ws.Shell(s.t.Context(), workspace.Script{Run: command, Env: s.env})
	s.Must(err)
	return outcome
}

const guide = "Run `make lint`, or `tox`. We use `uv`; see `the docs`.\n\n" +
	"```console\n$ npm ci && no-such-tool --fix\nadded 3 packages\n```\n\n" +
	"```sh\n# First\nuv run pytest \\\n  -x\ngit status\nsource .env\n./gradlew check\n```\n\n" +
	"```python\nmake = 1\n```\n\n    pip install -e .\n"

func TestAGuidesCommandsThatCannotWorkAreNamed(t *testing.T) {
	want := []string{"make lint", "npm ci", "no-such-tool --fix", "uv run pytest -x", "git status", "source .env", "./gradlew check", "pip install -e ."}
	if got := commandsIn(guide); !slices.Equal(got, want) {
		t.Errorf("commands: %q", got)
	}
	s := open(t, judgetest.Of(t, config.Config{}, judgetest.Files{"README": "x"}))
	got, err := UnusableIn(t.Context(), strings.ReplaceAll(guide, "make lint", ""), s.ws, s.env)
	s.Must(err)
	if !slices.Equal(got, []Unusable{
		{"npm ci", "it needs a network"}, {"no-such-tool --fix", "`no-such-tool` is not installed"},
		{"uv run pytest -x", "the project's programs are on PATH already, so leave out `uv run`"},
		{"./gradlew check", "it needs a network"}, {"pip install -e .", "it needs a network"},
	}) {
		t.Errorf("unusable: %q", got)
	}
}

func FuzzGuide(f *testing.F) {
	f.Add(guide)
	f.Fuzz(func(t *testing.T, text string) {
		if commands := commandsIn(text); len(commands) > maxCommands || len(judgeCommands(commands, nil)) > maxUnusable || slices.Contains(commands, "") {
			t.Errorf("commands: %q", commands)
		}
	})
}

func FuzzOnlyAPackagesNameIsAskedFor(f *testing.F) {
	for _, question := range []string{"npm @types/node", "npm --registry=x", "npm ../x", "go example.com/a/../b", "maven a.b:c", "python a b", "npm git+ssh://x", "cargo a\"\n"} {
		f.Add(question)
	}
	registries := slices.DeleteFunc(toolchains.Tools().Managers, func(m registry.Manager) bool { return m.Versions == nil })
	f.Fuzz(func(t *testing.T, question string) {
		_, name, err := readQuestion(question, registries)
		if err == nil && (strings.ContainsAny(name, " \n\"'<>&$\\") || strings.ContainsAny(name[:1], "-./") || strings.Contains(name, "/.") || strings.Contains(name, "//")) {
			t.Errorf("%q was admitted", name)
		}
	})
}

func TestAWrongQuestionIsAnsweredWithTheUsage(t *testing.T) {
	s := open(t, judgetest.Of(t, config.Config{}, judgetest.Files{"go.mod": "module a\n"}))
	if got := s.run("proofmill-versions npm left-pad"); got.ExitCode != 1 || got.Output != "usage:\n  proofmill-versions go MODULE\n" {
		t.Errorf("got %+v", got)
	}
}
