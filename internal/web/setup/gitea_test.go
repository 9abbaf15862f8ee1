package setup_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"proofmill/forge/gitea"
	"proofmill/internal/cli/doctor"
	"proofmill/internal/operator"
	"proofmill/internal/web/setup"
)

func TestTroubleWithGiteaHasARemedyAndKeepsWhatWasTyped(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "token pasted-once" {
			t.Errorf("the token was not kept: %q", r.Header.Get("Authorization"))
		}
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, `{"message": "token does not have at least one of required scope(s), required=[read:user]"}`)
	}))
	defer plain.Close()
	selfSigned := httptest.NewUnstartedServer(http.NotFoundHandler())
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()

	s := newSession(t)
	s.wizard.Open = func(settings operator.Forge) (doctor.Host, error) { return gitea.New(settings, nil) }
	s.expect(setup.Path, "forge=gitea&token=pasted-once&public_url=https://mill.example/path", http.StatusBadRequest)
	for address, remedy := range map[string]string{
		selfSigned.URL:                           "SSL_CERT_FILE",
		strings.TrimPrefix(plain.URL, "http://"): "start the address with http://",
		plain.URL:                                "Make a token with the scopes",
	} {
		page := s.expect(setup.Path, "forge=gitea&gitea="+url.QueryEscape(address), http.StatusBadRequest)
		if !strings.Contains(page, remedy) || !strings.Contains(page, `value="`+address+`"`) || strings.Contains(page, "pasted-once") {
			t.Errorf("for %s, the page lacks %q or the address, or shows the token:\n%s", address, remedy, page)
		}
	}
}
