// Package relay downloads packages for a sandbox.
//
// It stands in for each registry at the registry's own address, so that lockfiles
// keep working, and runs outside the sandbox. Only a GET or a HEAD passes. A
// credential goes only to its own registry's downloads, and never travels back.
package relay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Source is a registry.
type Source struct {
	// URL is what its downloads are below.
	URL string
	// Paths, if set, must match what follows URL.
	Paths *regexp.Regexp
	// Authorization, if set, gives the value of that header.
	Authorization func() (string, error)
}

// Alias has what is asked for below From fetched from below To, a Source. From itself is never reached.
type Alias struct{ From, To string }

// Relay serves one command.
type Relay struct {
	Sources []Source
	Aliases []Alias
	// Transport reaches the sources and whatever they redirect to.
	Transport http.RoundTripper
	// Refused is told of a host that was wanted in vain.
	Refused func(host string)

	authority authority
}

// Address is a URL's host and port, in the form that Covers takes.
func Address(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

// Covers reports whether the relay answers for a host and port, and whether it has credentials for it.
func (r *Relay) Covers(address string) (covered, private bool) {
	for _, source := range r.Sources {
		if Address(source.URL) == address {
			covered, private = true, private || source.Authorization != nil
		}
	}
	return covered || slices.ContainsFunc(r.Aliases, func(a Alias) bool { return Address(a.From) == address }), private
}

// climbing is what some server or other would read as a step out of a folder.
var climbing = regexp.MustCompile(`(?:^|/)\.\.?(?:/|$)|[;\\%]|//`)

// below returns the rest of target's path, if it lies below prefix at the same address.
func below(target *url.URL, prefix string) (rest string, ok bool) {
	base, err := url.Parse(prefix)
	if err != nil || base.Scheme != target.Scheme || Address(prefix) != Address(target.String()) {
		return "", false
	}
	return strings.CutPrefix(cmp.Or(target.Path, "/"), strings.TrimSuffix(base.Path, "/")+"/")
}

// sourceOf prefers the narrowest source, which is the one with credentials where a host has both kinds.
func (r *Relay) sourceOf(target *url.URL) (best Source, found bool) {
	for _, source := range r.Sources {
		rest, ok := below(target, source.URL)
		if source.Paths != nil {
			ok = ok && source.Paths.MatchString(rest) && !climbing.MatchString(target.Path)
		}
		if ok && (!found || len(source.URL) >= len(best.URL) && source.Authorization != nil) {
			best, found = source, true
		}
	}
	return best, found
}

// unalias returns where an aliased address really is, or nil.
func (r *Relay) unalias(target *url.URL) *url.URL {
	for _, alias := range r.Aliases {
		rest, ok := below(target, alias.From)
		to, err := url.Parse(alias.To)
		if ok && err == nil && !climbing.MatchString(rest) {
			return to.JoinPath(rest)
		}
	}
	return nil
}

// Only these headers cross, so that none can pick another method, account or host, or carry a session back.
var (
	askedHeaders    = []string{"Accept", "Accept-Encoding", "User-Agent", "Range", "If-Range", "If-None-Match", "If-Modified-Since"}
	answeredHeaders = []string{
		"Content-Type", "Content-Length", "Content-Encoding", "Content-Range", "Content-Disposition", "Accept-Ranges",
		"Cache-Control", "Expires", "Etag", "Last-Modified", "Vary", "Date", "Age", "Retry-After",
	}
)

func copyHeaders(to, from http.Header, names []string) {
	for _, name := range names {
		if values := from.Values(name); values != nil {
			to[name] = values
		}
	}
}

// ErrWithheld is what a Source's Authorization gives when nothing may be fetched from it.
var ErrWithheld = errors.New("refused by proofmill's sandbox: code from a fork gets no private package that the base does not have")

// ServeHTTP answers a request whose URL is absolute.
func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.Method != http.MethodGet && request.Method != http.MethodHead {
		http.Error(w, "refused by proofmill's sandbox: only downloads pass to a registry", http.StatusForbidden)
		return
	}
	target := request.URL
	if _, direct := r.sourceOf(target); !direct {
		target = cmp.Or(r.unalias(target), target)
	}
	source, found := r.sourceOf(target)
	if !found {
		http.Error(w, "refused by proofmill's sandbox: that is no download of this registry", http.StatusForbidden)
		return
	}
	response, err := r.fetch(request, target, source)
	if errors.Is(err, ErrWithheld) {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	if err != nil {
		http.Error(w, fmt.Sprint("proofmill's proxy could not download it: ", err), http.StatusBadGateway)
		return
	}
	defer response.Body.Close()
	if target != request.URL && response.StatusCode == http.StatusNotFound {
		r.Refused(request.URL.Host) // only the host that the lockfile names has it
	}
	answer(w, response, source.Authorization != nil)
}

// fetch follows redirects to download hosts, which get no credentials. A redirect to a source is left to the
// client, which must know where a page came from to read its links.
func (r *Relay) fetch(asked *http.Request, target *url.URL, source Source) (*http.Response, error) {
	const maxRedirects = 10
	for hop := range maxRedirects {
		clean := *target
		clean.User = nil
		request, err := http.NewRequestWithContext(asked.Context(), asked.Method, clean.String(), nil)
		if err != nil {
			return nil, err
		}
		copyHeaders(request.Header, asked.Header, askedHeaders)
		if hop == 0 && source.Authorization != nil {
			value, err := source.Authorization()
			if errors.Is(err, ErrWithheld) {
				return nil, err
			}
			if err != nil {
				return nil, errors.New("the registry's token_file cannot be read")
			}
			request.Header.Set("Authorization", value)
		}
		response, err := r.Transport.RoundTrip(request)
		if err != nil || response.StatusCode/100 != 3 {
			return response, err
		}
		target, err = response.Location()
		if err != nil {
			return response, nil // it is "not modified"
		}
		if _, known := r.sourceOf(target); known {
			return response, nil
		}
		_ = response.Body.Close()
	}
	return nil, errors.New("too many redirects")
}

func answer(w http.ResponseWriter, response *http.Response, private bool) {
	if location, err := response.Location(); err == nil {
		location.User = nil
		w.Header().Set("Location", location.String())
	}
	switch status := response.StatusCode; {
	case private && (status == http.StatusUnauthorized || status == http.StatusForbidden):
		http.Error(w, "the registry refused the operator's credentials; see sandbox.registries", http.StatusForbidden)
	case private && status >= http.StatusMultipleChoices && status != http.StatusNotModified:
		http.Error(w, http.StatusText(status), status) // its own words may quote the credential
	default:
		copyHeaders(w.Header(), response.Header, answeredHeaders)
		w.WriteHeader(status)
		if _, err := io.Copy(w, response.Body); err != nil {
			panic(http.ErrAbortHandler) // the client must not take a part for the whole
		}
	}
}
