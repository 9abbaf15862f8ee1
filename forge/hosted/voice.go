package hosted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"proofmill/forge"
)

// voice is how far an error's body shows that the forge wrote it, and not a proxy in front of it.
type voice int

const (
	// foreign is not in the form of an API's error at all.
	foreign voice = iota
	// plausible is JSON with a message, which gateways send too.
	plausible
	// own has the link to the API's manual that GitHub and Gitea add.
	own
)

func (a answer) voice() voice {
	var said struct {
		Message *string
		Manual  string `json:"documentation_url"`
		URL     string
	}
	switch {
	case json.Unmarshal(a.body, &said) != nil || said.Message == nil:
		return foreign
	case said.Manual != "" || strings.HasSuffix(said.URL, "/api/swagger"):
		return own
	}
	return plausible
}

// isPage is true of a page for people, such as a proxy's notice of maintenance.
func (a answer) isPage() bool {
	return a.status == http.StatusOK && strings.HasPrefix(a.header.Get("Content-Type"), "text/html")
}

func notTheForge(status int) error {
	return &forge.UnavailableError{Cause: fmt.Errorf("something other than its API answered %d; check its address, and any proxy in front of it", status)}
}

// weigh treats a refusal as transient unless it comes from the forge itself and is likely to last.
func (a *Account) weigh(req *http.Request, got answer, refusal *Refusal) error {
	voice := got.voice()
	switch {
	case got.status != http.StatusUnprocessableEntity && strings.Contains(strings.ToLower(refusal.Message), "archived"):
		return &forge.UnavailableError{Cause: fmt.Errorf("the repository is archived (%d)", got.status)}
	case voice == own, voice == plausible && a.Landmark == "", got.status == http.StatusUnauthorized, got.status == http.StatusRequestEntityTooLarge:
		return refusal
	case refusal.missing() && a.isThere(req):
		refusal.doubtful = voice == foreign // as for a route that an older server lacks
		return refusal
	case refusal.missing(), voice == foreign:
		return notTheForge(got.status)
	}
	return refusal
}

// isThere requests the landmark with a request's credentials, to tell an outage from a missing resource.
func (a *Account) isThere(like *http.Request) bool {
	req, err := http.NewRequestWithContext(like.Context(), http.MethodGet, a.Landmark, nil)
	if err != nil || a.Landmark == "" {
		return false
	}
	req.Header.Set("Authorization", like.Header.Get("Authorization"))
	got, err := exchange(req)
	return err == nil && got.status == http.StatusOK && !got.isPage()
}
