package journey_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random history")
	histories = flag.Uint64("histories", 2, "how many random histories to play")
)

func TestRandomHistories(t *testing.T) {
	playOnSimulator(t, randomHistories(*firstSeed, *histories, 3))
}

// randomHistories go on for some bursts of moves. After each burst the required checks must come to what the model says.
func randomHistories(first, count uint64, bursts int) (scenarios []scenario) {
	for seed := first; seed < first+count; seed++ {
		scenarios = append(scenarios, scenario{name: fmt.Sprint("seed ", seed), files: checksAll, reconciles: true, play: func(w *world) {
			h := newHistory(w, seed)
			for range bursts {
				for range 7 {
					h.move()
					time.Sleep(time.Duration(h.random.IntN(4)*h.random.IntN(150)) * time.Millisecond)
				}
				h.settle()
			}
			h.takeEveryWayOn()
		}})
	}
	return scenarios
}

var (
	baseBranches    = []string{"main", "release"}
	featureBranches = []string{"left", "right"}
)

type history struct {
	*world
	repoModel
	random *rand.Rand
	// heads are those of the feature branches, and commits all that those have ever had.
	heads   map[string]string
	commits []string
	edits   int
}

func newHistory(w *world, seed uint64) *history {
	h := &history{world: w, random: rand.New(rand.NewPCG(seed, 0)), heads: map[string]string{}}
	h.repoModel = repoModel{bases: map[string]*modelBase{}, kinds: map[string]changeKind{}, signOffs: map[signOff]bool{}, asked: map[string]bool{}}
	if seed%2 == 0 {
		w.agent.Play("builder", wordyBuild, harness.Built)
		own := w.published()
		h.kinds[own.Head] = wordyChange
		h.pulls = append(h.pulls, &modelPull{number: own.Number, branch: own.Branch, head: own.Head, base: "main", open: true, ofRun: true})
	} else {
		fork := &modelPull{base: "main", open: true}
		fork.number, fork.pushToFork = w.repo.Fork(reader, wordy)
		w.issue = fork.number
		fork.head = w.pull().Head
		h.kinds[fork.head], h.pulls = wordyChange, append(h.pulls, fork)
	}
	root := w.git(w.clone("main"), "rev-parse", "HEAD")
	w.forcePush("release", root)
	for _, branch := range baseBranches {
		h.bases[branch] = &modelBase{tip: root, rules: checksEvery}
	}
	for _, branch := range featureBranches {
		w.forcePush(branch, root)
		h.pushTo(branch)
	}
	h.openPull()
	if w.sim != nil {
		disturb(w.sim, rand.New(rand.NewPCG(seed, 1)))
	}
	return h
}

func disturb(sim *githubsim.Sim, random *rand.Rand) {
	sim.Disturb(func(githubsim.Delivery) githubsim.Fate {
		fates := []githubsim.Fate{{}, {}, {}, {Drop: true}, {Duplicates: 1}, {Delay: time.Duration(random.IntN(2000)) * time.Millisecond}}
		return fates[random.IntN(len(fates))]
	})
}

func pick[T any](h *history, from []T) T { return from[h.random.IntN(len(from))] }

func (h *history) move() {
	pick(h, []func(){
		h.push, h.push, h.forcePush, h.forcePush, h.openPull, h.openPull, h.retarget, h.retarget, h.closeOrReopen, h.closeOrReopen,
		h.signOff, h.signOff, h.askForCheck, h.moveBase, h.moveBase, h.moveBase, h.changeRules, h.changeRules, h.restart,
	})()
}

// edit makes every commit a new one.
func (h *history) edit(note string, files standin.Files) standin.Files {
	h.edits++
	edited := standin.Files{note: fmt.Sprintln("Edit", h.edits)}
	maps.Copy(edited, files)
	return edited
}

func (h *history) push() {
	if fork := h.pulls[0]; fork.pushToFork != nil && fork.open && h.random.IntN(3) == 0 {
		kind := changeKind(h.random.IntN(len(changeFiles)))
		fork.head = fork.pushToFork(h.edit("CHANGE.md", changeFiles[kind]))
		h.kinds[fork.head] = kind
		h.Logf("push %.12s, of kind %d, to the fork", fork.head, kind)
		return
	}
	h.pushTo(pick(h, featureBranches))
}

func (h *history) pushTo(branch string) {
	kind := changeKind(h.random.IntN(len(changeFiles)))
	head := h.world.push(branch, h.edit("CHANGE.md", changeFiles[kind]))
	h.Logf("push %.12s, of kind %d, to %s", head, kind, branch)
	h.kinds[head], h.commits = kind, append(h.commits, head)
	h.setHead(branch, head)
}

func (h *history) forcePush() {
	branch, head := pick(h, featureBranches), pick(h, h.commits)
	h.Logf("force %s to %.12s", branch, head)
	h.world.forcePush(branch, head)
	h.setHead(branch, head)
}

func (h *history) setHead(branch, head string) {
	h.heads[branch] = head
	for _, pull := range h.pulls {
		if pull.branch == branch {
			pull.head = head
		}
	}
}

// isTaken is for forges, which allow one open pull request from a branch into a base.
func (h *history) isTaken(branch, base string) bool {
	return slices.ContainsFunc(h.pulls, func(p *modelPull) bool { return p.open && p.branch == branch && p.base == base })
}

func (h *history) openPull() {
	branch, base := pick(h, featureBranches), pick(h, baseBranches)
	if h.isTaken(branch, base) {
		return
	}
	number := h.repo.OpenPull(writer, forge.Proposal{Branch: branch, Base: base, Title: "Mine"})
	h.Logf("open #%d from %s into %s", number, branch, base)
	h.pulls = append(h.pulls, &modelPull{number: number, branch: branch, head: h.heads[branch], base: base, open: true})
}

func (h *history) retarget() {
	pull := pick(h, h.pulls)
	if other := baseBranches[1-slices.Index(baseBranches, pull.base)]; pull.open && !h.isTaken(pull.branch, other) {
		h.Logf("point #%d at %s", pull.number, other)
		h.repo.Retarget(writer, pull.number, other)
		pull.base = other
	}
}

func (h *history) closeOrReopen() {
	pull := pick(h, h.pulls)
	if pull.open {
		h.Logf("close #%d", pull.number)
		h.repo.Close(writer, pull.number)
		pull.open = false
	}
	if h.random.IntN(3) > 0 && !h.isTaken(pull.branch, pull.base) {
		h.Logf("reopen #%d", pull.number)
		h.repo.Reopen(writer, pull.number)
		pull.open = true
	}
}

func (h *history) signOff() {
	if pull := pick(h, h.pulls); pull.open {
		h.Logf("sign off #%d", pull.number)
		h.signOffs[h.signOffFor(pull)] = true
		h.repo.Comment(second, pull.number, "/proofmill sign-off")
		time.Sleep(time.Second) // forges date a comment in whole seconds
	}
}

func (h *history) askForCheck() {
	if fork := h.pulls[0]; fork.pushToFork != nil && fork.open {
		h.Logf("ask for a check of %.12s", fork.head)
		h.asked[fork.head] = true
		h.repo.Comment(writer, fork.number, "/proofmill check "+fork.head[:12])
	}
}

func (h *history) moveBase() {
	branch := pick(h, baseBranches)
	base, files := h.bases[branch], standin.Files{}
	if h.random.IntN(3) > 0 {
		if base.wantsOneLine, files = !base.wantsOneLine, oneLine; !base.wantsOneLine {
			files = standin.Files{"tests/one-line.sh": standin.Deleted}
		}
	}
	base.tip = h.world.push(branch, h.edit("BASE.md", files))
	h.Logf("move %s to %.12s; wants one line: %t", branch, base.tip, base.wantsOneLine)
}

func (h *history) changeRules() {
	branch := pick(h, baseBranches)
	base := h.bases[branch]
	base.rules = pick(h, []rulesKind{checksNone, checksEvery, checksEvery, protectsGreeting})
	base.tip = h.world.push(branch, h.edit("BASE.md", rulesFiles[base.rules]))
	h.Logf("give %s rules %d at %.12s", branch, base.rules, base.tip)
}

// restart leaves the service dead for one move.
func (h *history) restart() {
	h.Log("kill the service")
	h.service.Kill()
	pick(h, []func(){h.push, h.forcePush, h.retarget, h.closeOrReopen, h.signOff, h.moveBase, h.changeRules})()
	h.service.Start()
}

// settle wants agreement that lasts, since a late delivery could undo it.
func (h *history) settle() {
	h.Helper()
	const lasting, patience = 2500 * time.Millisecond, 90 * time.Second
	started, disagreed := time.Now(), time.Now()
	for time.Since(disagreed) < lasting {
		if found := h.disagreements(h.latestCheck); len(found) > 0 {
			if disagreed = time.Now(); time.Since(started) > patience {
				h.Fatalf("the checks did not settle:\n%s", strings.Join(found, "\n"))
			}
		}
		time.Sleep(200 * time.Millisecond)
	}
	h.Log("settled")
}

// takeEveryWayOn does what the checks ask for, after which only a refused commit may be anything but green.
func (h *history) takeEveryWayOn() {
	if fork := h.pulls[0]; fork.pushToFork != nil && fork.open && !h.isWaived(fork) {
		h.askForCheck()
		h.until("the fork's commit is judged", func() bool { return h.latestCheck(fork.head).Conclusion != forge.Pending })
		h.settle()
	}
	for head, pulls := range h.openByHead() {
		if slices.ContainsFunc(pulls, func(p *modelPull) bool { return !h.isWaived(p) && h.verdict(p) == forge.Failure }) {
			continue
		}
		// One pull request's verdict can hide that another's is still to come, so people may have to say it twice.
		h.until(head+" is green once it is signed off", func() bool {
			if h.latestCheck(head).Conclusion == forge.Success {
				return true
			}
			for _, pull := range pulls {
				h.repo.Comment(second, pull.number, "/proofmill sign-off "+head[:12])
			}
			time.Sleep(2 * time.Second)
			return false
		})
	}
}
