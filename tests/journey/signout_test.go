package journey_test

import (
	"net/http"
	"strings"

	"proofmill/internal/testkit/harness"
)

// visit follows no redirect, and sends only the cookies that it is given.
func (w *world) visit(method, path string, cookies []*http.Cookie) (status int, set []*http.Cookie) {
	req, err := http.NewRequest(method, w.service.URL+path, nil)
	harness.Must(w.T, err)
	for _, cookie := range cookies {
		req.AddCookie(cookie)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	harness.Must(w.T, err)
	defer resp.Body.Close()
	return resp.StatusCode, resp.Cookies()
}

var sessions = []scenario{
	{name: "a copy of a cookie is of no use after signing out, to any process", play: func(w *world) {
		w.planned()
		link, err := w.service.Command("view", "--link").Output()
		harness.Must(w.T, err)
		signIn, abort := strings.TrimSpace(string(link[strings.Index(string(link), "/signin"):])), "/api/v1/runs/"+w.runID()+"/abort"
		_, copied := w.visit(http.MethodGet, signIn, nil)
		_, other := w.visit(http.MethodGet, signIn, nil)
		w.visit(http.MethodPost, "/signout", copied)
		w.service.Stop()
		w.service.Start()
		status, _ := w.visit(http.MethodPost, abort, copied)
		w.equal("aborting with the copy", status, http.StatusUnauthorized)
		status, _ = w.visit(http.MethodPost, abort, other)
		w.equal("aborting in another session", status, http.StatusOK)
	}},
}
