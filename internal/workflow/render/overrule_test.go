package render

import (
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/secrets"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

func waived(r *run.Run) {
	const reason = "The old test is **wrong**, @everyone | fixes #9 <img src=x>"
	r.Round().Verdict.Waive(judge.Waivers{"tests": {By: maintainer.Login, Reason: reason, URL: "https://forge.example/comment/1"}})
}

func judgedAs(results ...judge.Result) stage {
	return func(r *run.Run) { r.Round().Verdict.Merge(judge.Verdict{Results: results}) }
}

func disputed(r *run.Run) {
	r.Round().GateDisputes = []run.GateDispute{{Role: "builder", GateDispute: envelope.GateDispute{Gate: "tests", Reason: "`TestReversed` asks for the *old* behaviour, @maintainer."}}}
}

func drafted(r *run.Run) {
	r.Drafted, r.State, r.Stop = true, run.Refused, &run.Stop{Reason: "The gates refuse it.", Resume: run.Follow}
}

func overruled(s *sheet) {
	failing := judgedAs(failedTests())
	s.comment("a dispute", "stopped", refused, disputed)
	s.render("a dispute, in a terminal", "outcome", view(s.T, refused, disputed, local))
	s.comment("a draft", "pull", published, failing, disputed, drafted)
	s.comment("a draft's status", "status", published, failing, drafted)
	s.comment("a waiver", "pull", published, failing, waived)
	s.comment("a waiver's status", "status", published, failing, waived)
	s.render("a waiver, in a terminal", "outcome", view(s.T, published, failing, waived, local))
	v := view(s.T, published, failing, waived)
	check, err := v.OwnCheck()
	s.check("a waiver", check, err)
	result, _ := v.Round().Verdict.Result("tests")
	check, err = v.gateCheck(result)
	s.check("a waiver", check, err)
	v = view(s.T, published, judgedAs(noTests), counted(nil))
	check, err = v.OwnCheck()
	s.check("no test ran", check, err)
	s.render("no test ran", "status", v)

	v = view(s.T, refused, func(r *run.Run) { r.Setup.Config.Approval.Waivers = []string{"lead"} })
	s.render("may-not-waive", "may-not-waive", v.About(maintainer))
	s.render("waiver-needs-reason", "waiver-needs-reason", v.About("tests"))
	for _, name := range []string{"still-refused", "waive-which", "waiver-outdated"} {
		s.render(name, name, v)
	}
	decline := func(name command.Name, obstacle command.Obstacle, stages ...stage) {
		s.render(string(obstacle), string(obstacle), view(s.T, stages...).About(name))
	}
	fails := func(gate, path string) stage {
		return judgedAs(judge.Result{Name: gate, Status: judge.Failed, Findings: []judge.Finding{{Path: path}}})
	}
	decline(command.Waive, command.NothingRefused, published)
	decline(command.Draft, command.NotADraft, published, again(run.Review), ended(run.Refused, run.Stop{Reason: "Refused."}))
	decline(command.Waive, command.ProtectedPath, refused, fails("scope", ".proofmill/config.yml"))
	decline(command.Waive, command.Conflicts, refused, fails("merge", "range.go"))
	decline(command.Draft, command.HoldsSecret, refused, fails("secrets", "range.go"))
	decline(command.Draft, command.MayHoldSecret, refused, fails("secrets", "range.go"), func(r *run.Run) { secrets.OnlyGeneric.Set(r.Round().Verdict, true) })
}
