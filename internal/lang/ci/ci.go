// Package ci reads what a repository's workflows do for a pull request on Linux.
//
// It fills in the expressions that the files alone decide, for one entry of each matrix.
// What needs a secret, or a live run, is marked or left out, and is never guessed.
package ci

import (
	"cmp"
	"maps"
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

// Job is one job, for one entry of its matrix.
type Job struct {
	File, ID string
	// SetsUpAgent is set on Copilot's set-up steps and on a dev container, which judge nothing.
	SetsUpAgent bool
	// Needs are the IDs of the jobs of its file that run before it.
	Needs []string
	// Elsewhere names the workflow of another repository that it calls. It then has no steps.
	Elsewhere string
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
	// Oldest is set when the project takes several versions, as from a matrix. Version is then the newest.
	Oldest string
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
		if !Files.Has(file) {
			continue
		}
		workflow := parseWorkflow(documentOf(files[file]))
		if workflow == nil {
			continue
		}
		declared := slices.DeleteFunc(slices.Collect(maps.Values(workflow.Jobs)), func(job *actionlint.Job) bool { return job == nil || job.ID == nil })
		slices.SortFunc(declared, func(a, b *actionlint.Job) int { return cmp.Or(a.ID.Pos.Line-b.ID.Pos.Line, a.ID.Pos.Col-b.ID.Pos.Col) })
		for _, job := range declared {
			if read, runs := readJob(workflow, job, files); runs {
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

func readJob(workflow *actionlint.Workflow, declared *actionlint.Job, files map[string][]byte) (job Job, runs bool) {
	job = Job{ID: declared.ID.Value, SetsUpAgent: declared.ID.Value == agentSetup, Toolchains: map[string]Toolchain{}}
	in := pullRequest.with("matrix.", entryOf(declared.Strategy, newest)).with("inputs.", defaultInputs(workflow))
	// A job with an environment deploys.
	if !forPullRequests(workflow) && !job.SetsUpAgent || declared.Environment != nil || !in.holds(declared.If) {
		return job, false
	}
	if call := declared.WorkflowCall; call != nil && call.Uses != nil {
		job.Elsewhere, _, _ = strings.Cut(call.Uses.Value, "@")
		return job, !strings.HasPrefix(job.Elsewhere, "./") && !strings.HasPrefix(job.Elsewhere, "$/") // its own are read as files
	}
	if !onLinux(in, declared.RunsOn) {
		return job, false
	}
	for _, needed := range declared.Needs {
		job.Needs = append(job.Needs, needed.Value)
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
	oldestIn := in.with("matrix.", entryOf(declared.Strategy, oldest))
	stepReader{job: &job, files: files, in: in, oldestIn: oldestIn, dir: dir, env: env}.read(declared.Steps)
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
