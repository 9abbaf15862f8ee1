package dashboard

import (
	"net/http"
	"strconv"

	"github.com/gorilla/mux"

	"proofmill/internal/workflow/command"
)

func (d *Dashboard) act(v *visit) (err error) {
	asked := command.Command{Name: command.Name(mux.Vars(v.Request)["command"]), Text: v.PostFormValue("hint")}
	if asked.Name == command.Retry && v.run.Local() {
		return &problem{http.StatusConflict, "A local run goes on in a terminal", "Run " + v.runView().Say("retry") + "."}
	}
	if v.outdated(asked.Name) {
		return v.showRun()
	}
	_, declined := d.Runner.Command(v.Context(), v.run.ID, asked, v.viewer.User)
	if v.run, err = d.Store.Run(v.Context(), v.run.ID); err != nil {
		return err
	}
	if declined != nil && !v.outdated(asked.Name) { // or else the other click of two won
		return &problem{http.StatusConflict, "That was not done", declined.Error()}
	}
	return v.showRun()
}

// outdated reports whether a button was pressed on a page that the run has since left behind, as the second
// of two clicks is. Obeying the click would plan again, or stop the attempt that a retry has just begun.
func (v *visit) outdated(name command.Name) bool {
	seen := v.PostFormValue("endings")
	if seen == "" {
		return false
	}
	offered := v.run.Active()
	if name == command.Retry {
		offered = runView{Run: v.run}.CanRetry()
	}
	return !offered || seen != strconv.Itoa(v.run.Endings)
}

func (v *visit) showRun() error {
	if v.isAPI() {
		return runJSON(v)
	}
	return v.redirect("/runs/" + v.run.ID)
}
