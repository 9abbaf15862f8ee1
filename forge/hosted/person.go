package hosted

import (
	"net/http"

	"proofmill/forge/ratelimit"
)

// AsPerson is the transport for calls with a person's own token. It shares no
// cache and no rate budget, since what one person may see another may not.
func AsPerson(token string) http.RoundTripper {
	account := &Account{Budget: &ratelimit.Memory{}, Cache: &Cache{}}
	return RoundTripper(func(req *http.Request) (*http.Response, error) {
		if token != "" {
			req = req.Clone(req.Context())
			req.Header.Set("Authorization", "Bearer "+token)
		}
		return account.RoundTrip(req)
	})
}
