// Package setup is the page that takes a new installation to a working GitHub App, or a bot on Gitea.
//
// Only the browser that first opened the printed link is let in. It registers
// one forge, never replaces a config, and is closed for good once that is heard from.
package setup

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/gorilla/mux"

	"proofmill/internal/cli/doctor"
	"proofmill/internal/operator"
	"proofmill/internal/web/dashboard"
	"proofmill/internal/web/signin"
)

// Path starts the address of every set-up page.
const Path = "/setup"

const cookieName = "proofmill-setup"

//go:embed setup.html
var pageText string

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"prose": dashboard.Prose, "sentence": sentence}).Parse(pageText))
})

func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

// Wizard is one installation's set-up.
type Wizard struct {
	// ConfigFile is where the config is written. The secrets go beside it.
	ConfigFile string
	// Examine checks this machine.
	Examine func(context.Context) []doctor.Diagnosis
	// Register ends GitHub's manifest flow.
	Register func(ctx context.Context, web *url.URL, code string) (settings operator.Forge, installURL string, err error)
	// Open makes an adapter for a forge that is not yet in the config.
	Open func(operator.Forge) (doctor.Host, error)
	// GoLive starts the service from ConfigFile. It is called again for as long as it fails.
	GoLive func() (doctor.Host, error)
	// Installed has the running service look for its repositories now.
	Installed func(context.Context) error
	// OperatorToken opens the running service's dashboard. A bot on Gitea brings no sign-in with it.
	OperatorToken func() string

	delivered atomic.Bool

	mu                  sync.Mutex
	link, session, flow string
	choice              choice
	// typed is the form as it was last sent, valid or not.
	typed                *choice
	typedKey, typedToken string
	// keptKeyFor is the agent that typedKey is for.
	keptKeyFor string
	doubt      error
	// app is set once GitHub has made the App.
	app        *operator.Forge
	installURL string
	// saved is set once the App's settings are on disk.
	saved bool
	// host is set once the service runs.
	host   doctor.Host
	closed bool
}

// Link returns the path that opens the page, once.
func (z *Wizard) Link() string {
	z.mu.Lock()
	defer z.mu.Unlock()
	z.link = rand.Text()
	return Path + "?token=" + z.link
}

// Delivered says that a delivery with the right signature arrived.
func (z *Wizard) Delivered() { z.delivered.Store(true) }

// Handler serves Path and what is below it.
func (z *Wizard) Handler() http.Handler {
	routes := mux.NewRouter()
	routes.Handle(Path, z.admitted(z.show)).Methods(http.MethodGet)
	routes.Handle(Path, z.admitted(z.review)).Methods(http.MethodPost)
	routes.Handle(Path+"/created", z.admitted(z.created)).Methods(http.MethodGet)
	return dashboard.Guard(routes)
}

func same(given, secret string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// admitted also serialises requests.
func (z *Wizard) admitted(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		z.mu.Lock()
		defer z.mu.Unlock()
		switch cookie, err := r.Cookie(cookieName); {
		case z.closed:
			render(w, http.StatusNotFound, "closed", nil)
		case err == nil && same(cookie.Value, z.session):
			next(w, r)
		case same(r.URL.Query().Get("token"), z.link):
			z.link, z.session = "", rand.Text()
			http.SetCookie(w, &http.Cookie{
				Name: cookieName, Value: z.session, Path: Path, HttpOnly: true, SameSite: http.SameSiteLaxMode,
				Secure: strings.HasPrefix(signin.Origin(r), "https:"),
			})
			http.Redirect(w, r, Path, http.StatusSeeOther)
		default:
			render(w, http.StatusUnauthorized, "locked", nil)
		}
	}
}

func render(w http.ResponseWriter, status int, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pages().ExecuteTemplate(w, name, data) // the reader has gone
}

func (z *Wizard) show(w http.ResponseWriter, r *http.Request) {
	if z.app != nil {
		z.progress(w, r)
		return
	}
	suggested := choice{GitHub: "https://github.com", Agent: likelyAgent()}
	if origin, err := url.Parse(signin.Origin(r)); err == nil && origin.Scheme == "https" {
		suggested.PublicURL = origin.String()
	}
	if z.typed != nil {
		suggested = *z.typed
	}
	if chosen := r.URL.Query().Get("forge"); chosen != "" {
		suggested.OnGitea = chosen == operator.Gitea
	}
	z.ask(w, r, suggested, nil)
}

func (z *Wizard) ask(w http.ResponseWriter, r *http.Request, c choice, problem error) {
	status := http.StatusOK
	if problem != nil {
		status = http.StatusBadRequest
	}
	diagnoses := z.Examine(r.Context())
	view := map[string]any{"Choice": c, "Problem": problem, "Diagnoses": diagnoses, "OfferPolling": errors.Is(problem, errUnreachable), "KeyKept": z.keptKeyFor != ""}
	view["TokenKept"] = z.typedToken != ""
	if needsAgent() { // then the form is that check's remedy
		view["Agents"], view["Diagnoses"] = agentOptions, slices.DeleteFunc(diagnoses, func(diagnosis doctor.Diagnosis) bool { return diagnosis.Name == "agent" })
	}
	render(w, status, "ask", view)
}

// progress starts the service if it does not run yet, and says how far GitHub has come.
func (z *Wizard) progress(w http.ResponseWriter, r *http.Request) {
	view := map[string]any{"Install": z.installURL, "Config": z.ConfigFile, "Polling": z.polls(), "Choice": z.choice, "Doubt": z.doubt}
	if err := z.start(); err != nil {
		view["Problem"], view["Saved"] = err, z.saved
		render(w, http.StatusOK, "stuck", view)
		return
	}
	repos, err := z.host.Repositories(r.Context())
	z.closed = len(repos) > 0 && (z.polls() || z.delivered.Load())
	if z.closed {
		err = z.Installed(r.Context())
	}
	view["Repos"], view["More"], view["Problem"] = repos[:min(len(repos), 5)], max(len(repos)-5, 0), err
	view["Delivered"], view["Done"] = z.delivered.Load(), z.closed
	// Reloading while the person chooses on GitHub would only take the focus off the button.
	if !z.closed && (len(repos) > 0 || r.URL.Query().Has("installation_id")) {
		w.Header().Set("Refresh", "2")
	}
	page := "progress"
	if z.choice.OnGitea {
		page, view["Dashboard"] = "gitea", signin.Link(z.choice.browser, z.OperatorToken())
	}
	render(w, http.StatusOK, page, view)
}

func (z *Wizard) start() (err error) {
	if !z.saved {
		if err := z.save(); err != nil {
			return err
		}
		z.saved = true
	}
	if z.host == nil {
		z.host, err = z.GoLive()
	}
	return err
}
