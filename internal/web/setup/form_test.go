package setup_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"proofmill/internal/web/setup"
)

var pastedOrganizations = []string{
	"acme", " @acme ", "acme/", "acme/pager", "github.com/acme", "https://github.com/acme/", "https://github.com/acme?tab=repositories",
	"https://github.com/orgs/acme/people", "https://github.com/organizations/acme/settings/profile", "git@github.com:acme/pager.git", "http://localhost:3000/acme",
}

func TestAnOrganizationIsTakenAsPasted(t *testing.T) {
	s := newSession(t)
	for _, pasted := range pastedOrganizations {
		if action, _ := s.review("organization=" + url.QueryEscape(pasted)); !strings.HasPrefix(action, "https://github.com/organizations/acme/settings/") {
			t.Errorf("%q posts to %s", pasted, action)
		}
	}
	for _, pasted := range []string{"Acme Inc", "https://github.com/", "/"} {
		s.expect(setup.Path, "organization="+url.QueryEscape(pasted), http.StatusBadRequest)
	}
}

func TestAPrivateAddressIsOfferedPolling(t *testing.T) {
	s := newSession(t)
	for _, address := range []string{"192.168.1.5:8080", "10.0.0.2", "100.100.1.1", "[fd00::1]", "mill.local", "mill", "mill.home.arpa", "localhost"} {
		form := "public_url=" + url.QueryEscape(address)
		if page := s.expect(setup.Path, form, http.StatusBadRequest); !strings.Contains(page, "Poll instead") {
			t.Errorf("%s is not offered polling", address)
		}
		if _, manifest := s.review(form + "&poll=yes"); manifest.Get("hook_attributes").Exists() {
			t.Errorf("%s still gets deliveries", address)
		}
	}
	if _, manifest := s.review("github=git.example&public_url=10.0.0.2"); !manifest.Get("hook_attributes").Exists() {
		t.Error("an Enterprise server may share the private network")
	}
}

func TestBackKeepsWhatWasTyped(t *testing.T) {
	s := newSession(t)
	s.review("github=git.example&organization=acme&public_url=mill.example")
	page := s.expect(setup.Path, "", http.StatusOK)
	for _, typed := range []string{`value="git.example"`, `value="acme"`, `value="https://mill.example"`} {
		if !strings.Contains(page, typed) {
			t.Errorf("%s is lost", typed)
		}
	}
}
