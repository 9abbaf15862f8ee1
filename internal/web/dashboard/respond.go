package dashboard

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"

	"proofmill/forge"
	"proofmill/internal/web/signin"
)

const apiRoot = "/api/v1"

//go:embed pages static
var files embed.FS

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(helpers()).ParseFS(files, "pages/*.html"))
})

// Static serves the style sheet, the script and the icon under /static/.
func Static() http.Handler { return http.FileServerFS(files) }

// problem is an answer that the person asking can do something about.
type problem struct {
	Status int    `json:"-"`
	Title  string `json:"error"`
	Remedy string `json:"remedy"`
}

func (p *problem) Error() string { return p.Title }

var (
	errNoPage     = &problem{http.StatusNotFound, "There is no such page", "Check the address, or start from the list of runs."}
	errSetUp      = &problem{http.StatusNotFound, "Set-up is closed", "proofmill is running. Put the label `proofmill` on an issue to start a run."}
	errNoRun      = &problem{http.StatusNotFound, "There is no such run", "The address may be wrong, or the run may be in a repository that you cannot read."}
	errNoFile     = &problem{http.StatusNotFound, "That file is not kept", "The run has not made it, or it was pruned."}
	errNeedsWrite = &problem{http.StatusForbidden, "This needs write access", "Transcripts, abort and retry are for those who can write to the repository."}
	errSignedOut  = &problem{http.StatusUnauthorized, "Not signed in", "Send the token from `proofmill view --link` as `Authorization: Bearer TOKEN`."}
	errForge      = &problem{http.StatusBadGateway, "The forge does not answer", "It says what you may see, so nothing is shown without it. Try again in a minute."}
	errInternal   = &problem{http.StatusInternalServerError, "Something went wrong", "The service's log says what. Try again, or tell its operator."}
)

func (d *Dashboard) explain(v *visit, err error) {
	said, known := errors.AsType[*problem](err)
	_, unavailable := errors.AsType[*forge.UnavailableError](err)
	switch {
	case errors.Is(err, signin.ErrSignedOut) && !v.isAPI():
		_ = v.redirect("/signin?next=" + url.QueryEscape(v.comeBackTo()))
		return
	case errors.Is(err, signin.ErrSignedOut):
		v.w.Header().Set("WWW-Authenticate", "Bearer")
		said = errSignedOut
	case !known:
		d.Log.Warn("a page could not be made", "path", v.URL.Path, "error", err)
		said = errInternal
		if unavailable {
			said = errForge
		}
	}
	if v.isAPI() {
		_ = v.json(said.Status, said)
	} else if v.render(said.Status, "problem", said) != nil {
		http.Error(v.w, said.Title, said.Status)
	}
}

func (v *visit) comeBackTo() string {
	if v.Method == http.MethodPost { // a button of a run's page
		return path.Dir(v.URL.Path)
	}
	return v.URL.RequestURI()
}

func (v *visit) isAPI() bool { return strings.HasPrefix(v.URL.Path, apiRoot+"/") }

// number reads a parameter that is a count; anything else is 0.
func (v *visit) number(name string) int {
	n, _ := strconv.ParseUint(v.FormValue(name), 10, 30)
	return int(n)
}

func (v *visit) redirect(address string) error {
	http.Redirect(v.w, v.Request, address, http.StatusSeeOther)
	return nil
}

// frame is what every template is given.
type frame struct {
	Page, Viewer string
	// Run is set on a run's pages.
	Run runView
	It  any
	// Flags are for the operator's command lines; nobody else is told where the data is.
	Flags []string
}

func (v *visit) page(name string, it any) error { return v.render(http.StatusOK, name, it) }

func (v *visit) render(status int, name string, it any) error {
	data := frame{Page: name, Viewer: v.viewer.Login, It: it}
	if v.viewer.Login != "" && v.viewer.Forge == "" {
		data.Flags = v.flags
	}
	if status == http.StatusOK {
		data.Run = v.runView()
	}
	var page bytes.Buffer
	if err := pages().ExecuteTemplate(&page, name+".html", data); err != nil {
		return err
	}
	return v.send(status, "text/html; charset=utf-8", page.Bytes())
}

func (v *visit) json(status int, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return v.send(status, "application/json", append(body, '\n'))
}

func (v *visit) send(status int, contentType string, body []byte) error {
	v.w.Header().Set("Content-Type", contentType)
	v.w.WriteHeader(status)
	_, _ = v.w.Write(body) // the reader has gone
	return nil
}
