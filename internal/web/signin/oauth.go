package signin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"golang.org/x/oauth2"
)

// Forge is a forge at which people can sign in.
type Forge struct{ Name, Kind string }

// Forges lists them by name.
func (d *Door) Forges() (forges []Forge) {
	for _, name := range slices.Sorted(maps.Keys(d.options.Providers)) {
		if provider := d.options.Providers[name]; provider.OAuth() != nil {
			forges = append(forges, Forge{name, provider.Settings().Kind})
		}
	}
	return forges
}

// Callback is the address that a forge must know, to send people back to.
func Callback(address, forgeName string) string {
	return address + "/signin/" + forgeName + "/callback"
}

func (d *Door) client(r *http.Request, forgeName string) (*oauth2.Config, error) {
	if provider := d.options.Providers[forgeName]; provider == nil || provider.OAuth() == nil {
		return nil, errors.New("there is no sign-in at a forge of that name")
	}
	client := *d.options.Providers[forgeName].OAuth()
	client.RedirectURL = Callback(d.Address(r), forgeName)
	return &client, nil
}

func (d *Door) flowCookie() string { return d.cookie + "-flow" }

// Begin returns the forge's page to send someone to. They will come back to the request's "next".
func (d *Door) Begin(w http.ResponseWriter, r *http.Request, forgeName string) (string, error) {
	client, err := d.client(r, forgeName)
	if err != nil {
		return "", err
	}
	verifier := oauth2.GenerateVerifier()
	flow := d.claims(claims{Forge: forgeName, Next: d.Wanted(r)}, verifier, time.Now().Add(15*time.Minute))
	flow.ID = rand.Text()
	return client.AuthCodeURL(flow.ID, oauth2.S256ChallengeOption(verifier)), d.write(w, r, d.flowCookie(), flow)
}

// Finish takes the forge's callback, starts the session, and returns the page to go on to.
func (d *Door) Finish(w http.ResponseWriter, r *http.Request, forgeName string) (string, error) {
	client, err := d.client(r, forgeName)
	if err != nil {
		return "", err
	}
	flow, verifier, err := d.read(r, d.flowCookie())
	drop(w, d.flowCookie())
	switch {
	case err != nil || flow.Forge != forgeName || flow.ID != r.FormValue("state"):
		return "", errors.New("it was begun in another browser, or too long ago")
	case r.FormValue("code") == "":
		return "", errors.New("the forge did not grant it")
	}
	ctx, cancel := context.WithTimeout(r.Context(), 20*time.Second)
	defer cancel()
	token, err := client.Exchange(ctx, r.FormValue("code"), oauth2.VerifierOption(verifier))
	if err != nil {
		return "", fmt.Errorf("the forge gave no token: %w", err)
	}
	person, err := d.options.Providers[forgeName].Person(ctx, token.AccessToken)
	if err != nil {
		return "", fmt.Errorf("the forge did not say who you are: %w", err)
	}
	until := time.Now().Add(sessionLength)
	if !token.Expiry.IsZero() && token.Expiry.Before(until) {
		until = token.Expiry
	}
	defer d.Forget(w)
	return flow.Next, d.write(w, r, d.cookie, d.claims(claims{User: person, Forge: forgeName}, token.AccessToken, until))
}
