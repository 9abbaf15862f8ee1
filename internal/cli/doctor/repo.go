package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/forge/local"
	"proofmill/internal/config/yamlfile"
	"proofmill/internal/environment/image"
	"proofmill/internal/git"
	"proofmill/internal/judge/lintrun"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/ruleset"
	"proofmill/internal/workspace"
)

// Repository checks a work tree as it stands, uncommitted changes included, by running its set-up and tests. It writes nothing there.
func (in Installation) Repository(ctx context.Context, dir string) (diagnoses []Diagnosis) {
	repo, err := local.Open(ctx, dir)
	if err != nil {
		return []Diagnosis{failed("repository", err, "name a git repository with --repo")}
	}
	files, err := ruleset.FromFolder(repo.Name)
	if err != nil {
		return []Diagnosis{failed("config", err, "make .proofmill readable")}
	}
	rules, err := files.Read(in.Config.AgentNames())
	for _, problem := range append(yamlfile.Problems(err), rules.Check()...) {
		diagnoses = append(diagnoses, failed("config", errors.New(fmt.Sprint(problem)), "correct it"))
	}
	if len(diagnoses) > 0 {
		return diagnoses
	}
	diagnoses = []Diagnosis{passed("config", "valid, with the pipelines %s", strings.Join(rules.Names(), ", "))}
	err = in.inSandbox(ctx, func(box *sandbox.Sandbox, scratch string) error {
		box = box.WithRegistries(in.Config.RegistriesFor(run.LocalForge, repo.Name))
		found, err := runTests(ctx, workspace.Options{Sandbox: box, Config: rules.Config, Store: workspace.Forgetful{}, Trace: in.Trace}, repo, scratch)
		diagnoses = append(diagnoses, found...)
		return err
	})
	if refusal, ok := errors.AsType[*image.Error](err); ok {
		return append(diagnoses, Diagnosis{Name: "image", Status: Failed, Detail: refusal.Error(), Remedy: refusal.Remedy})
	}
	if err != nil {
		return append(diagnoses, failed("tests", err, "mend what failed above"))
	}
	return diagnoses
}

func runTests(ctx context.Context, bench workspace.Options, repo forge.Repo, scratch string) ([]Diagnosis, error) {
	objects, err := local.Objects(ctx, repo)
	if err != nil {
		return nil, err
	}
	if bench.Repo, err = git.NewRepo(filepath.Join(scratch, "git"), objects); err != nil {
		return nil, err
	}
	tree, err := snapshot(ctx, repo.Name, scratch)
	if err != nil {
		return nil, err
	}
	if bench.Base, err = bench.Repo.Commit(ctx, git.Commit{Tree: tree, Message: "The work tree"}); err != nil {
		return nil, err
	}
	bench.Cache = filepath.Join(scratch, "cache")
	opened, err := testrun.WithBestRecipe(ctx, bench)
	if err != nil {
		return nil, err
	}
	base, linted, err := opened.Survey(ctx)
	if err != nil {
		return nil, err
	}
	var diagnoses []Diagnosis
	for _, lacking := range opened.MissingToolchains(ctx) {
		diagnoses = append(diagnoses, warning("toolchain", strings.TrimSuffix(lacking, "."), "install that version on this host; until then, tests run with the one that is there"))
	}
	for _, step := range opened.BaseTree().Uncovered() {
		diagnoses = append(diagnoses, warning("ci", "no gate covers "+step, "add it under gates, if it should judge changes"))
	}
	if unread := opened.BaseTree().UnreadWorkflow(); unread != "" {
		diagnoses = append(diagnoses, warning("ci", unread, "if they need a server or variables, set services and env in .proofmill/config.yml"))
	}
	for _, kind := range slices.Sorted(maps.Keys(opened.Servers)) {
		diagnoses = append(diagnoses, passed("service", "nothing declares %s, but the tests ask for it, so it is started for them", kind))
	}
	for _, caveat := range opened.BaseTree().UnusedLockfiles() {
		diagnoses = append(diagnoses, warning("lockfile", strings.TrimSuffix(caveat, "."), "put its package manager on proofmill's PATH, or say under setup in .proofmill/config.yml how to install"))
	}
	return slices.Concat(diagnoses, []Diagnosis{judge(base, opened.TestCommand())}, outlook(base, opened.Linters(), linted)), nil
}

// outlook says what runs will prove, going by what was seen of the suite and of each linter.
func outlook(base testrun.Baseline, declared []lint.Linter, linted []lintrun.Result) (diagnoses []Diagnosis) {
	if count := base.Count(testresult.Passed); base.Problem == nil && count > 0 {
		diagnoses = append(diagnoses, passed("proof", "test by test: new tests must fail before a change and pass after it, and the %d that pass now are guarded", count))
	}
	for i, result := range linted {
		name, typed := "check "+declared[i].Name, declared[i].Typed()
		if result.Trouble == "" {
			diagnoses = append(diagnoses, passed(name, "`%s` is a gate; its findings so far (%d) will not count", typed, len(result.Findings)))
			continue
		}
		diagnosis := warning(name, "`"+typed+"` is left out: "+result.Trouble, "make it run, or switch it off with checks: {"+declared[i].Name+": false}")
		diagnosis.Output = usertext.Tail(result.Output, 1000)
		diagnoses = append(diagnoses, diagnosis)
	}
	return diagnoses
}

// snapshot gives git an index and an objects folder of our own, so the repository gains nothing.
func snapshot(ctx context.Context, dir, scratch string) (string, error) {
	git := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.splitIndex=false"}, args...)...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(scratch, "index"), "GIT_OBJECT_DIRECTORY="+filepath.Join(scratch, "git", "objects"))
		out, err := cmd.Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			err = fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(exit.Stderr)))
		}
		return strings.TrimSpace(string(out)), err
	}
	_, _ = git("read-tree", "HEAD") // keeps files that are tracked though ignored; a new repository has no HEAD
	if _, err := git("add", "--all"); err != nil {
		return "", err
	}
	return git("write-tree")
}

func judge(base testrun.Baseline, command string) Diagnosis {
	const file = ".proofmill/config.yml"
	counts := fmt.Sprintf("in the sandbox, %d passed, %d failed and %d were skipped", base.Count(testresult.Passed), base.Count(testresult.Failed), base.Count(testresult.Skipped))
	switch problem := base.Problem; {
	case problem != nil:
		diagnosis := Diagnosis{"tests", Failed, problem.Cause, "fix the project, or say under setup and test in " + file + " how it is run", usertext.Tail(problem.Output, 2000)}
		if problem.Stopped != "" {
			diagnosis.Remedy = "raise that limit, unless the project has a bug that runs into it"
		}
		if problem.Refusal != "" {
			diagnosis.Remedy += ". " + strings.TrimSuffix(problem.Refusal, ".")
		}
		return diagnosis
	case command == "":
		return warning("tests", "no test suite was found", "name one under test.run in "+file)
	case len(base.Failures()) > 0:
		return warning("tests", counts, "tests that already fail are excused, and prove nothing; fix them, or give them their env and services in "+file)
	case base.Opaque():
		return warning("tests", "the suite gives only an exit status, so no criterion can be proved", "have it write JUnit XML, and name that under test.junit in "+file)
	case len(base.NotRun) > 0:
		return warning("tests", counts+"; not run: "+strings.Join(base.NotRun, ", "), "if those tests matter, run them too under test.run in "+file)
	}
	return passed("tests", "%s", counts)
}
