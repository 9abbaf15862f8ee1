package registry

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/sandbox/relay"
)

// Settings let set-up use the same sources as the operator.
type Settings struct {
	// Sources pass downloads only. Hosts pass anything, for tools that need more.
	Sources []relay.Source
	Aliases []relay.Alias
	Hosts   []string
	Env     []string
	// Dirs are local package folders, to show.
	Dirs []string
	// HomeFiles are written to the command's home.
	HomeFiles map[string]string
}

func (s *Settings) merge(other Settings) {
	s.Sources, s.Hosts = append(s.Sources, other.Sources...), append(s.Hosts, other.Hosts...)
	s.Env, s.Dirs = append(s.Env, other.Env...), append(s.Dirs, other.Dirs...)
	for name, text := range other.HomeFiles {
		s.Write(name, text)
	}
}

// Allow lets set-up download from an address or a folder, and returns it without credentials.
func (s *Settings) Allow(source string) string {
	u, err := url.Parse(source)
	switch {
	case err != nil:
		return ""
	case u.Host != "":
		s.Sources = append(s.Sources, relay.Source{URL: u.Scheme + "://" + u.Host})
	case path.IsAbs(u.Path):
		s.Dirs = append(s.Dirs, u.Path)
	}
	return WithoutCredentials(source)
}

// AllowPrivate lets set-up download the paths below prefix that match downloads, with a registry's credentials.
func (s *Settings) AllowPrivate(p Private, prefix string, downloads *regexp.Regexp) {
	s.Sources = append(s.Sources, relay.Source{URL: prefix, Paths: downloads, Authorization: p.Authorization})
}

// WithoutCredentials takes a password or a token out of an address.
func WithoutCredentials(source string) string {
	u, err := url.Parse(source)
	if err != nil {
		return ""
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}

var addresses = regexp.MustCompile(`https?://[^\s"]+`)

// Scrubbed takes the credentials out of each address in a text.
func Scrubbed(text string) string { return addresses.ReplaceAllStringFunc(text, WithoutCredentials) }

// Set gives variables a value, unless that is empty.
func (s *Settings) Set(value string, names ...string) {
	for _, name := range names {
		if value != "" {
			s.Env = append(s.Env, name+"="+value)
		}
	}
}

// Get returns the value that a variable was last given.
func (s *Settings) Get(name string) string {
	for _, entry := range slices.Backward(s.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Write adds text to a file of the home.
func (s *Settings) Write(name, text string) {
	if s.HomeFiles == nil {
		s.HomeFiles = map[string]string{}
	}
	s.HomeFiles[name] += text
}
