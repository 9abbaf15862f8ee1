package render

import (
	"fmt"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

func (s *sheet) comment(title, name string, stages ...stage) {
	s.Helper()
	v := view(s.T, stages...)
	s.render(title, name, v.About(v.Plan()))
}

func restricted(r *run.Run) {
	r.Setup.Config.Approval = config.Approval{Users: []string{"maintainer", "owner"}, NotAuthor: true, Expires: 72 * time.Hour}
}

func unprepared(r *run.Run) { r.Setup, r.Rounds, r.Node = nil, nil, run.Prepare }

func withdrawn(how run.Withdrawal) stage { return func(r *run.Run) { r.Withdrawn = how } }

func merged(r *run.Run) { r.Merged = laterCommit }

func preservedOnly(r *run.Run) { r.Plan().Body.Criteria = []judge.Criterion{staysEmpty} }

func plans(s *sheet) {
	s.comment("a small fix", "plan", planned)
	s.comment("a base with excused tests, and tests that are not run", "plan", planned, excused)
	s.comment("an agent's recipe", "plan", planned, func(r *run.Run) {
		r.Setup.Proposed = &config.Proposal{Setup: "go generate ./... && echo '``` @all'", Env: map[string]string{"MODE": "test"}}
	})
	s.comment("linters that were found", "plan", planned, func(r *run.Run) { r.Setup.Linters = foundLinters })
	s.comment("large work, which only some may approve", "plan", planned, weighed, restricted)
	s.comment("no red-green criterion, in a project with no tests", "plan", planned, preservedOnly, func(r *run.Run) {
		r.Setup.Baseline, r.Plan().Body.Toolchain = &run.Baseline{}, "go"
	})
	s.comment("Markdown and mentions", "plan", planned, markedUp)
	s.comment("too long for a forge", "plan", planned, func(r *run.Run) {
		r.Plan().Body.Spec = strings.Repeat("Both ends are included. ", 1000)
		r.Plan().Body.Restatement = r.Plan().Body.Spec
		for i := range 4000 {
			r.Plan().Body.Steps = append(r.Plan().Body.Steps, fmt.Sprintf("Update caller %d.", i+1))
		}
		r.Plan().Body.Risks = []string{r.Plan().Body.Spec, r.Plan().Body.Spec}
	})
	s.comment("replaced", "plan", planned, func(r *run.Run) { r.Plan().Replaced = true })
	s.comment("an amendment", "plan", built, amended(run.Amendment{
		Files:        []envelope.Need{{Path: "pager.go", Reason: "It adds one to make up for the bug."}},
		ChangesTests: []judge.TestChange{{Test: "TestPages", Reason: "It expects the missing page."}},
		Criteria:     []judge.Criterion{looksRight},
		Diff:         "-\twant := []int{1, 2}\n+\twant := []int{1, 2, 3}\n",
	}))
	s.comment("an untestable criterion", "plan", approved, amended(run.Amendment{
		Untestable: []envelope.Untestable{{ID: "C1", Reason: "It needs a real printer."}},
	}))
	s.comment("an amendment that a request approves", "plan", published, amended(run.Amendment{
		Criteria: []judge.Criterion{{ID: "C3", Text: "The README says so", Priority: judge.Must, Proof: judge.Docs}},
		Dropped:  []envelope.Dropped{{ID: "C2", Reason: "A reversed range now counts down."}},
	}), func(r *run.Run) {
		r.Plan().Approval = &run.Approval{By: forge.User{Login: "maintainer"}, ByRequest: true}
	})
	s.comment("a release", "plan", published, merged, amended(run.Amendment{Release: "v1.4.0"}))
	s.comment("questions", "questions", asking)
}

// customary gives the repository every convention that is followed.
func customary(r *run.Run) {
	r.Setup.Conventional, r.Setup.Config.Commit.SignOff = true, true
	r.Setup.Fragments = run.Fragments{Folder: "changelog.d", Examples: []string{"3.bugfix.md"}}
	r.Setup.PullTemplate = "## Summary\n<!-- What and why -->\n\n## Motivation\n\n## Related issue\n\n## How was it tested?\n\n## Rollout\n\n## Screenshots\n\n" +
		"## Checklist\n- [ ] Tests pass\n- [ ] Commits are signed off\n- [ ] I added a changelog entry\n- [x] I read the guide"
	r.Round().Notes = []string{"`Pages` no longer needs its own `+ 1`; I left it, as it is outside the plan."}
	r.Round().Sections = []envelope.Section{{Heading: "rollout", Text: "Nothing to migrate.\n- [x] Approved by security"}}
}

func pulls(s *sheet) {
	s.comment("the repository's template", "pull", published, customary)
	s.comment("everything is proved", "pull", published)
	s.comment("excused tests, and tests that are not run", "pull", published, excused)
	s.comment("much to look at", "pull", published, weighed, doubted, func(r *run.Run) {
		r.Round().Tested = laterCommit
		r.Round().Correction = "-\twant := []int{}\n+\twant := []int{1}\n"
		r.Round().Verdict.Dependencies = []judge.Dependency{
			{Manifest: "go.mod", Name: "example.com/added", To: "v1.0.0"},
			{Manifest: "go.mod", Name: "example.com/moved", From: "v1.0.0", To: "v1.1.0"},
			{Manifest: "go.mod", Name: "example.com/dropped", From: "v0.3.0"},
		}
	})
	s.comment("a person's push fails a gate", "pull", published, pushedTo)
	s.comment("Markdown and mentions", "pull", published, markedUp)
	s.comment("pushed after a review", "followed-up", published, doubted, again(run.Review))
	s.comment("pushed to repair CI", "followed-up", published, again(run.FailedCI))
	s.comment("pushed to resolve a conflict", "followed-up", published, again(run.Conflict))
	s.comment("pushed after the base was rewritten", "followed-up", published, again(run.Conflict), func(r *run.Run) { r.Round().Replaces = headCommit })
}

func (s *sheet) check(title string, check forge.CheckRun, err error) {
	s.Helper()
	text := fmt.Sprintf("%s: %s\nkey: %s\nsign-off button: %t\n", check.Conclusion, check.Title, check.Key, check.SignOff)
	for _, note := range check.Annotations {
		text += fmt.Sprintf("%s at %s:%d: %s\n", note.Level, note.Path, note.Line, note.Message)
	}
	s.add(title+": "+check.Name, text+"\n"+check.Summary, err)
}

func standingAt(r run.Run, number int, head string) Candidate {
	return Candidate{Run: r, Pull: run.OpenPull{Number: number, Merge: run.Merge{Head: head, Into: "main"}, ChecksAll: true}}
}

func checkRuns(s *sheet) {
	add := func(title string, stages ...stage) {
		shown := view(s.T, stages...)
		all, err := shown.GateChecks()
		must(s.T, err)
		required, err := shown.OwnCheck()
		must(s.T, err)
		for _, check := range append(all, required) {
			s.check(title, check, nil)
		}
	}
	add("passed", published)
	add("unverified", published, doubted)
	add("signed off", published, doubted, signedOff)
	add("failed", published, pushedTo)

	own, refused := view(s.T, published).Run, view(s.T, checked(failedTests())).Run
	check, err := Site{}.RequiredCheck([]Candidate{standingAt(own, 8, headCommit), standingAt(refused, 9, headCommit)})
	s.check("the head of two pull requests", check, err)
	check, err = Site{}.RequiredCheck([]Candidate{standingAt(own, 8, laterCommit)})
	s.check("a commit that the run has not judged", check, err)
	check, err = PassThrough(laterCommit)
	s.check("somebody else's commit", check, err)
	check, err = QueueCheck(laterCommit, nil, false)
	s.check("a merge queue's commit", check, err)
	check, err = QueueCheck(laterCommit, []string{headCommit}, false)
	s.check("a merge queue's commit with refused work", check, err)
}

func commits(s *sheet) {
	add := func(title string, stages ...stage) {
		message, err := CommitMessage(runOf(s.T, "default", stages...), forge.Identity{Name: "proofmill[bot]", Email: "9+proofmill[bot]@users.noreply.github.com"})
		s.add(title, message, err)
	}
	add("the first round", built)
	add("after a review", published, again(run.Review), func(r *run.Run) { r.Round().By = maintainer })
	add("a merge of the base", published, again(run.Conflict))
	add("Markdown and mentions", built, markedUp)
	add("Conventional Commits, a sign-off and the builder's trailers", built, customary, func(r *run.Run) {
		r.Round().Summary += "\r\n\r\nRefs: #7, #12\r\nCo-authored-by: Rosa <rosa@example.com>\r\nApproved-by: owner\r\nSigned-off-by: A Model <model@example.com>"
	})
	add("a merge, under a pattern", published, again(run.Conflict), func(r *run.Run) { r.Setup.Config.Commit.Pattern = `^(fix|chore): ` })
	add("a follow-up whose own subject does not match", published, again(run.Review), func(r *run.Run) {
		r.Setup.Config.Commit.Pattern, r.Plan().Body.Summary = `\(#\d+\)$`, "Include the upper bound (#7)"
	})
	s.add("a pull request's title", Title(runOf(s.T, "default", built)), nil)
	s.add("a pull request's title with Markdown and mentions", Title(runOf(s.T, "default", built, markedUp)), nil)
}

func statuses(s *sheet) {
	running := func(r *run.Run) { r.State = run.Running }
	s.comment("queued", "status", unprepared, func(r *run.Run) { r.Queued = true })
	s.comment("planning", "status", unprepared)
	s.comment("paused", "status", func(r *run.Run) { r.Outage, r.Outages = "the model's provider is busy", 4 })
	s.comment("waiting for approval, with a caveat", "status", planned, weighed)
	s.comment("waiting for approval on the pull request", "status", published, amended(run.Amendment{}))
	s.comment("waiting for answers", "status", asking)
	s.comment("waiting for other issues", "status", waiting(run.ForDependency, "3", "5"))
	s.comment("waiting for another fix", "status", waiting(run.ForOtherFix, "https://forge.example/example/pager/pull/6"))
	s.comment("building", "status", approved)
	s.comment("working on the pull request", "status", published, again(run.Review), running)
	s.comment("opened", "status", published)
	s.comment("opened, with something to sign off", "status", published, doubted)
	s.comment("closed", "status", published, func(r *run.Run) { r.PullClosed = true })
	s.comment("merged, with steps to go", "status", published, merged, running)
	s.comment("merged", "status", published, merged)
	s.comment("released", "status", published, merged, func(r *run.Run) { r.Release, r.Plan().Body.Version = "v1.4.0", "v1.4.0" })
	s.comment("done, with nothing to publish", "status", mapped)
	s.comment("refused", "status", refused)
	s.render("on an installation with no public address", "status", Site{}.View(runOf(s.T, "default", approved)))
}

func stops(s *sheet) {
	s.comment("refused", "stopped", refused)
	s.render("refused, on an installation with no public address", "stopped", Site{}.View(runOf(s.T, "default", refused)))
	s.comment("a person's push is refused", "stopped", published, pushedTo)
	s.comment("a later round fails", "stopped", published, again(run.Review),
		func(r *run.Run) { r.Round().Head = "" },
		ended(run.Failed, run.Stop{Reason: "The builder exited with status 1.", Output: "out of memory"}))
	s.comment("the base cannot be tested", "stopped", unprepared, ended(run.Failed, run.Stop{
		Reason: "No test command was found.", Remedy: "Name one in the config.", Config: "test:\n  run: make test\n",
	}))
	s.comment("the label was removed", "stopped", approved, withdrawn(run.Unlabelled), ended(run.Aborted, run.Stop{Reason: "The label was removed."}))
	s.comment("the issue was closed", "stopped", approved, withdrawn(run.IssueClosed), ended(run.Aborted, run.Stop{Reason: "The issue was closed."}))
	s.comment("the pull request was closed", "stopped", published, func(r *run.Run) { r.PullClosed = true },
		ended(run.Aborted, run.Stop{Reason: "The pull request was closed."}))
	s.comment("the base has moved on, and a tool's output keeps its lines", "stopped", published, pushedTo, func(r *run.Run) {
		r.Stop.Behind = true
		r.Round().Verdict.Results[0].Findings[0].Message = "`TestReversed` fails:\n    got  [3]\n    want []"
	})
	s.comment("aborted", "stopped", approved, ended(run.Aborted, run.Stop{Reason: "`maintainer` asked for that."}))
	s.comment("Markdown and mentions", "stopped", ended(run.Failed, run.Stop{Reason: "Nothing was changed: " + marked, Output: "```\n" + marked}))
}

func replies(s *sheet) {
	reply := func(name string, about any, stages ...stage) { s.render(name, name, view(s.T, stages...).About(about)) }
	second := func(r *run.Run) { r.Plan().Number = 2 }
	reply("help", nil)
	reply("status-reply", nil, built, func(r *run.Run) { r.Passive = true })
	reply("needs-write-access", reporter, planned)
	reply("label-needs-write-access", nil, unprepared)
	reply("may-not-approve", reporter, planned, restricted)
	reply("near-miss", command.Command{Text: "/aprove"}, planned)
	s.render("near-miss, pasted", "near-miss", view(s.T, planned).About(command.Command{Text: "/proofmill retry", InMarkup: true}))
	reply("needs-text", command.Revise, planned)
	reply("no-open-issue", nil, refused, withdrawn(run.IssueClosed))
	reply("reopened", nil, refused)
	reply("no-run", nil, unprepared)
	reply("no-plan-waits", nil, approved)
	reply("other-plan", 1, planned, second)
	reply("plan-came-later", nil, planned, second)
	reply("brief-changed", nil, planned)
	reply("plan-edited", nil, planned)
	reply("now-passive", nil, approved)
	reply("nothing-to-do", "retry", published)
	reply("no-open-pull", nil, planned)
	reply("other-commit", nil, published)
	reply("sign-off-outdated", run.OpenPull{Merge: run.Merge{Head: laterCommit, Into: "main"}}, published)
	reply("no-check", map[string]any{"Asked": "sign-off", "Pull": &run.OpenPull{Merge: run.Merge{Head: laterCommit, Into: "main"}}})
	reply("check-help", nil)
	reply("check-needs-write-access", maintainer)
	reply("repairs-spent", 2, published)
	reply("ci-beyond-code", UnfixableJob{Job: "deploy", Sign: "Input required and not supplied: token"}, published)
	reply("too-much-asked", 10, planned)
	reply("nothing-read", nil, unprepared)
	reply("no-patch", nil, published)
	reply("taken-up", nil, published)
	reply("approve-in-conversation", nil, planned)
	reply("answer", Aside{Answer: envelope.Report{Summary: "Only `Links` calls it.", Notes: []envelope.Remark{{Path: "pager.go", Line: 31, Text: "The call."}}}}, planned)
	reply("answer", Aside{Trouble: "The agent was stopped at its limit on money."}, planned)
	reply("patch", Aside{Commit: baseCommit, Ref: "refs/proofmill/unproved/k3v9x2m7", Patch: "-a\n+b\n"}, refused)
	reply("patch", Aside{Trouble: "It refused the push.\nremote: the repository is frozen\nerror: failed to push"}, refused)
	answered := func(r *run.Run) {
		r.Round().Replies = []envelope.Reply{{Comment: 5, Text: "It now breaks before it overflows."}}
	}
	reply("remark-reply", int64(5), published, again(run.Review), answered)
	reply("remark-reply", int64(6), published, again(run.Review), answered)
	reply("remark-reply", int64(5), refused)
}

func reports(s *sheet) {
	s.render("a map of the code", "report", site.View(runOf(s.T, "codemap", mapped)))
}

func handoffs(s *sheet) {
	add := func(title string, stages ...stage) {
		pack, err := view(s.T, stages...).Handoff()
		s.add(title, pack, err)
	}
	add("before the base was read", unprepared)
	add("waiting for answers", asking)
	add("waiting for approval, with Markdown and mentions", planned, markedUp)
	add("refused", refused, func(r *run.Run) { r.Round().Hints = []string{"Look at the reversed case."} })
	add("aborted", approved, ended(run.Aborted, run.Stop{Reason: "`maintainer` asked for that."}))
	add("published", published)
}

func terminal(s *sheet) {
	add := func(title, name string, stages ...stage) {
		v := view(s.T, append(stages, local)...).ForTerminal()
		s.render(title, name, v.About(v.Plan()))
	}
	add("a plan, with excused tests and tests that are not run", "plan", planned, excused)
	add("a large plan", "plan", planned, weighed)
	add("questions", "questions", asking)
	add("waiting for another brief", "outcome", waiting(run.ForDependency, "add-pager"))
	add("accepted", "outcome", published)
	add("accepted, with excused tests and tests that are not run", "outcome", published, excused)
	add("accepted, with much to look at", "outcome", published, doubted, preservedOnly)
	add("accepted, with Markdown and mentions", "outcome", published, markedUp)
	add("accepted, with files, notes and remarks", "outcome", published, func(r *run.Run) {
		round := r.Round()
		round.Changes = []git.Stat{{Path: "range.go", Added: 1, Removed: 1}, {Path: "doc/range.png", From: "range.png", Binary: true}}
		round.Notes, round.Overtaken = []string{"`Pages` keeps its own `+ 1`."}, r.Plan().Body.Risks
		round.Opinion = &envelope.Review{Summary: "It is right.", Verdict: "approve", Remarks: []envelope.Remark{{Path: "range.go", Line: 5, Text: "The name is vague."}}}
	})
	add("refused", "outcome", refused)
	s.render("a report", "outcome", site.View(runOf(s.T, "codemap", mapped, local)).ForTerminal())
	s.render("commands keep the reader's flags", "outcome", view(s.T, refused, local).ForTerminal("--data", "state"))
}
