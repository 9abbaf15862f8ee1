package setup

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"proofmill/internal/operator"
	"proofmill/internal/web/dashboard"
	"proofmill/internal/web/signin"
)

// manifest sends the browser back to where it is now, which need not be the public address.
func (c choice) manifest() (operator.Manifest, error) {
	m, err := operator.AppManifest()
	m.URL, m.RedirectURL, m.SetupURL = c.Home(), c.browser+Path+"/created", c.browser+Path
	m.CallbackURLs = []string{signin.Callback(c.Home(), operator.GitHub)}
	m.Hook = &operator.Hook{URL: c.PublicURL + "/webhook/" + operator.GitHub, Active: true}
	if c.PublicURL == "" {
		m.Hook, m.Events = nil, nil
		delete(m.Permissions, "merge_queues") // it serves only to be sent an event
	}
	return m, err
}

// review takes the form, and shows a second form with what will be asked of GitHub, which posts there.
func (z *Wizard) review(w http.ResponseWriter, r *http.Request) {
	if z.app != nil {
		http.Redirect(w, r, Path, http.StatusSeeOther)
		return
	}
	var doubt error
	c, err := readChoice(r)
	z.keepSecrets(r, c)
	if err == nil && c.Agent != "" {
		doubt, err = z.takeAgentKey(r, c)
	}
	z.typed = &c
	if err == nil && c.OnGitea {
		err = z.connectGitea(r, c)
	}
	if err != nil {
		z.ask(w, r, c, err)
		return
	}
	z.doubt = doubt
	if c.OnGitea {
		http.Redirect(w, r, Path, http.StatusSeeOther)
		return
	}
	manifest, err := c.manifest()
	if err != nil {
		z.ask(w, r, c, err)
		return
	}
	z.choice, z.flow = c, rand.Text()
	action := c.web.String()
	if c.Organization != "" {
		action += "/organizations/" + url.PathEscape(c.Organization)
	}
	encoded, _ := json.Marshal(manifest) // plain data
	w.Header().Set("Content-Security-Policy", dashboard.Policy+" "+c.web.String())
	render(w, http.StatusOK, "review", map[string]any{
		"Choice": c, "Doubt": doubt, "Manifest": manifest, "Encoded": string(encoded), "Action": action + "/settings/apps/new?state=" + z.flow,
	})
}

// created is where GitHub sends the browser with the new App's code.
func (z *Wizard) created(w http.ResponseWriter, r *http.Request) {
	if z.app == nil {
		if !same(r.FormValue("state"), z.flow) {
			z.ask(w, r, z.choice, errors.New("that answer of GitHub's is not for the form last sent from here; start again"))
			return
		}
		// The code works once, so closing the tab must not lose the key.
		app, installURL, err := z.Register(context.WithoutCancel(r.Context()), z.choice.web, r.FormValue("code"))
		if err != nil {
			z.ask(w, r, z.choice, remedied("GitHub did not hand over the App; reload to try again", err, "if that fails too, delete the App there and start again"))
			return
		}
		z.app, z.installURL = &app, installURL
		_ = z.start() // the next page tries again, and says why it failed
	}
	http.Redirect(w, r, Path, http.StatusSeeOther)
}
