package dashboard_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"proofmill/internal/testkit/harness"
)

func TestSigningInLeadsBackToThePageAskedFor(t *testing.T) {
	s, _, _ := withRun(t, "")
	v := s.stranger()
	v.get(v.get("/runs/r1/plan").header.Get("Location")).holds("/signin/github?next=%2fruns%2fr1%2fplan", "Sign in with GitHub")
	v.get(v.callback("reader", "/runs/r1/plan")).says("Location", "/runs/r1/plan")
	v.get("/runs/r1/plan").is(http.StatusOK).holds("reader", "Sign out")
	v.do(http.MethodPost, "/signout").is(http.StatusSeeOther)
	v.get("/api/v1/runs").is(http.StatusUnauthorized)

	for _, elsewhere := range []string{"https://other.example", "//other.example", `/\other.example`, "/\t/other.example", `/./\other.example`} {
		if to := v.get(v.callback("reader", elsewhere)).header.Get("Location"); to != "/" {
			t.Errorf("asked to go on to %q, it leads to %q", elsewhere, to)
		}
	}
}

func TestThePageAskedForOutlastsADetour(t *testing.T) {
	s, _, _ := withRun(t, "")
	v := s.stranger()
	v.get(v.get("/runs/r1/diff").header.Get("Location"))
	v.get(v.callback("", "/runs/r1/diff")).is(http.StatusUnauthorized).holds("next=%2fruns%2fr1%2fdiff")
	for _, want := range []string{"/runs/r1/diff", "/"} {
		if to := v.get("/signin?token=" + operatorToken).header.Get("Location"); to != want {
			t.Errorf("the operator's link leads to %q, want %q", to, want)
		}
	}
	s.stranger().do(http.MethodPost, "/runs/r1/abort").says("Location", "next=%2Fruns%2Fr1")
}

func TestACallbackCountsOnlyOnceAndInTheBrowserThatBegan(t *testing.T) {
	s, _, _ := withRun(t, "")
	v, other := s.stranger(), s.stranger()
	callback := v.callback("writer", "/")
	other.get(callback).is(http.StatusUnauthorized).holds("another browser")
	other.callback("reader", "/")
	other.get(callback).is(http.StatusUnauthorized).holds("another browser")
	other.get(other.callback("", "/")).is(http.StatusUnauthorized).holds("did not grant")
	other.get(strings.Replace(other.callback("reader", "/"), "code=", "code=x", 1)).is(http.StatusUnauthorized).holds("bad_verification_code")
	other.get("/signin/unknown").is(http.StatusUnauthorized)
	other.get("/api/v1/runs").is(http.StatusUnauthorized)
	v.get(callback).is(http.StatusSeeOther)
	v.get(callback).is(http.StatusUnauthorized)
}

func TestTheOperatorsLink(t *testing.T) {
	s, _, _ := withRun(t, "")
	v := s.stranger()
	v.get("/signin?token=" + operatorToken[1:]).is(http.StatusUnauthorized)
	v.get("/runs/r1").is(http.StatusSeeOther)
	v.get("/signin?next=/runs/r1&token="+operatorToken).says("Location", "/runs/r1").says("Set-Cookie", "HttpOnly; SameSite=Lax")
	v.get("/runs/r1/steps/1").is(http.StatusOK)
	v.sending("X-Forwarded-Proto", "https").get("/signin?token="+operatorToken).says("Set-Cookie", "Secure")
}

func TestASessionCannotBeForgedOrRead(t *testing.T) {
	s, _, _ := withRun(t, "")
	v, encode := s.stranger(), base64.RawURLEncoding.EncodeToString
	flow, err := http.ParseSetCookie(v.get("/signin/github").header.Get("Set-Cookie"))
	harness.Must(t, err)
	session, err := http.ParseSetCookie(v.get(v.callback("reader", "/")).header.Values("Set-Cookie")[1])
	harness.Must(t, err)
	parts := strings.Split(session.Value, ".")
	claims, err := base64.RawURLEncoding.DecodeString(parts[1])
	harness.Must(t, err)
	if strings.Contains(string(claims), "ghu_") || strings.Contains(string(claims), encode([]byte("ghu"))+"X") {
		t.Errorf("the session shows the forge's token: %s", claims)
	}
	for value, status := range map[string]int{
		session.Value: http.StatusOK,
		flow.Value:    http.StatusUnauthorized,
		encode([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".":                                                  http.StatusUnauthorized,
		parts[0] + "." + encode([]byte(strings.Replace(string(claims), "reader", "writer", 1))) + "." + parts[2]: http.StatusUnauthorized,
	} {
		s.stranger().sending("Cookie", session.Name+"="+value).get("/api/v1/runs").is(status)
	}
	newSite(t).stranger().sending("Cookie", session.Name+"="+session.Value).get("/api/v1/runs").is(http.StatusUnauthorized)
}
