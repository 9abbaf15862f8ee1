// Package actionjob stands in for a workflow's runner, as far as action.yml needs one.
package actionjob

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/testenv"
)

// Job is one use of the action.
type Job struct {
	// Workspace has the checkout. Temp is emptied first, as on a new runner.
	Workspace, Temp string
	// Context has values by their names in expressions, such as inputs.strict.
	Context map[string]string
	Cache   *Cache
	// Env is added to each step's variables.
	Env []string
}

// Cache is the workflow's cache. Each entry is one file.
type Cache struct{ Entries []Entry }

// Entry is a file that was saved under a key.
type Entry struct {
	Key     string
	Content []byte
}

type step struct {
	ID, If, Run, Uses string
	Env, With         map[string]string
}

// Run does the action's steps, and returns all that a reader of the job then sees.
func (j Job) Run(t testing.TB) (seen string, status int) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []step }
	}
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), "action.yml"))
	harness.Must(t, err)
	harness.Must(t, yaml.Unmarshal(text, &action))
	harness.Must(t, hostfs.RemoveTree(j.Temp))
	harness.Must(t, os.Mkdir(j.Temp, 0o755))
	j.Context = maps.Clone(j.Context)
	j.Context["github.action_path"], j.Context["runner.temp"] = testenv.Root(t), j.Temp
	for name, input := range action.Inputs {
		j.Context["inputs."+name] = cmp.Or(j.Context["inputs."+name], j.expand(input.Default))
	}
	for _, step := range action.Runs.Steps {
		switch {
		case !j.holds(step.If, status):
		case step.Uses != "":
			j.useCache(t, step)
		default:
			printed, ended := j.runScript(t, step)
			seen, status = seen+printed, cmp.Or(status, ended)
		}
	}
	return seen, status
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) }}`)

func (j Job) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(found string) string {
		for name := range strings.SplitSeq(expression.FindStringSubmatch(found)[1], " || ") {
			if value := j.Context[name]; value != "" {
				return value
			}
		}
		return ""
	})
}

// holds knows comparisons with a string, joined by &&.
func (j Job) holds(condition string, status int) bool {
	condition, always := strings.CutPrefix(condition, "always() && ")
	for comparison := range strings.SplitSeq(condition, " && ") {
		if words := strings.Fields(comparison); len(words) > 0 && (j.Context[words[0]] == strings.Trim(words[2], "'")) != (words[1] == "==") {
			return false
		}
	}
	return always || status == 0
}

func (j Job) useCache(t testing.TB, step step) {
	file, key := j.expand(step.With["path"]), j.expand(step.With["key"])
	if strings.HasPrefix(step.Uses, "actions/cache/save@") {
		content, err := os.ReadFile(file)
		harness.Must(t, err)
		j.Cache.Entries = append(j.Cache.Entries, Entry{key, content})
		return
	}
	for _, entry := range slices.Backward(j.Cache.Entries) {
		if strings.HasPrefix(entry.Key, cmp.Or(j.expand(step.With["restore-keys"]), key)) {
			harness.Must(t, os.WriteFile(file, entry.Content, 0o755))
			if entry.Key == key {
				j.Context["steps."+step.ID+".outputs.cache-hit"] = "true"
			}
			return
		}
	}
}

func (j Job) runScript(t testing.TB, step step) (seen string, status int) {
	results := filepath.Join(j.Temp, "results")
	harness.Must(t, os.WriteFile(results, nil, 0o644))
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir = j.Workspace
	cmd.Env = slices.Concat(os.Environ(), j.Env, []string{
		"RUNNER_TEMP=" + j.Temp, "GITHUB_SERVER_URL=" + j.Context["github.server_url"], "GITHUB_EVENT_NAME=" + j.Context["github.event_name"],
		"GITHUB_STEP_SUMMARY=" + results, "GITHUB_OUTPUT=" + results,
	})
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+j.expand(value))
	}
	out, _ := cmd.CombinedOutput() // the status is returned
	written, err := os.ReadFile(results)
	harness.Must(t, err)
	for line := range strings.Lines(string(written)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		j.Context["steps."+step.ID+".outputs."+name] = value
	}
	return string(out) + string(written), cmd.ProcessState.ExitCode()
}
