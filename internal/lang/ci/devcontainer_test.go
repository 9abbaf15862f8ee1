package ci

import (
	"fmt"
	"strings"
	"testing"

	"proofmill/internal/config"
)

const sampleDevContainer = `// A comment.
{
  "image": "registry.example/dev:${localEnv:VARIANT:3}", /* another */
  "features": {
    "ghcr.io/devcontainers/features/node:1": {"version": "22"},
    "ghcr.io/devcontainers/features/python:1": "3.12",
    "ghcr.io/devcontainers/features/go:1": {"version": "latest"},
    "ghcr.io/devcontainers/features/git:1": {"version": "2.40"},
  },
  "containerEnv": {"MODE": "test", "UNSET": "x", "TOKEN": "${localEnv:TOKEN}", "PORT": 1},
  "remoteEnv": {"FULL": "${containerEnv:MODE}-full", "UNSET": null, "PATH": "/opt/bin"},
  "postCreateCommand": {"b": ["make", "two words"], "a": "npm ci && sudo make install", "c": "./login ${localEnv:TOKEN}"},
  "onCreateCommand": "sh ${containerWorkspaceFolder}/generate ${HOME}",
} // The end.`

const testingWorkflow = `on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    env: {MODE: ci}
    steps:
      - {uses: actions/setup-node@v4, with: {node-version: 20}}
      - run: npm test
`

func TestADevContainerFillsWhatTheWorkflowsLeave(t *testing.T) {
	const (
		main, workflow = ".devcontainer/devcontainer.json", ".github/workflows/ci.yml"
		settings       = "registry.example/dev:3 map[node:22 python:3.12] map[FULL:test-full MODE:test] "
		whole          = settings + "[sh ./generate ${HOME} make 'two words']"
		nothing        = " map[] map[] []"
	)
	for name, c := range map[string]struct {
		files       map[string]string
		level, want string
	}{
		"steps":            {map[string]string{main: sampleDevContainer}, config.RecipeSteps, whole},
		"settings":         {map[string]string{".devcontainer.json": sampleDevContainer}, config.RecipeSettings, settings + "[]"},
		"none":             {map[string]string{main: sampleDevContainer}, config.RecipeNone, nothing},
		"saved on Windows": {map[string]string{main: "\ufeff" + strings.ReplaceAll(sampleDevContainer, "\n", "\r\n")}, config.RecipeSteps, whole},
		"one of several":   {map[string]string{main: sampleDevContainer, ".devcontainer/a/devcontainer.json": "{}"}, config.RecipeSteps, whole},
		"cut short":        {map[string]string{main: sampleDevContainer[:200]}, config.RecipeSteps, nothing},
		"too large":        {map[string]string{main: sampleDevContainer + strings.Repeat(" ", maxDevContainer)}, config.RecipeSteps, nothing},
		"after a workflow": {map[string]string{main: sampleDevContainer, workflow: testingWorkflow}, config.RecipeSteps, " map[node:20 python:3.12] map[FULL:test-full MODE:ci] []"},
	} {
		files := map[string][]byte{}
		for file, content := range c.files {
			files[file] = []byte(content)
		}
		r := RecipeOf(Read(files), c.level)
		var steps []string
		for _, step := range r.Steps {
			steps = append(steps, step.Text)
		}
		if got := fmt.Sprintf("%s %v %v %v", r.Image, r.Toolchains, r.Env, steps); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func FuzzDevContainer(f *testing.F) {
	f.Add(sampleDevContainer)
	f.Add(`{"image": 1, "features": [], "remoteEnv": {"A": "\u0000"}, "postCreateCommand": [[1]]}`)
	f.Add(strings.Repeat("[", 2000))
	f.Fuzz(func(t *testing.T, content string) {
		files := map[string][]byte{".devcontainer.json": []byte(content)}
		r := RecipeOf(Read(files), config.RecipeSteps)
		if string(files[".devcontainer.json"]) != content || strings.Contains(fmt.Sprint(r.Image, r.Env, r.Script(Build)), "\x00") {
			t.Errorf("the file was changed, or a command cannot take %+v", r)
		}
	})
}
