package dashboard

import (
	"net/http"

	"github.com/gorilla/mux"

	"proofmill/internal/web/signin"
)

type signInView struct {
	Forges        []string
	Next, Problem string
	// Home is where the forge sends people back to. Signing in must begin there too, or its cookie is lost.
	Home string
}

func (d *Dashboard) signIn(v *visit) error {
	view := signInView{Forges: d.Door.Forges(), Next: signin.Next(v.Request), Home: d.Door.Address(v.Request)}
	token := v.FormValue("token")
	if token == "" {
		return v.page("signin", view)
	}
	if d.Door.AdmitOperator(v.w, v.Request, token) != nil {
		view.Problem = "That link is not this installation's, or was not copied whole."
		return v.render(http.StatusUnauthorized, "signin", view)
	}
	return v.redirect(view.Next)
}

// following sends the browser where one leg of OAuth leads.
func (d *Dashboard) following(leg func(http.ResponseWriter, *http.Request, string) (string, error)) handler {
	return func(v *visit) error {
		address, err := leg(v.w, v.Request, mux.Vars(v.Request)["forge"])
		if err != nil {
			view := signInView{d.Door.Forges(), "/", "Signing in did not work: " + err.Error() + ".", d.Door.Address(v.Request)}
			return v.render(http.StatusUnauthorized, "signin", view)
		}
		return v.redirect(address)
	}
}

func (d *Dashboard) signOut(v *visit) error {
	if err := d.Door.SignOut(v.w, v.Request); err != nil {
		return err
	}
	return v.redirect("/signin")
}
