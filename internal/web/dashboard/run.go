package dashboard

import (
	"cmp"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store/listing"
	"proofmill/internal/workflow/command"
	"proofmill/internal/workflow/render"
)

// runView is a run as templates see it.
type runView struct {
	run.Run
	CanWrite bool
	// Interrupted is as in a listing.Listed.
	Interrupted bool
	flags       []string
}

func (v *visit) runView() runView {
	return runView{v.run, v.access == forge.WriteAccess, v.interrupted && v.run.State == run.Running, v.flags}
}

func (r runView) Link() string { return "/runs/" + r.ID }

func (r runView) Title() string { return cmp.Or(r.Brief.Title, r.PipelineName(), "Run "+r.ID) }

// Say spells a command as this run's people give it.
func (r runView) Say(verb string, rest ...string) string {
	return render.View{Run: r.Run}.ForTerminal(r.flags...).Say(verb, rest...)
}

func (r runView) CheckTitle() (string, error) {
	return render.View{Run: r.Run}.ForTerminal().Render("check-title")
}

func (r runView) Listed() listing.Listed {
	listed := listing.AsListed(r.Run)
	listed.Interrupted = r.Interrupted
	return listed
}

// SignedOff is who accepted what the gates left unverified, if anyone has.
func (r runView) SignedOff() string {
	if !r.Unproved() {
		return ""
	}
	return render.View{Run: r.Run}.SignedOff()
}

func (r runView) CanRetry() bool {
	return !r.Local() && r.State != run.Waiting && command.Against(r.Run, command.Retry) == ""
}

// Offers reports whether a command would move the run on.
func (r runView) Offers(name command.Name) bool { return render.View{Run: r.Run}.Offers(name) }

type overview struct {
	Summary summary
	Graph   graph
	Steps   waterfall
}

func (d *Dashboard) runPage(v *visit) error {
	bars, err := d.bars(v)
	if err != nil {
		return err
	}
	said, err := d.summarise(v)
	if err != nil {
		return err
	}
	return v.page("run", overview{said, drawGraph(v.run, bars), layOut(bars, v.run.Spent)})
}
