//go:build integration && linux

package deploy_test

import (
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"proofmill/internal/testkit/actionjob"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
	"proofmill/internal/testkit/testenv"
)

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	harness.Must(t, err)
	return string(content)
}

func TestTheManualsWorkflowPassesActionlint(t *testing.T) {
	testenv.Need(t, "actionlint")
	root, dir := testenv.Root(t), t.TempDir()
	workflow := regexp.MustCompile("(?s)```yaml\n# .github/workflows/\\S+\n(.*?)```").FindStringSubmatch(read(t, root, "docs/check.md"))[1]
	// Only a local action's own file is linted, and held against the inputs that are given to it.
	workflow = regexp.MustCompile(`uses: \S*proofmill@\S+`).ReplaceAllString(workflow, "uses: ./")
	harness.Must(t, standin.Files{
		"action.yml": read(t, root, "action.yml"), ".github/workflows/check.yml": workflow,
		".github/workflows/release.yml": read(t, root, ".github/workflows/release.yml"),
	}.Write(dir))
	lint := exec.Command("sh", "-c", "git init -q && actionlint")
	lint.Dir = dir
	if out, err := lint.CombinedOutput(); err != nil || !strings.Contains(workflow, "uses: ./") || !strings.Contains(workflow, "merge_group") {
		t.Errorf("%v\n%s\n%s", err, out, workflow)
	}
}

// job is a workflow's run for a pull request, on a server that wants a token.
type job struct {
	*testing.T
	dir     string
	context map[string]string
	cache   *actionjob.Cache
}

const jobToken = "a-read-only-token"

func serveGit(t *testing.T, root string) string {
	program, err := exec.LookPath("git")
	harness.Must(t, err)
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != jobToken {
			http.Error(w, "no access", http.StatusForbidden)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// newJob checks out the trial merge alone, and keeps no credentials. The base has moved since the branch left it.
func newJob(t *testing.T, change standin.Files) *job {
	j := &job{T: t, dir: harness.Dir(t), cache: &actionjob.Cache{}}
	origin := filepath.Join(j.dir, "origin")
	git := func(dir string, args ...string) string {
		out, err := standin.Git{Dir: dir, As: "someone"}.Run(args...)
		harness.Must(t, err)
		return out
	}
	commit := func(files standin.Files) string {
		harness.Must(t, files.Write(origin))
		git(origin, "add", "-A")
		git(origin, "commit", "-qm", "Work")
		return git(origin, "rev-parse", "HEAD")
	}
	git(j.dir, "init", "-qb", "main", origin)
	start := commit(harness.Project())
	tip := commit(standin.Files{"tests/one-line.sh": `test "$(wc -l <src/greeting)" = 1` + "\n"})
	git(origin, "checkout", "-q", "--detach", start)
	head := commit(change)
	git(origin, "checkout", "-q", "--detach", tip)
	git(origin, "merge", "-q", "--no-ff", "-m", "Trial merge", head)
	git(origin, "update-ref", "refs/pull/1/merge", "HEAD")

	workspace, server := filepath.Join(j.dir, "workspace"), serveGit(t, j.dir)
	git(j.dir, "init", "-q", workspace)
	git(workspace, "fetch", "-q", "--depth=1", "--no-tags", "file://"+origin, "refs/pull/1/merge")
	git(workspace, "checkout", "-q", "--detach", "FETCH_HEAD")
	git(workspace, "remote", "add", "origin", server+"/origin/.git")
	j.context = map[string]string{
		"github.event_name": "pull_request", "github.token": jobToken, "github.server_url": server,
		"github.event.pull_request.base.sha": start, "github.event.pull_request.head.sha": head, "github.event.repository.default_branch": "main",
	}
	return j
}

// run does the action as a runner would, and returns all that a reader of the job then sees.
func (j *job) run(inputs map[string]string) (seen string, status int) {
	maps.Copy(j.context, inputs)
	return actionjob.Job{Workspace: filepath.Join(j.dir, "workspace"), Temp: filepath.Join(j.dir, "temp"), Context: j.context, Cache: j.cache}.Run(j.T)
}

func TestTheActionJudgesAPullRequest(t *testing.T) {
	testenv.Need(t, "bwrap")
	fix := standin.Files{"src/greeting": "hello world\n"}
	for _, c := range []struct {
		name   string
		change standin.Files
		strict string
		status int
		shows  []string
	}{
		{"a fix with its test", standin.Files{"src/greeting": "hello world\n", "tests/world.sh": "grep -q world src/greeting\n"}, "True", 0,
			[]string{"verdict=clean", "### ✅ Clean", "touches 2 paths"}},
		{"a fix with none", fix, "false", 0, []string{"verdict=review", "::warning file=src/greeting,line=1,title=proofmill red-green::"}},
		{"the same when strict", fix, "true", 1, []string{"verdict=review"}},
		{"a fix that breaks what the base has gained", standin.Files{"src/greeting": "hello\nworld\n", "tests/world.sh": "grep -q world src/greeting\n"}, "false", 1,
			[]string{"verdict=refused", "one-line"}},
		{"a break", standin.Files{"src/greeting": "bye\n"}, "false", 1, []string{"verdict=refused", "::error file=tests/greets.sh,line=1,", "::stop-commands::"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			inputs := map[string]string{"inputs.strict": c.strict}
			if c.status != 0 || c.strict == "false" { // one case builds it from source
				inputs["inputs.binary"] = harness.Binary(t)
			}
			seen, status := newJob(t, c.change).run(inputs)
			for _, text := range c.shows {
				if status != c.status || !strings.Contains(seen, text) || strings.Contains(seen, jobToken) {
					t.Fatalf("want status %d and %q, got %d:\n%s", c.status, text, status, seen)
				}
			}
		})
	}
}

func TestOnlyAPullRequestsOwnJobOrAPushWritesTheCache(t *testing.T) {
	testenv.Need(t, "bwrap")
	j := newJob(t, standin.Files{"src/greeting": "hello world\n"})
	inputs := map[string]string{"inputs.binary": harness.Binary(t), "inputs.quick": "true", "github.event_name": "pull_request_target"}
	if seen, _ := j.run(inputs); len(j.cache.Entries) > 0 || !strings.Contains(seen, "verdict=review") {
		t.Fatalf("%d entries were written:\n%s", len(j.cache.Entries), seen)
	}
	inputs["github.event_name"] = "pull_request"
	j.run(inputs)
	inputs["github.run_id"] = "2"
	seen, _ := j.run(inputs)
	checks := output(t, exec.Command(harness.Binary(t), "runs", "--json", "--data", filepath.Join(j.dir, "temp/proofmill/data")))
	if len(j.cache.Entries) != 2 || !strings.Contains(seen, "verdict=review") || strings.Count(checks, `"state"`) != 2 {
		t.Errorf("%d entries, with the checks %s:\n%s", len(j.cache.Entries), checks, seen)
	}
}

func TestTheActionTakesAReleaseOnlyWithItsChecksum(t *testing.T) {
	j := newJob(t, standin.Files{"src/greeting": "hello world\n"})
	name, releases := "proofmill_v1.2.3_linux_"+runtime.GOARCH, filepath.Join(j.dir, "releases")
	files := filepath.Join(releases, "someone/proofmill/releases/download/v1.2.3")
	harness.Must(t, standin.Files{name + "/proofmill": "#!/bin/sh\necho the release ran\n"}.Write(files))
	pack := exec.Command("sh", "-c", "tar -czf $0.tar.gz $0 && sha256sum $0.tar.gz >SHA256SUMS", name)
	pack.Dir = files
	output(t, pack)
	server := httptest.NewServer(http.FileServer(http.Dir(releases)))
	defer server.Close()
	output(t, exec.Command("git", "-C", filepath.Join(j.dir, "workspace"), "fetch", "-q", "--unshallow", "file://"+j.dir+"/origin", "refs/pull/1/merge"))
	release := map[string]string{"github.server_url": server.URL, "github.action_repository": "someone/proofmill", "github.action_ref": "v1.2.3"}
	j.run(release)
	if len(j.cache.Entries) != 1 || !strings.Contains(string(j.cache.Entries[0].Content), "the release ran") {
		t.Errorf("the cache has %d entries", len(j.cache.Entries))
	}
	harness.Must(t, standin.Files{name + ".tar.gz": "something else"}.Write(files))
	if seen, status := j.run(release); status != 0 {
		t.Errorf("the cached program was not used:\n%s", seen)
	}
	j.cache.Entries = nil
	if seen, status := j.run(release); status != 2 || !strings.Contains(seen, "does not match the release's checksum") {
		t.Errorf("status %d:\n%s", status, seen)
	}
}

func TestTheActionCopesWithWhatARunnerLeaves(t *testing.T) {
	j := newJob(t, standin.Files{"src/greeting": "hello world\n"})
	origin, workspace, programs := filepath.Join(j.dir, "origin"), filepath.Join(j.dir, "workspace"), filepath.Join(j.dir, "programs")
	_, err := standin.Git{Dir: origin, As: "someone"}.Run("tag", "-am", "Release", "v1")
	harness.Must(t, err)
	_, err = standin.Git{Dir: workspace, As: "someone"}.Run("tag", "v1")
	harness.Must(t, err)
	if os.Geteuid() == 0 { // as in a container job
		output(t, exec.Command("chown", "-R", "10001", workspace))
	}
	testenv.Need(t, "bwrap")
	harness.Must(t, standin.Files{
		"sysctl": "#!/bin/sh\nif [ $1 = -n ]; then echo 1; else echo \"sysctl $2\"; fi\n", "sudo": "#!/bin/sh\nshift; exec \"$@\"\n",
	}.Write(programs))
	t.Setenv("PATH", programs+":"+os.Getenv("PATH"))
	t.Setenv("RUNNER_ENVIRONMENT", "github-hosted")
	seen, status := j.run(map[string]string{"inputs.binary": harness.Binary(t), "inputs.quick": "true"})
	if status != 0 || !strings.Contains(seen, "verdict=review") || !strings.Contains(seen, "sysctl kernel.apparmor_restrict_unprivileged_userns=0") {
		t.Errorf("status %d:\n%s", status, seen)
	}
}

// As under act, whose made-up event names no base, and "master" as the default branch.
func TestTheActionFindsABaseThatTheEventDoesNotName(t *testing.T) {
	testenv.Need(t, "bwrap")
	for _, hasServer := range []bool{true, false} {
		j := newJob(t, standin.Files{"src/greeting": "bye\n"})
		origin, workspace := standin.Git{Dir: filepath.Join(j.dir, "origin"), As: "someone"}, standin.Git{Dir: filepath.Join(j.dir, "workspace"), As: "someone"}
		git := func(in standin.Git, args ...string) {
			_, err := in.Run(args...)
			harness.Must(t, err)
		}
		git(origin, "checkout", "-q", "main")
		git(workspace, "fetch", "-q", "--unshallow", "file://"+origin.Dir, "refs/pull/1/merge")
		git(workspace, "checkout", "-q", "HEAD^2")
		if !hasServer {
			git(workspace, "branch", "main", "FETCH_HEAD^1")
			git(workspace, "remote", "remove", "origin")
		}
		j.context["github.event.pull_request.base.sha"], j.context["github.event.repository.default_branch"] = "", "master"
		if seen, status := j.run(map[string]string{"inputs.binary": harness.Binary(t)}); status != 1 || !strings.Contains(seen, "verdict=refused") {
			t.Errorf("with a server: %v; status %d:\n%s", hasServer, status, seen)
		}
	}
}
