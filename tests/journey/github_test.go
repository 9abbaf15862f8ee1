package journey_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"proofmill/forge"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

const workflowFile = ".github/workflows/ci.yml"

// onlyOnGitHub needs what Gitea lacks, or faults that only a simulator can have.
var onlyOnGitHub = []scenario{
	{name: "a run makes at most eight writes, and one for each check", play: func(w *world) {
		before := len(w.sim.Calls().Writes)
		pull := w.published()
		w.settled(w.issue)
		writes, checks := w.sim.Calls().Writes[before:], w.repo.Checks(pull.Head)
		if len(writes)-1 > 8+len(checks) {
			w.Errorf("%d writes besides the status reply, for %d checks:\n%s", len(writes)-1, len(checks), strings.Join(writes, "\n"))
		}
	}},
	{name: "a label from a triager or a form spends nothing, and bots and ghosts command nothing", play: func(w *world) {
		w.repo.Grant("tess", "triage")
		triaged := w.repo.OpenIssue(reader, "Triaged", "Please.")
		w.repo.Label("tess", triaged, forge.Label)
		w.issue = w.repo.OpenIssue(reader, "From a form", "Please.", forge.Label)
		w.hears(triaged, "nothing has been spent")
		w.hears(w.issue, "nothing has been spent")
		w.calls("planner", 0)
		w.repo.Comment(writer, w.issue, "/proofmill retry")
		w.plan(w.issue, 1)
		for _, login := range []string{"helper[bot]", "ghost", ""} {
			w.repo.Grant(login, "write")
			w.repo.Comment(login, w.issue, "/approve")
		}
		w.holds(w.settled(w.issue), "Waiting for approval")
	}},
	{name: "a base whose workflows are behind the default branch's is named in the plan", files: standin.Files{workflowFile: "on: push\n"}, play: func(w *world) {
		w.push("older", standin.Files{"README": "On the side.\n"})
		w.push("main", standin.Files{workflowFile: "on: pull_request\n"})
		w.ask("---\nbase_branch: older\n---\nIt should greet the world.")
		w.holds(w.plan(w.issue, 1).Body, "`.github/workflows` on `older` is not as on the default branch")
	}},
	{name: "a release that waited while the workflows changed says how to go on", files: standin.Files{workflowFile: "on: push\n"}, play: func(w *world) {
		w.agent.Play("planner", "", `{"summary": "Release v1.1.0", "steps": [], "writes": ["VERSION"], "criteria": [], "version": "v1.1.0"}`)
		w.agent.Play("builder", "echo v1.1.0 >VERSION", harness.Built)
		w.ask("---\npipeline: release\n---\nRelease it.")
		w.plan(w.issue, 1)
		w.approve()
		pull := w.opened().Number
		harness.Must(w.T, w.repo.Merge(writer, pull))
		w.plan(pull, 2)
		w.push("main", standin.Files{workflowFile: "on: pull_request\n"})
		w.repo.Comment(writer, pull, "/approve")
		w.hears(pull, "Push the tag `v1.1.0` yourself")
		clone := w.cloneAsOwner()
		w.git(clone, "push", "origin", "HEAD:refs/tags/v1.1.0")
		w.repo.Comment(writer, pull, "/proofmill retry")
		w.hears(w.issue, "**Released")
	}},
	{name: "transferring an issue stops its run", play: func(w *world) {
		elsewhere, err := w.sim.CreateRepo(owner+"/elsewhere", "main", nil)
		harness.Must(w.T, err)
		w.agent.Hold("planner")
		w.stops(func() { w.github.TransferIssue(writer, w.issue, elsewhere) })
		w.equal("comments on the moved issue", len(elsewhere.Comments(1)), 0)
	}},
	{name: "Re-run judges the head again", play: func(w *world) {
		pull := w.published()
		first := len(w.repo.Checks(pull.Head))
		w.github.Press(writer, forge.CheckPrefix, "")
		w.until("the gates report again", func() bool { return len(w.repo.Checks(pull.Head)) > first })
		w.calls("builder", 1)
	}},
	{name: "a head that the forge shows before it has the commit still gets its check", play: func(w *world) {
		w.sim.Intercept(once(func(call githubsim.Call) githubsim.Fault {
			if call.Applied || !strings.HasSuffix(call.Route, "/check-runs") {
				return githubsim.Fault{}
			}
			return githubsim.Fault{Status: http.StatusNotFound, Message: "Not Found"}
		}))
		_, head := w.contribute("mine", provedFix)
		w.passesThrough(head)
	}},
	{name: "where commits must be signed, GitHub makes them", play: func(w *world) {
		w.github.RequireSigning()
		w.agent.Play("builder", harness.Build+"; chmod +x src/greeting", harness.Built)
		pull := w.published()
		w.equal("the head is verified", w.github.Verified(pull.Head), true)
		clone := w.clone(pull.Branch)
		w.holds(w.git(clone, "ls-tree", "HEAD", "src/greeting"), "100755")
		w.holds(w.evidence(clone, pull.Head), w.git(clone, "rev-parse", "HEAD^{tree}"))
	}},
	{name: "expired tokens, a suspension, rate limits and a failed reaction fail no run", play: func(w *world) {
		w.planned()
		w.sim.ExpireTokens()
		w.sim.Intercept(once(func(call githubsim.Call) githubsim.Fault {
			return map[string]githubsim.Fault{
				"POST reactions":  {Status: http.StatusForbidden, Message: "Resource not accessible by integration"},
				"POST pulls":      githubsim.SecondaryLimit(time.Second),
				"POST check-runs": githubsim.PrimaryLimit(time.Now().Add(time.Second)),
			}[call.Method+" "+call.Route[strings.LastIndex(call.Route, "/")+1:]]
		}))
		release := w.agent.Hold("reviewer")
		w.approve()
		w.called("reviewer", 1)
		w.sim.Suspend(true)
		minted := w.sim.Calls().AsApp
		release()
		w.until("the service meets the suspension", func() bool { return w.sim.Calls().AsApp > minted })
		w.sim.Suspend(false)
		w.passes(w.opened())
	}},
	{name: "lost answers and repeated deliveries repeat nothing", play: func(w *world) {
		w.sim.Disturb(func(githubsim.Delivery) githubsim.Fate { return githubsim.Fate{Duplicates: 1} })
		w.sim.Intercept(once(func(call githubsim.Call) githubsim.Fault {
			return githubsim.Fault{HangUp: call.Applied && call.Method == http.MethodPost}
		}))
		w.passes(w.published())
		w.equal("pull requests", len(w.repo.Pulls()), 1)
		w.equal("comments", len(w.said(w.issue, "")), 2)
		w.calls("builder", 1)
	}},
	{name: "when publishing is refused the patch is kept, and a retry publishes it", play: func(w *world) {
		w.github.RefusePushes("the repository is frozen")
		w.planned()
		w.approve()
		stopped := w.hears(w.issue, "the repository is frozen").Body
		show := regexp.MustCompile("`proofmill (show \\S+ --patch)`").FindStringSubmatch(stopped)
		if show == nil {
			w.Fatal("the comment does not say how to get the patch")
		}
		patch, err := w.service.Command(strings.Fields(show[1])...).Output()
		harness.Must(w.T, err)
		w.holds(string(patch), "+hello world")
		w.github.RefusePushes("")
		w.repo.Comment(writer, w.issue, "/proofmill retry")
		w.opened()
		w.calls("builder", 1)
	}},
}

// once lets each kind of call meet its fault only the first time.
func once(fault func(githubsim.Call) githubsim.Fault) func(githubsim.Call) githubsim.Fault {
	var mu sync.Mutex
	var seen []githubsim.Call
	return func(call githubsim.Call) githubsim.Fault {
		mu.Lock()
		defer mu.Unlock()
		if slices.Contains(seen, call) {
			return githubsim.Fault{}
		}
		seen = append(seen, call)
		return fault(call)
	}
}
