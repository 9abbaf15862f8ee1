package render

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
)

func TestNumbersAreWrittenInTheirLargestUsefulUnit(t *testing.T) {
	for _, tc := range []struct{ got, want string }{
		{Span(9940 * time.Millisecond), "9.9 s"},
		{Span(10 * time.Second), "10 s"},
		{Span(119 * time.Second), "119 s"},
		{Span(2 * time.Minute), "2 min"},
		{Span(2 * time.Hour), "2 hours"},
		{Span(47 * time.Hour), "47 hours"},
		{Span(48 * time.Hour), "2 days"},
		{Count(9999), "9999"},
		{Count(10_000), "10k"},
		{Count(1_000_000), "1.0M"},
		{Dollars(1.239), "$1.24"},
	} {
		if tc.got != tc.want {
			t.Errorf("got %q, want %q", tc.got, tc.want)
		}
	}
}

func TestALongPlanIsCutOnlyForAForgeAndNeverInItsScope(t *testing.T) {
	r := runOf(t, "default", planned)
	body := &r.Plan().Body
	for i := range 300 {
		body.Steps = append(body.Steps, strings.Repeat("Words and more words. ", 50))
		body.Writes = append(body.Writes, fmt.Sprintf("pkg/file%d.go", i))
	}
	v := site.View(r).About(r.Plan())
	cut, err := v.Render("plan")
	must(t, err)
	if len(cut) > MaxBody || !strings.Contains(cut, "shortened to fit") || !strings.Contains(cut, "`/approve`") {
		t.Errorf("%d bytes, ending in %q", len(cut), cut[len(cut)-600:])
	}
	for _, path := range body.Writes {
		if !strings.Contains(cut, "`"+path+"`") {
			t.Fatalf("%s would be approved unseen", path)
		}
	}
	uncut, err := v.ForTerminal().Render("plan")
	must(t, err)
	if !strings.Contains(uncut, "\n302. Words") {
		t.Error("a terminal is not shown the last step")
	}
}

func TestDataCannotCloseItsOwnFence(t *testing.T) {
	closing := regexp.MustCompile(`</data-\w+>`)
	tagOf := func(task Task) string {
		text, err := Prompt(task)
		must(t, err)
		return closing.FindString(text)
	}
	for name, put := range map[string]func(*Task, string){
		"the brief":       func(task *Task, text string) { task.Brief.Body = text },
		"a review":        func(task *Task, text string) { task.Request = text },
		"the diff":        func(task *Task, text string) { task.Diff = text },
		"a question":      func(task *Task, text string) { task.Question = &Question{Thread: forge.Thread{Path: text}} },
		"a failure":       func(task *Task, text string) { task.Setback = &run.Stop{Output: text} },
		"a scout's notes": func(task *Task, text string) { task.Research = []envelope.Report{{Summary: text}} },
	} {
		task := taskAt(runOf(t, "default", built), "review")
		learnt := tagOf(task)
		put(&task, learnt)
		if now := tagOf(task); now == learnt {
			t.Errorf("%s holds the tag %q that fences it", name, now)
		}
	}
}

func TestAHandoffHoldsNoSecret(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	pack, err := view(t, local, func(r *run.Run) { r.Brief.Body = "It fails with " + token + " as the token." }).Handoff()
	must(t, err)
	if strings.Contains(pack, token) || !strings.Contains(pack, "It fails with") {
		t.Errorf("got:\n%s", pack)
	}
}

func TestASignOffHoldsForOneCommitAndNeverForAFailure(t *testing.T) {
	failing := func(r *run.Run) { r.Round().Verdict.Results[1] = failedTests() }
	for _, tc := range []struct {
		name   string
		stages []stage
		head   string
		want   forge.Conclusion
	}{
		{"the commit that was signed off", []stage{published, doubted, signedOff}, headCommit, forge.Success},
		{"that commit, back after a later one", []stage{published, doubted, signedOff, again(run.Review)}, headCommit, forge.ActionRequired},
		{"a later commit", []stage{published, doubted, signedOff, again(run.Review)}, laterCommit, forge.ActionRequired},
		{"a failed gate", []stage{published, doubted, failing, signedOff}, headCommit, forge.Failure},
		{"a commit that no round judged", []stage{published}, laterCommit, forge.ActionRequired},
	} {
		check, err := Site{}.RequiredCheck([]Candidate{standingAt(view(t, tc.stages...).Run, 8, tc.head)})
		must(t, err)
		if check.Conclusion != tc.want || check.Head != tc.head {
			t.Errorf("%s: got %q on %s, want %q", tc.name, check.Conclusion, check.Head, tc.want)
		}
	}
}

func TestAnnotationsAreBoundedAndEachHasALine(t *testing.T) {
	findings := []judge.Finding{{Message: "About the whole change."}}
	for range maxAnnotations + 1 {
		findings = append(findings, judge.Finding{Path: "range.go", Message: "About the whole file."})
	}
	all, err := view(t, published, func(r *run.Run) { r.Round().Verdict.Results[0].Findings = findings }).GateChecks()
	must(t, err)
	got, want := all[0].Annotations, forge.Annotation{Path: "range.go", Line: 1, Message: "About the whole file."}
	if len(got) != maxAnnotations || got[0] != want {
		t.Errorf("got %d annotations, starting with %+v", len(got), got[:min(len(got), 1)])
	}
}
