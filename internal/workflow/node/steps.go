package node

import (
	"context"
	"maps"
	"slices"

	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/amend"
	"proofmill/internal/workflow/attest"
	"proofmill/internal/workflow/judging"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/step/approve"
	"proofmill/internal/workflow/step/follow"
	"proofmill/internal/workflow/step/gate"
	"proofmill/internal/workflow/step/prepare"
	"proofmill/internal/workflow/step/publish"
	"proofmill/internal/workflow/step/rebase"
	"proofmill/internal/workflow/step/role"
	"proofmill/internal/workflow/step/script"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
)

// steps builds the step for a node, and gives it only what it needs.
type steps struct {
	session  *Session
	visit    *step.Visit
	dir      *workdir.Dir
	base     survey.Base
	amender  amend.Amender
	judge    judging.Judge
	attester attest.Attester
	rebase   rebase.OntoTip
}

func (s *Session) steps() steps {
	visit, dir, tools := &s.visit, s.dir, s.tools
	b := steps{session: s, visit: visit, dir: dir, amender: amend.Amender{Visit: visit, Dir: dir}}
	b.base = survey.Base{Visit: visit, Dir: dir, Agents: slices.Sorted(maps.Keys(tools.Agents))}
	b.judge = judging.Judge{Visit: visit, Dir: dir, Base: b.base, Amender: b.amender, Store: tools.Store}
	b.attester = attest.Attester{Visit: visit, Dir: dir, Judge: b.judge, Signer: tools.Signer, Version: tools.Version, Sandbox: tools.Sandbox.Kind()}
	b.rebase = rebase.OntoTip{Visit: visit, Dir: dir, Base: b.base}
	return b
}

func (b steps) current() step.Step {
	r := &b.visit.Run
	switch r.Node {
	case run.Prepare:
		if r.Check != nil {
			return prepare.Check{Visit: b.visit, Dir: b.dir, Base: b.base}
		}
		return prepare.Prepare{Visit: b.visit, Dir: b.dir, Base: b.base, Store: b.session.tools.Store, Forge: b.session.forge, Proposer: role.RecipeScout{Play: b.play()}}
	case run.Follow:
		return follow.Follow{Visit: b.visit, Dir: b.dir, Base: b.base, Rebase: b.rebase}
	case run.Regate:
		// A draft was published before it had met every gate.
		return b.judgeCommit(slices.Concat(r.Published().Judged, r.Setup.Pipeline.GatesBeforePublishing(), r.Setup.AddedGates))
	case run.Draft:
		return publish.Draft{Publish: b.publish()}
	case run.Rebase:
		return b.rebase
	}
	switch node := b.visit.Node(); {
	case node.Action != "":
		return b.action(node)
	case r.Setup.Pipeline.CatchesMutants(r.Node):
		return role.CatchMutants{Play: b.play()}
	case node.Role != "":
		return b.play()
	case node.Run != "":
		return script.Command{Visit: b.visit, Dir: b.dir}
	}
	return gate.Gates{Visit: b.visit, Dir: b.dir, Judge: b.judge, Attester: b.attester, Rebase: b.rebase}
}

func (b steps) action(node *pipeline.Node) step.Step {
	s := b.session
	switch node.Action {
	case pipeline.Approval:
		return approve.Approval{Visit: b.visit, Dir: b.dir, Base: b.base, JustPrepared: s.prepared}
	case pipeline.SeeRed:
		return gate.SeeRed{Visit: b.visit, Dir: b.dir, Judge: b.judge}
	case pipeline.JudgeCommit:
		return b.judgeCommit(node.Gates)
	case pipeline.Publish:
		return b.publish()
	case pipeline.Release:
		return publish.Release{Visit: b.visit, Dir: b.dir, Amender: b.amender, Forge: s.forge, Site: s.tools.Site}
	}
	return report{}
}

func (b steps) publish() publish.Publish {
	s := b.session
	return publish.Publish{
		Visit: b.visit, Dir: b.dir, Judge: b.judge, Attester: b.attester, Base: b.base, Rebase: b.rebase, Forge: s.forge, Site: s.tools.Site,
		HoldsLease: func(ctx context.Context) error { return s.tools.Store.Holds(ctx, s.lease) },
	}
}

func (b steps) judgeCommit(names []string) step.Step {
	return gate.Commit{Visit: b.visit, Dir: b.dir, Judge: b.judge, Attester: b.attester, Names: names}
}

func (b steps) play() *role.Play {
	tools := b.session.tools
	return &role.Play{Visit: b.visit, Dir: b.dir, Base: b.base, Judge: b.judge, Amender: b.amender, Store: tools.Store, Agents: tools.Agents, Budget: tools.Budget}
}

// report has no work: the runner posts what the earlier nodes found once the run ends.
type report struct{}

func (report) Do(context.Context) (run.Outcome, error) { return nil, nil }
