// Package ci reads what a repository's workflows do for a pull request on Linux.
//
// It fills in the expressions that the files alone decide, for one entry of each matrix.
// What needs a secret, or a live run, is marked or left out, and is never guessed.
package ci

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"

	"proofmill/internal/lang/pathset"
)

// Files are the workflows of GitHub, Gitea and Forgejo.
var Files = pathset.Named(`^\.(?:github|gitea|forgejo)/workflows/[^/]+\.ya?ml$`)

// agentSetup is the job with which a repository sets Copilot's agent up. No event starts it.
const agentSetup = "copilot-setup-steps"

// maxWorkflow is the size above which GitHub itself refuses a workflow.
const maxWorkflow = 512 << 10

// Job is one job, for one entry of its matrix.
type Job struct {
	File, ID string
	// SetsUpAgent is set on Copilot's set-up steps and on a dev container, which judge nothing.
	SetsUpAgent bool
	// Image is the container in which its steps run, if any.
	Image    string
	Services []Service
	// Toolchains has the versions that its set-up actions are given, by the toolchain's lower-case name.
	Toolchains map[string]Toolchain
	Steps      []Step
	// Env is set for a dev container. A workflow's variables are its steps'.
	Env map[string]string
}

// Toolchain is a version that a set-up action is given.
type Toolchain struct {
	Version string
	// OneOfSeveral is set when the version comes from the matrix, so that the project takes others too.
	OneOfSeveral bool
}

// Service is a container beside a job.
type Service struct {
	Name, Image string
	Env         map[string]string
	// Port is where the job finds it, or 0 for the image's own.
	Port int
}

// Step is a script or an action.
type Step struct {
	// Run is the script, and Uses the action without its version. One is empty.
	Run, Uses string
	// Dir is from the repository's root.
	Dir string
	// Env has the workflow's, the job's and its own variables, less those whose values are not known.
	Env map[string]string
	// Unknown is set when its script or its own variables need a secret or a live run.
	Unknown bool
}

// Read returns the jobs that run for a pull request on Linux, in the order of their files and lines, and then the dev container.
func Read(files map[string][]byte) (jobs []Job) {
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if !Files.Has(file) || len(files[file]) > maxWorkflow {
			continue
		}
		workflow, _ := actionlint.Parse(files[file]) // what it could read is used, and the forge reports the rest
		if workflow == nil {
			continue
		}
		declared := slices.DeleteFunc(slices.Collect(maps.Values(workflow.Jobs)), func(job *actionlint.Job) bool { return job == nil || job.ID == nil })
		slices.SortFunc(declared, func(a, b *actionlint.Job) int { return cmp.Or(a.ID.Pos.Line-b.ID.Pos.Line, a.ID.Pos.Col-b.ID.Pos.Col) })
		for _, job := range declared {
			if read, runs := readJob(workflow, job); runs {
				read.File = file
				jobs = append(jobs, read)
			}
		}
	}
	return append(jobs, readDevContainer(files)...)
}

// forPullRequests counts a workflow that others call, and a push to any branch.
func forPullRequests(workflow *actionlint.Workflow) bool {
	return slices.ContainsFunc(workflow.On, func(event actionlint.Event) bool {
		if hook, is := event.(*actionlint.WebhookEvent); is && hook.Hook.Value == "push" {
			return hook.Tags == nil && hook.Branches == nil || hook.Branches != nil && slices.ContainsFunc(hook.Branches.Values, isPattern)
		}
		return slices.Contains([]string{"pull_request", "merge_group", "workflow_call"}, event.EventName())
	})
}

func isPattern(branch *actionlint.String) bool { return strings.HasPrefix(branch.Value, "*") }

func readJob(workflow *actionlint.Workflow, declared *actionlint.Job) (job Job, runs bool) {
	job = Job{ID: declared.ID.Value, SetsUpAgent: declared.ID.Value == agentSetup, Toolchains: map[string]Toolchain{}}
	in := pullRequest.with("matrix.", entryOf(declared.Strategy)).with("inputs.", defaultInputs(workflow))
	// A job with an environment deploys.
	if !forPullRequests(workflow) && !job.SetsUpAgent || declared.Environment != nil || !in.holds(declared.If) || !onLinux(in, declared.RunsOn) {
		return job, false
	}
	env, _ := in.variables(nil, workflow.Env)
	in = in.with("env.", env)
	job.Services, in = readServices(in, declared.Services)
	env, _ = in.variables(env, declared.Env)
	if declared.Container != nil {
		job.Image, _ = in.expand(declared.Container.Image)
		env, _ = in.variables(env, declared.Container.Env)
	}
	in = in.with("env.", env)
	dir := cmp.Or(defaultDir(declared.Defaults), defaultDir(workflow.Defaults))
	for _, step := range declared.Steps {
		if in.holds(step.If) {
			job.addStep(in, step, dir, env)
		}
	}
	return job, true
}

func defaultInputs(workflow *actionlint.Workflow) map[string]string {
	inputs := map[string]string{}
	if call, isCalled := workflow.FindWorkflowCallEvent(); isCalled {
		for _, input := range call.Inputs {
			inputs[input.ID], _ = pullRequest.expand(input.Default)
		}
	}
	return inputs
}

func defaultDir(defaults *actionlint.Defaults) *actionlint.String {
	if defaults == nil || defaults.Run == nil {
		return nil
	}
	return defaults.Run.WorkingDirectory
}

func onLinux(in scope, runner *actionlint.Runner) bool {
	return runner != nil && !slices.ContainsFunc(append(slices.Clone(runner.Labels), runner.LabelsExpr), func(label *actionlint.String) bool {
		name, _ := in.expand(label)
		return otherSystem.MatchString(name)
	})
}

// variables adds a block's variables to others. It reports false if it had to leave one out.
func (s scope) variables(outer map[string]string, block *actionlint.Env) (env map[string]string, known bool) {
	env, known = map[string]string{}, true
	maps.Copy(env, outer)
	if block == nil {
		return env, true
	}
	for _, variable := range block.Vars {
		value, ok := s.expand(variable.Value)
		if env[variable.Name.Value] = value; !ok {
			delete(env, variable.Name.Value)
			known = false
		}
	}
	return env, known
}

// readServices also returns the scope with each service's ports.
func readServices(in scope, declared *actionlint.Services) (services []Service, _ scope) {
	if declared == nil {
		return nil, in
	}
	for _, name := range slices.Sorted(maps.Keys(declared.Value)) {
		container := declared.Value[name].Container
		if container == nil {
			continue
		}
		service := Service{Name: name}
		service.Image, _ = in.expand(container.Image)
		service.Env, _ = in.variables(nil, container.Env)
		if len(container.Ports) > 0 {
			mapping, _ := in.expand(container.Ports[0])
			ports := strings.Split(strings.TrimSuffix(mapping, "/tcp"), ":")
			outer := ports[max(0, len(ports)-2)]
			service.Port, _ = strconv.Atoi(outer)
			in = in.with("job.services."+name+".ports.", map[string]string{ports[len(ports)-1]: outer})
		}
		if service.Image != "" {
			services = append(services, service)
		}
	}
	return services, in
}

func (j *Job) addStep(in scope, declared *actionlint.Step, dir *actionlint.String, outer map[string]string) {
	env, known := in.variables(outer, declared.Env)
	step, in := Step{Dir: ".", Env: env, Unknown: !known}, in.with("env.", env)
	switch exec := declared.Exec.(type) {
	case *actionlint.ExecRun:
		script, scriptKnown := in.expand(exec.Run)
		folder, folderKnown := in.with("github.", map[string]string{"workspace": "."}).expand(cmp.Or(exec.WorkingDirectory, dir))
		shell, _ := in.expand(exec.Shell)
		step.Run, step.Dir = strings.ReplaceAll(script, "\r\n", "\n"), path.Clean(folder)
		isShell := shell == "" || strings.HasPrefix(shell, "bash") || strings.HasPrefix(shell, "sh")
		step.Unknown = step.Unknown || !scriptKnown || !folderKnown || !isShell || !filepath.IsLocal(step.Dir)
	case *actionlint.ExecAction:
		action, _ := in.expand(exec.Uses)
		name, ref, _ := strings.Cut(action, "@")
		step.Uses = strings.ToLower(name)
		j.noteToolchain(in, step.Uses, ref, exec.Inputs)
	default:
		return
	}
	j.Steps = append(j.Steps, step)
}

// setupActions maps each action to the inputs in which it takes the versions of toolchains.
var setupActions = map[string]map[string]string{
	"actions/setup-node": {"node-version": "node"}, "actions/setup-python": {"python-version": "python"},
	"actions/setup-go": {"go-version": "go"}, "actions/setup-java": {"java-version": "java"},
	"astral-sh/setup-uv": {"python-version": "python"}, "pnpm/action-setup": {"version": "pnpm"}, "oven-sh/setup-bun": {"bun-version": "bun"},
	"dtolnay/rust-toolchain": {"toolchain": "rust"}, "actions-rs/toolchain": {"toolchain": "rust"}, "actions-rust-lang/setup-rust-toolchain": {"toolchain": "rust"},
}

func (j *Job) noteToolchain(in scope, action, ref string, inputs map[string]*actionlint.Input) {
	for input, tool := range setupActions[action] {
		given := &actionlint.String{}
		if inputs[input] != nil && inputs[input].Value != nil {
			given = inputs[input].Value
		} else if action == "dtolnay/rust-toolchain" && strings.Contains(ref, ".") {
			given.Value = ref
		}
		if text, _ := in.expand(given); Version(text) != "" {
			j.Toolchains[tool] = Toolchain{Version: Version(text), OneOfSeveral: strings.Contains(given.Value, "matrix.")}
		}
	}
}
