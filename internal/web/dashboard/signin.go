package dashboard

import (
	"net/http"

	"github.com/gorilla/mux"

	"proofmill/internal/web/signin"
)

type signInView struct {
	Forges        []signin.Forge
	Next, Problem string
	// Home is where the forge sends people back to. Signing in must begin there too, or its cookie is lost.
	Home string
}

func (d *Dashboard) askToSignIn(v *visit, status int, problem string) error {
	return v.render(status, "signin", signInView{d.Door.Forges(), d.Door.Wanted(v.Request), problem, d.Door.Address(v.Request)})
}

func (d *Dashboard) signIn(v *visit) error {
	token := v.FormValue("token")
	if token == "" {
		if err := d.Door.Remember(v.w, v.Request); err != nil {
			return err
		}
		return d.askToSignIn(v, http.StatusOK, "")
	}
	if d.Door.AdmitOperator(v.w, v.Request, token) != nil {
		return d.askToSignIn(v, http.StatusUnauthorized, "That link is not this installation's, or was not copied whole.")
	}
	d.Door.Forget(v.w)
	return v.redirect(d.Door.Wanted(v.Request))
}

// following sends the browser where one leg of OAuth leads.
func (d *Dashboard) following(leg func(http.ResponseWriter, *http.Request, string) (string, error)) handler {
	return func(v *visit) error {
		address, err := leg(v.w, v.Request, mux.Vars(v.Request)["forge"])
		if err != nil {
			return d.askToSignIn(v, http.StatusUnauthorized, "Signing in did not work: "+err.Error()+".")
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
