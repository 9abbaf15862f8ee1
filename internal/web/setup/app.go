package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"proofmill/internal/operator"
	"proofmill/internal/web/dashboard"
	"proofmill/internal/web/signin"
)

const forgeName = operator.GitHub

// choice is what the person filled in.
type choice struct {
	GitHub, Organization, PublicURL string
	// Agent is empty when the service finds its own, or the config is to name one.
	Agent string
	// Workspace is for a model key that belongs to several.
	Workspace string
	web       *url.URL
	// browser is where the person reaches this service now.
	browser string
}

// Home is the dashboard's address. On a laptop, links to it work for the one who set it up.
func (c choice) Home() string { return cmp.Or(c.PublicURL, c.browser) }

func readChoice(r *http.Request) (c choice, err error) {
	field := func(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }
	c = choice{
		GitHub: cmp.Or(field("github"), "https://github.com"), Organization: strings.TrimPrefix(field("organization"), "@"),
		PublicURL: field("public_url"), Agent: field("agent"), Workspace: field("workspace"), browser: signin.Origin(r),
	}
	if c.web, err = origin(c.GitHub); err != nil {
		return c, fmt.Errorf("GitHub's address %w", err)
	}
	if c.PublicURL == "" {
		return c, nil
	}
	public, err := origin(c.PublicURL)
	if err != nil {
		return c, fmt.Errorf("the public address %w", err)
	}
	if isLoopback(public) && !isLoopback(c.web) {
		return c, errors.New("GitHub cannot reach this machine's own address; leave the public address empty, and proofmill will poll")
	}
	c.PublicURL = public.String()
	return c, nil
}

// origin is strict about the host, which goes into a header and into YAML.
func origin(address string) (*url.URL, error) {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(strings.ToLower(strings.TrimRight(address, "/")))
	if err != nil || parsed.Hostname() == "" || parsed.String() != parsed.Scheme+"://"+parsed.Host ||
		parsed.Scheme != "https" && parsed.Scheme != "http" || strings.Trim(parsed.Host, "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") != "" {
		return nil, errors.New("must be like https://HOST, with no path")
	}
	return parsed, nil
}

func isLoopback(address *url.URL) bool {
	host := address.Hostname()
	return host == "localhost" || host == "::1" || strings.HasPrefix(host, "127.")
}

// manifest sends the browser back to where it is now, which need not be the public address.
func (c choice) manifest() (operator.Manifest, error) {
	m, err := operator.AppManifest()
	m.URL, m.RedirectURL, m.SetupURL = c.Home(), c.browser+Path+"/created", c.browser+Path
	m.CallbackURLs = []string{signin.Callback(c.Home(), forgeName)}
	if m.Hook = (&operator.Hook{URL: c.PublicURL + "/webhook/" + forgeName, Active: true}); c.PublicURL == "" {
		m.Hook, m.Events = nil, nil
	}
	return m, err
}

// review shows what will be asked of GitHub, in a form that posts there.
func (z *Wizard) review(w http.ResponseWriter, r *http.Request) {
	if z.app != nil {
		http.Redirect(w, r, Path, http.StatusSeeOther)
		return
	}
	var doubt error
	c, err := readChoice(r)
	if err == nil && c.Agent != "" {
		doubt, err = z.keepAgentKey(r.Context(), c, strings.TrimSpace(r.PostFormValue("key")))
	}
	if err != nil {
		z.ask(w, r, c, err)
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
			z.ask(w, r, z.choice, fmt.Errorf("GitHub did not hand over the App: %w; reload to try again, or delete the App there and start again", err))
			return
		}
		z.app, z.installURL = &app, installURL
		_ = z.start() // the next page tries again, and says why it failed
	}
	http.Redirect(w, r, Path, http.StatusSeeOther)
}
