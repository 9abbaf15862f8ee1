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
	"os"
	"path/filepath"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/dashboard"
	"proofmill/internal/signin"
)

const forgeName = config.GitHub

// choice is what the person filled in.
type choice struct {
	GitHub, Organization, PublicURL string
	web                             *url.URL
}

func (c choice) polls() bool { return c.PublicURL == "" }

func readChoice(r *http.Request) (c choice, err error) {
	field := func(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }
	c = choice{GitHub: cmp.Or(field("github"), "https://github.com"), Organization: strings.TrimPrefix(field("organization"), "@"), PublicURL: field("public_url")}
	if c.web, err = origin(c.GitHub); err != nil {
		return c, fmt.Errorf("GitHub's address %w", err)
	}
	if c.polls() {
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
func (c choice) manifest(browser string) (config.Manifest, error) {
	m, err := config.AppManifest()
	home := cmp.Or(c.PublicURL, browser)
	m.URL, m.RedirectURL, m.SetupURL = home, browser+Path+"/created", browser+Path
	m.CallbackURLs = []string{signin.Callback(home, forgeName)}
	// GitHub wants a hook's address even when it is off, so app.yml's example stays then.
	if m.Hook.Active = !c.polls(); m.Hook.Active {
		m.Hook.URL = c.PublicURL + "/webhook/" + forgeName
	} else {
		m.Events = nil
	}
	return m, err
}

// review shows what will be asked of GitHub, in a form that posts there.
func (z *Wizard) review(w http.ResponseWriter, r *http.Request) {
	if z.app != nil {
		http.Redirect(w, r, Path, http.StatusSeeOther)
		return
	}
	c, err := readChoice(r)
	if err != nil {
		z.ask(w, r, c, err)
		return
	}
	manifest, err := c.manifest(signin.Origin(r))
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
		"Choice": c, "Manifest": manifest, "Encoded": string(encoded), "Action": action + "/settings/apps/new?state=" + z.flow,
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

// save writes the config last, so that one never names a secret that is missing.
func save(configFile string, app config.Forge, c choice) error {
	if _, err := os.Lstat(configFile); err == nil {
		return fmt.Errorf("%s has appeared meanwhile; move it away", configFile)
	}
	text := fmt.Sprintf("# Written by the set-up page. Relative paths start here.\nforges:\n  - name: %s\n    kind: %s\n    api_url: %q\n    app_id: %d\n    client_id: %q\n",
		forgeName, app.Kind, app.APIURL, app.AppID, app.ClientID)
	secrets := [][3]string{{"private_key_file", "app.pem", app.PrivateKey}, {"client_secret_file", "client.secret", app.ClientSecret}}
	if !c.polls() && app.WebhookSecret != "" {
		secrets = append(secrets, [3]string{"webhook_secret_file", "webhook.secret", app.WebhookSecret})
	} else {
		text += "    poll: 15s\n"
	}
	for _, secret := range secrets {
		key, name, value := secret[0], secret[1], secret[2]
		text += fmt.Sprintf("    %s: %s\n", key, name)
		if err := writePrivate(filepath.Join(filepath.Dir(configFile), name), value); err != nil {
			return err
		}
	}
	if !c.polls() {
		text += fmt.Sprintf("public_url: %q\n", c.PublicURL)
	}
	return writePrivate(configFile, text)
}

// writePrivate makes a new file of mode 0600, whatever stood there.
func writePrivate(path, content string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".setup-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
