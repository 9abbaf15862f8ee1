package signin

import (
	"net/http"
	"strings"
	"time"
)

func (d *Door) wantedCookie() string { return d.cookie + "-next" }

// Remember keeps the page that a request names as "next", for a sign-in that takes a second try or goes by the operator's link.
func (d *Door) Remember(w http.ResponseWriter, r *http.Request) error {
	if r.FormValue("next") == "" {
		return nil
	}
	return d.write(w, r, d.wantedCookie(), d.claims(claims{Next: d.Wanted(r)}, "", time.Now().Add(time.Hour)))
}

// Forget is for someone who has been sent on to the page that they wanted.
func (d *Door) Forget(w http.ResponseWriter) { drop(w, d.wantedCookie()) }

// Wanted is the request's "next", or else the remembered one. If that is no page of this service, it is the first page.
func (d *Door) Wanted(r *http.Request) string {
	next := r.FormValue("next")
	if remembered, _, err := d.read(r, d.wantedCookie()); next == "" && err == nil {
		next = remembered.Next
	}
	odd := strings.ContainsFunc(next, func(c rune) bool { return c <= ' ' || c == '\\' })
	if odd || len(next) > 1000 || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") {
		return "/"
	}
	return next
}
