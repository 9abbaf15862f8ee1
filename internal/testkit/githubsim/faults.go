package githubsim

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http"
	"time"
)

// Call is a request as a hook sees it.
type Call struct {
	Method string
	// Route is the API's path template, such as /repos/{owner}/{repo}/pulls, or "git".
	Route string
	// Write is set for a call that creates or changes content, and for a push.
	Write bool
	// Applied is set when the hook is called again after a write, before its answer is sent.
	Applied bool
}

// Fault replaces a call's answer. The zero Fault lets it through.
type Fault struct {
	Status  int
	Message string
	Header  map[string]string
	// HangUp closes the connection without an answer.
	HangUp bool
	// Body, if set, is sent as it is, as by a proxy in front of GitHub.
	Body string
}

// Outage is a server error.
var Outage = Fault{Status: http.StatusBadGateway, Message: "Server Error"}

// SecondaryLimit asks for a wait.
func SecondaryLimit(wait time.Duration) Fault {
	return Fault{
		Status: http.StatusForbidden, Message: "You have exceeded a secondary rate limit.",
		Header: map[string]string{"Retry-After": fmt.Sprint(int(wait.Seconds()))},
	}
}

// PrimaryLimit says that the quota is used up until a time.
func PrimaryLimit(reset time.Time) Fault {
	return Fault{
		Status: http.StatusForbidden, Message: "API rate limit exceeded for installation.",
		Header: map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": fmt.Sprint(reset.Unix())},
	}
}

// Intercept has hook called before every call, and again after each write. It
// may block or use the Sim, and is called from many goroutines. Nil removes it.
func (s *Sim) Intercept(hook func(Call) Fault) {
	defer s.lock()()
	s.hook = hook
}

// disturbed reports whether the hook answered in the simulator's place.
func (s *Sim) disturbed(w http.ResponseWriter, call Call) bool {
	unlock := s.lock()
	hook := s.hook
	unlock()
	if hook == nil {
		return false
	}
	fault := hook(call)
	if fault.HangUp {
		panic(http.ErrAbortHandler)
	}
	if fault.Status == 0 {
		return false
	}
	for name, value := range fault.Header {
		w.Header().Set(name, value)
	}
	if fault.Body == "" {
		w.Header().Set("Content-Type", "application/json")
		fault.Body = fmt.Sprintf(`{"message": %q, "documentation_url": "https://docs.github.com/rest"}`, fault.Message)
	}
	w.WriteHeader(fault.Status)
	fmt.Fprint(w, fault.Body)
	return true
}

// Calls counts the API requests that were served.
type Calls struct {
	// Writes lists the content-creating requests, as "METHOD route".
	Writes []string
	// Reads cost quota; NotModified were answered 304, and did not.
	Reads, NotModified int
	// AsApp were made with the App's own token, as when minting an installation's.
	AsApp int
}

// Calls returns the counts so far.
func (s *Sim) Calls() Calls {
	defer s.lock()()
	return s.calls
}

// ExpireTokens ends every installation token now.
func (s *Sim) ExpireTokens() {
	defer s.lock()()
	clear(s.tokens)
}

// Suspend suspends or restores the installation.
func (s *Sim) Suspend(suspended bool) {
	defer s.lock()()
	s.suspended = suspended
	if !suspended {
		s.send("installation", object{"action": "unsuspend"})
	}
}

// ReplaceKey revokes the App's private key, and returns the new one.
func (s *Sim) ReplaceKey() (string, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return "", err
	}
	defer s.lock()()
	s.key = key
	return s.Forge().PrivateKey, nil
}

// Permit sets one of the App's permissions to "read", "write" or "" for none.
func (s *Sim) Permit(permission, access string) {
	defer s.lock()()
	s.permissions[permission] = access
	if access == "" {
		delete(s.permissions, permission)
	}
}
