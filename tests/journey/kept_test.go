package journey_test

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
)

// reviewsSlowly writes a review as a person does. The pauses are what is tested: they outlast
// the time within which a forge's comments count as written together, and a poll's overlap.
func (w *world) reviewsSlowly(number int, remarks ...forge.Annotation) {
	const pause = 3500 * time.Millisecond
	review := w.repo.StartReview(writer, number)
	for _, remark := range remarks {
		review.Add(remark)
		time.Sleep(pause)
		w.repo.Comment(reader, w.issue, "Something else happens meanwhile.")
	}
	review.RequestChanges("Be warmer.")
}

func slowReview(w *world) {
	w.agent.Play("builder", `printf 'hello world\nand\nall\n' >src/greeting`, harness.Built)
	pull := w.published()
	w.askForMore("dear")
	w.reviewsSlowly(pull.Number,
		forge.Annotation{Path: "src/greeting", Line: 1, Message: "Say dear."},
		forge.Annotation{Path: "src/greeting", Line: 3, Message: "End politely."},
		forge.Annotation{Path: "tests/world.sh", Line: 1, Message: "Test the new word."})
	after := w.followedUp(pull)
	w.holds(w.called("builder", 2).Prompt, "Be warmer.", "src/greeting:1: Say dear.", "src/greeting:3: End politely.", "tests/world.sh:1: Test the new word.")
	w.hearsInThread(pull.Number, "tests/world.sh", after.Head[:7])
	w.calls("builder", 2)
}

// backUp returns a function that puts the service back as it is now.
func (w *world) backUp() (restore func()) {
	file := filepath.Join(harness.Dir(w.T), "backup.db")
	run := func(args ...string) {
		if out, err := w.service.Command(args...).CombinedOutput(); err != nil {
			w.Fatalf("%s: %v\n%s", args[0], err, out)
		}
	}
	run("backup", file)
	return func() {
		w.service.Stop()
		harness.Must(w.T, os.RemoveAll(w.service.Data()))
		run("restore", file)
		w.service.Start()
	}
}

// takesUpAfterRestore publishes and follows up, with a backup made at one of three moments.
func takesUpAfterRestore(moment string) scenario {
	return scenario{name: "a run takes up its pull request after a restore from " + moment, reconciles: true, play: func(w *world) {
		var restore func()
		reach := func(now string) {
			if now == moment {
				restore = w.backUp()
			}
		}
		reach("before its label")
		w.planned()
		reach("before its approval")
		w.approve()
		pull := w.opened()
		reach("before a follow-up")
		w.askForMore("dear")
		w.repo.Review(pull.Number, changesRequested(writer))
		pull = w.followedUp(pull)
		restore()

		w.until("the run has its pull request again", func() bool { return strings.Contains(w.showIfAny(), "Took up pull request") })
		w.askForMore("kind")
		w.repo.Comment(writer, pull.Number, "/proofmill revise Say kind.")
		after := w.followedUp(pull)
		w.equal("the parent", w.git(w.clone(after.Branch), "rev-parse", "HEAD^"), pull.Head)
		w.equal("the greeting", w.file(after.Branch, "src/greeting"), "hello world\ndear\nkind\n")
		w.calls("planner", 1)
		w.calls("builder", 3)
		w.equal("pull requests", len(w.repo.Pulls()), 1)
		w.equal("denials", len(w.said(pull.Number, "There is no run here")), 0)
	}}
}

func (w *world) showIfAny() string {
	out, _ := w.service.Command("show", "--trace").Output() // it fails while there is no run
	return string(out)
}

var slowReviews = []scenario{
	{name: "a review that is written over some time reaches the builder whole", play: slowReview},
	{name: "a review that is written over some time reaches the builder whole, with polling", polls: true, play: slowReview},
}

var nothingLost = []scenario{
	takesUpAfterRestore("before its label"),
	takesUpAfterRestore("before its approval"),
	takesUpAfterRestore("before a follow-up"),
	{name: "the diff and the patch are of one commit, after a refused follow-up too", play: func(w *world) {
		pull := w.published()
		w.askForMore("dear")
		w.agent.Play("builder", "echo cheap >>src/greeting", harness.Built)
		w.repo.Comment(writer, pull.Number, "/proofmill revise Say dear.")
		w.hears(pull.Number, "Nothing was pushed")
		get, page := w.dashboard(), "/runs/"+w.runID()
		w.holds(get(page+"/diff"), "cheap", "<b>unproved</b>", "Round 1: "+pull.Head[:10])
		showsPublished := func(query string) {
			w.Helper()
			w.holds(get(page+"/diff"+query), "hello world", "in commit <code>"+pull.Head[:10])
			w.lacks(get(page+"/diff"+query)+get(page+"/patch"+query), "cheap", "<b>unproved</b>")
		}
		showsPublished("?round=1")

		w.repo.Comment(writer, pull.Number, "/proofmill recheck")
		w.until("every gate has passed again", func() bool { return strings.Contains(get(page), "Every blocking gate passed") })
		showsPublished("")
		w.repo.Comment(writer, pull.Number, "/proofmill revise Say dear.")
		w.until("it is refused again", func() bool { return len(w.said(pull.Number, "Nothing was pushed")) == 2 })
		harness.Must(w.T, w.repo.Merge(writer, pull.Number))
		w.hears(w.issue, "**Merged**")
		showsPublished("")
	}},
}
