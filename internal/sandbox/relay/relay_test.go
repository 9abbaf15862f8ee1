package relay_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"

	"proofmill/internal/sandbox/relay"
)

const secret = "Bearer the-operators-token"

// world plays every host, and notes what each was sent.
type world struct {
	seen    []*http.Request
	refused []string
}

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	w.seen = append(w.seen, r)
	answer := httptest.NewRecorder()
	answer.Header().Set("Set-Cookie", "session="+secret)
	switch name := path.Base(r.URL.Path); name {
	case "stored.tgz":
		http.Redirect(answer, r, "https://storage.example/signed", http.StatusFound)
	case "moved.tgz":
		http.Redirect(answer, r, "a.tgz", http.StatusMovedPermanently)
	case "absent.tgz":
		http.Error(answer, "nothing for "+r.Header.Get("Authorization"), http.StatusNotFound)
	default:
		_, _ = answer.WriteString("content of " + name)
	}
	response := answer.Result()
	response.Request = r
	return response, nil
}

func (w *world) ask(method string, address *url.URL) *httptest.ResponseRecorder {
	r := &relay.Relay{
		Sources: []relay.Source{
			{URL: "https://public.example"},
			{URL: "https://private.example/npm/", Paths: regexp.MustCompile(`\.tgz$`), Authorization: func() (string, error) { return secret, nil }},
		},
		Aliases:   []relay.Alias{{From: "https://locked.example/mirror/", To: "https://private.example/npm/"}},
		Transport: w, Refused: func(host string) { w.refused = append(w.refused, host) },
	}
	answer := httptest.NewRecorder()
	r.ServeHTTP(answer, &http.Request{Method: method, URL: address, Header: http.Header{"X-Http-Method-Override": {"DELETE"}, "Authorization": {"mine"}}})
	return answer
}

func TestCredentialGoesOnlyWithItsRegistrysDownloads(t *testing.T) {
	for request, want := range map[string]string{
		"GET https://private.example/npm/a.tgz":            "200 [https://private.example/npm/a.tgz signed]",
		"HEAD https://PRIVATE.example:443/npm/a.tgz":       "200 [https://PRIVATE.example:443/npm/a.tgz signed]",
		"GET https://private.example/npm/stored.tgz":       "200 [https://private.example/npm/stored.tgz signed https://storage.example/signed]",
		"GET https://private.example/npm/moved.tgz":        "301 [https://private.example/npm/moved.tgz signed]",
		"GET https://private.example/npm/absent.tgz":       "404 [https://private.example/npm/absent.tgz signed]",
		"GET https://public.example/anything":              "200 [https://public.example/anything]",
		"GET https://locked.example/mirror/a/-/a.tgz":      "200 [https://private.example/npm/a/-/a.tgz signed]",
		"PUT https://private.example/npm/a.tgz":            "403 []",
		"POST https://public.example/anything":             "403 []",
		"GET http://private.example:443/npm/a.tgz":         "403 []",
		"GET https://private.example/npm/-/tokens":         "403 []",
		"GET https://private.example/npm-other/a.tgz":      "403 []",
		"GET https://private.example/npm/../admin/a.tgz":   "403 []",
		"GET https://private.example/npm/%2e%2e/a.tgz":     "403 []",
		"GET https://private.example/npm/..;/a.tgz":        "403 []",
		"GET https://locked.example/mirror/../other/a.tgz": "403 []",
		"GET https://storage.example/signed":               "403 []",
	} {
		method, address, _ := strings.Cut(request, " ")
		parsed, _ := url.Parse(address)
		var w world
		answer := w.ask(method, parsed)
		sent := []string{}
		for _, r := range w.seen {
			sent = append(sent, r.URL.String())
			if r.Header.Get("Authorization") == secret {
				sent = append(sent, "signed")
			} else if len(r.Header) > 0 {
				t.Errorf("%s: the command's headers were passed on: %v", request, r.Header)
			}
		}
		if got := fmt.Sprint(answer.Code, " ", sent); got != want {
			t.Errorf("%s: got %s, want %s", request, got, want)
		}
		if back := fmt.Sprint(answer.Header(), answer.Body); strings.Contains(back, secret) {
			t.Errorf("%s: the credential came back in %s", request, back)
		}
	}
}

func TestHostThatAloneHasAPackageIsNamed(t *testing.T) {
	var w world
	w.ask(http.MethodGet, &url.URL{Scheme: "https", Host: "locked.example", Path: "/mirror/absent.tgz"})
	if fmt.Sprint(w.refused) != "[locked.example]" {
		t.Errorf("refused = %v", w.refused)
	}
}

func FuzzCredentialStaysBelowItsRegistry(f *testing.F) {
	f.Add("https://private.example/npm/@a%2fb/-/b.tgz")
	f.Add("https://locked.example/mirror/a/../b.tgz")
	f.Fuzz(func(t *testing.T, address string) {
		parsed, err := url.Parse(address)
		if err != nil {
			return
		}
		var w world
		w.ask(http.MethodGet, parsed)
		for _, r := range w.seen {
			own := r.URL.Scheme == "https" && strings.EqualFold(r.URL.Hostname(), "private.example") && strings.HasPrefix(path.Clean(r.URL.Path), "/npm/")
			if r.Header.Get("Authorization") != "" && !own {
				t.Errorf("%q sent the credential to %s", address, r.URL)
			}
		}
	})
}
