package ci

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"
	"go.yaml.in/yaml/v4"

	"proofmill/internal/lang/pathset"
)

// Actions are the files of the repository's own actions.
var Actions = pathset.Named(`^\.(?:github|gitea|forgejo)/(?:[^/]+/){1,3}action\.ya?ml$`)

// Actions may use one another, each many times.
const (
	maxActionDepth = 3
	maxSteps       = 500
)

// stepReader adds a job's steps, with those of the repository's own composite actions in their places.
type stepReader struct {
	job   *Job
	files map[string][]byte
	// in has the matrix's newest entry, and oldestIn its oldest.
	in, oldestIn scope
	dir          *actionlint.String
	env          map[string]string
	depth        int
}

func (r stepReader) read(steps []*actionlint.Step) {
	for _, step := range steps {
		if r.in.holds(step.If) && len(r.job.Steps) < maxSteps {
			r.add(step)
		}
	}
}

func (r stepReader) add(declared *actionlint.Step) {
	env, known := r.in.variables(r.env, declared.Env)
	step := Step{Dir: ".", Env: env, Unknown: !known}
	r.env, r.in, r.oldestIn = env, r.in.with("env.", env), r.oldestIn.with("env.", env)
	switch exec := declared.Exec.(type) {
	case *actionlint.ExecRun:
		script, scriptKnown := r.in.expand(exec.Run)
		folder, folderKnown := r.in.with("github.", map[string]string{"workspace": "."}).expand(cmp.Or(exec.WorkingDirectory, r.dir))
		shell, _ := r.in.expand(exec.Shell)
		step.Run, step.Dir = strings.ReplaceAll(script, "\r\n", "\n"), path.Clean(folder)
		isShell := shell == "" || strings.HasPrefix(shell, "bash") || strings.HasPrefix(shell, "sh")
		step.Unknown = step.Unknown || !scriptKnown || !folderKnown || !isShell || !filepath.IsLocal(step.Dir)
		r.job.Steps = append(r.job.Steps, step)
	case *actionlint.ExecAction:
		action, _ := r.in.expand(exec.Uses)
		name, ref, _ := strings.Cut(action, "@")
		step.Uses = strings.ToLower(name)
		r.noteToolchain(step.Uses, ref, exec.Inputs)
		r.noteServer(step.Uses, exec.Inputs)
		r.job.Steps = append(r.job.Steps, step)
		if from, folder, _ := strings.Cut(name, "/"); (from == "." || from == "$") && known && r.depth < maxActionDepth {
			r.readAction(path.Clean(folder), exec.Inputs)
		}
	}
}

// readAction reads nothing of an action that is given a secret.
func (r stepReader) readAction(folder string, given map[string]*actionlint.Input) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps yaml.Node }
	}
	document := cmp.Or(documentOf(r.files[folder+"/action.yml"]), documentOf(r.files[folder+"/action.yaml"]))
	if document == nil || document.Decode(&action) != nil {
		return
	}
	for _, in := range []*scope{&r.in, &r.oldestIn} {
		inputs := map[string]string{}
		for name, input := range action.Inputs {
			inputs[strings.ToLower(name)], _ = in.expand(&actionlint.String{Value: input.Default})
		}
		for name, input := range given {
			var known bool
			if inputs[name], known = in.expand(input.Value); !known {
				return
			}
		}
		*in = in.with("inputs.", inputs)
	}
	// The parser knows only workflows.
	if workflow := parseWorkflow(map[string]any{"jobs": map[string]any{"action": map[string]any{"steps": &action.Runs.Steps}}}); workflow != nil && workflow.Jobs["action"] != nil {
		r.dir, r.depth = nil, r.depth+1
		r.read(workflow.Jobs["action"].Steps)
	}
}

// setupActions maps each action to the inputs in which it takes the versions of toolchains.
var setupActions = map[string]map[string]string{
	"actions/setup-node": {"node-version": "node"}, "actions/setup-python": {"python-version": "python"},
	"actions/setup-go": {"go-version": "go"}, "actions/setup-java": {"java-version": "java"},
	"astral-sh/setup-uv": {"python-version": "python"}, "pnpm/action-setup": {"version": "pnpm"}, "oven-sh/setup-bun": {"bun-version": "bun"},
	"dtolnay/rust-toolchain": {"toolchain": "rust"}, "actions-rs/toolchain": {"toolchain": "rust"}, "actions-rust-lang/setup-rust-toolchain": {"toolchain": "rust"},
}

// supportedNode is what the names of Node's moving versions stand for, as far as this release knows.
var supportedNode = Toolchain{Version: "24", Oldest: "22"}

func (r stepReader) noteToolchain(action, ref string, inputs map[string]*actionlint.Input) {
	for input, tool := range setupActions[action] {
		given := &actionlint.String{}
		if inputs[input] != nil && inputs[input].Value != nil {
			given = inputs[input].Value
		} else if action == "dtolnay/rust-toolchain" && strings.Contains(ref, ".") {
			given.Value = ref
		}
		text, _ := r.in.expand(given)
		least, _ := r.oldestIn.expand(given)
		switch {
		case tool == "node" && slices.Contains([]string{"lts/*", "latest", "current", "node"}, text):
			r.job.Toolchains[tool] = Toolchain{Version: supportedNode.Version, Oldest: cmp.Or(Version(least), supportedNode.Oldest)}
		case Version(text) != "" && least != text:
			r.job.Toolchains[tool] = Toolchain{Version: Version(text), Oldest: cmp.Or(Version(least), "0")}
		case Version(text) != "":
			r.job.Toolchains[tool] = Toolchain{Version: Version(text)}
		}
	}
}
