package journey_test

import (
	"fmt"
	"strings"
	"testing"

	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// linkedNames are repositories that each hold a file with their own name. Only the first is public.
var linkedNames = []string{"open", "granted", "secret"}

const submoduleGrant = "    submodules: {" + owner + "/greeter: [" + owner + "/Granted]}\n"

// linkSubmodules pushes a commit that has each of them as a submodule, and one that is elsewhere.
func (w *world) linkSubmodules(clone standin.Git, heads map[string]string, host string) {
	addresses := map[string]string{
		"open": "git@" + host + ":" + owner + "/open.git", "granted": "../granted.git", "secret": "../secret", "far": "https://far.example/olive/open",
	}
	heads["far"] = heads["open"]
	for name, address := range addresses {
		w.git(clone, "config", "--file", ".gitmodules", "submodule.libs/"+name+".path", "libs/"+name)
		w.git(clone, "config", "--file", ".gitmodules", "submodule.libs/"+name+".url", address)
		w.git(clone, "update-index", "--add", "--cacheinfo", "160000,"+heads[name]+",libs/"+name)
	}
	w.git(clone, "add", ".gitmodules")
	w.git(clone, "commit", "-qm", "Add submodules")
	w.git(clone, "push", "-q", "origin", "HEAD:main")
}

// buildsWithLinked has the builder copy what it sees into its change.
func (w *world) buildsWithLinked(files string, want ...string) {
	w.agent.Play("builder", harness.Build+"; cat "+files+" >src/seen; echo stray >libs/open/stray", harness.Built)
	w.agent.Play("planner", "", strings.Replace(harness.Plan, "src/greeting", "src/**", 1))
	w.holds(w.planned().Body,
		"`libs/secret` is empty for agents and tests: `olive/secret` is not public, and the operator has not granted it",
		"`libs/far` is empty for agents and tests: it is not on this forge")
	w.approve()
	w.equal("what the builder saw", w.file(w.opened().Branch, "src/seen"), fmt.Sprintln(strings.Join(want, "\n")))
}

func TestSubmodulesThatArePublicOrGrantedAreFetched(t *testing.T) {
	t.Parallel()
	sim, config := simulator(t)
	heads := map[string]string{}
	for _, name := range linkedNames {
		library, err := sim.CreateRepo(owner+"/"+name, "main", standin.Files{"name": name + "\n"})
		harness.Must(t, err)
		library.Public = name == "open"
		heads[name], err = standin.Git{Dir: library.Dir}.Run("rev-parse", "main")
		harness.Must(t, err)
	}
	repo, err := sim.CreateRepo(owner+"/greeter", "main", harness.Project())
	harness.Must(t, err)
	w := &world{T: t, repo: repo, bot: githubsim.Bot, sim: sim, github: repo}
	w.linkSubmodules(w.cloneAsOwner(), heads, "127.0.0.1")
	w.serveScripted(scenario{}, config+submoduleGrant)
	sim.DeliverTo(w.service.URL + "/webhook/github")
	w.buildsWithLinked("libs/*/name", "granted", "open")
}

func (w *world) cloneAsOwner() standin.Git {
	clone := w.clone("main")
	clone.As, clone.Env = owner, []string{"HOME=" + w.TempDir()}
	return clone
}
