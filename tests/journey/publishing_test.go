package journey_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"proofmill/forge"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

func (w *world) uploads() int {
	return strings.Count(strings.Join(w.sim.Calls().Writes, "\n"), "/git/blobs")
}

var publishing = []scenario{
	{name: "a base that never stops moving is tested three times, and the last tip is named", play: func(w *world) {
		w.planned()
		// The base's own test notes each tip that the suite meets.
		met := filepath.Join(w.TempDir(), "met")
		var tips sync.Map
		var pushes atomic.Int32
		w.meanwhile("reviewer", func() {
			w.sim.Intercept(func(call githubsim.Call) githubsim.Fault {
				if strings.HasSuffix(call.Route, "/access_tokens") { // each fetch begins so
					number := fmt.Sprint(pushes.Add(1))
					tips.Store(number, w.push("main", standin.Files{"tests/tip.sh": "echo " + number + " >>" + met + "\n"}))
				}
				return githubsim.Fault{}
			})
		})
		pull := w.opened()
		w.sim.Intercept(nil)
		noted, err := os.ReadFile(met)
		harness.Must(w.T, err)
		tested := slices.Compact(strings.Fields(string(noted)))
		if len(tested) < 3 {
			w.Fatalf("want three tips tested, got %q", tested)
		}
		tip, _ := tips.Load(tested[2])
		third, _ := tip.(string)
		// A retest may have rewritten the pull request's body already.
		w.until("a check names the third tip", func() bool {
			return slices.ContainsFunc(w.repo.Checks(pull.Head), func(c forge.CheckRun) bool { return strings.Contains(c.Title, "Merged with main at "+third[:12]) })
		})
	}},
	{name: "a push that times out in GitHub's own checks is made again", play: func(w *world) {
		w.github.RefusePushes("Unable to determine if workflow can be created or updated due to timeout; `workflows` scope may be required.")
		w.planned()
		w.approve()
		w.hears(w.issue, "**Paused**")
		w.github.RefusePushes("")
		w.passes(w.opened())
		w.calls("reviewer", 1)
	}},
	{name: "a signed merge uploads none of the files that come in with the base", play: func(w *world) {
		w.github.RequireSigning()
		pull := w.published()
		w.equal("uploads for the change", w.uploads(), 2)
		w.push("main", standin.Files{"src/greeting": "hello there\n", "docs/a": "a\n", "docs/b": "b\n", "docs/c": "c\n"})
		w.agent.Play("builder", "echo 'hello there world' >src/greeting", harness.Built)
		w.repo.Comment(writer, pull.Number, "/proofmill resolve")
		w.equal("an incoming file", w.file(w.followedUp(pull).Branch, "docs/c"), "c\n")
		w.equal("uploads with the merge", w.uploads(), 3)
	}},
	{name: "a signed branch is made anew when its base was purged", play: func(w *world) {
		w.github.RequireSigning()
		w.leak()
		pull := w.published()
		tip := w.purge()
		w.repo.Comment(writer, pull.Number, "/proofmill resolve")
		after := w.followedUp(pull)
		w.addsOnlyItsOwn(after.Branch, tip)
		w.equal("the head is verified", w.github.Verified(after.Head), true)
	}},
}
