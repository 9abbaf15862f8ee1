package registry

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"

	"proofmill/internal/sandbox/relay"
)

// Images is the kind of a registry of container images, which no set-up reaches.
const Images = "image"

// Private is a registry that asks for credentials: one entry of sandbox.registries.
type Private struct {
	Kind string `yaml:"kind"`
	URL  string `yaml:"url"`
	// TokenFile holds a bearer token or, with Username, a password.
	TokenFile string `yaml:"token_file"`
	Username  string `yaml:"username"`
	// Packages are the families of names that it serves, as its kind writes them.
	Packages []string `yaml:"packages"`
	// Extra has it searched beside the usual registry, for a kind whose names have no families.
	Extra bool `yaml:"extra"`
	// Repositories may use it.
	Repositories []string `yaml:"repositories"`

	withheld bool
}

// Withheld returns the registry closed. Tools still look for its packages there, and so find them in their caches and never at a public one.
func (p Private) Withheld() Private {
	p.withheld = true
	return p
}

// Check finds what is wrong with the entry, as "cause; remedy". It does not read the token.
func (p Private) Check(managers []Manager) error {
	var kinds []string
	for _, m := range managers {
		if m.Add != nil {
			kinds = append(kinds, m.Kind)
		}
	}
	kinds = append(kinds, Images)
	address, err := url.Parse(p.URL)
	switch {
	case !slices.Contains(kinds, p.Kind):
		return fmt.Errorf("the kind %q is unknown; use one of %s", p.Kind, strings.Join(kinds, ", "))
	case err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" || strings.ContainsAny(p.URL, " \"',|?#"):
		return errors.New("url is not an address; write it like https://packages.example.com/npm/")
	case address.User != nil:
		return errors.New("url holds credentials, which the sandbox would see; move them to username and token_file")
	case p.TokenFile == "":
		return errors.New("token_file is missing; save the registry's token or password in a file, and name it")
	case len(p.Repositories) == 0:
		return errors.New("no repository may use it; list them under repositories, like acme/web or acme/*")
	case p.Kind == Images && (p.Extra || len(p.Packages) > 0):
		return errors.New("a registry of images takes neither packages nor extra; put the start of its images' names in url")
	case p.Kind == Images:
		return nil
	}
	return managers[slices.IndexFunc(managers, func(m Manager) bool { return m.Kind == p.Kind })].Check(p)
}

// Token reads the file anew, so that a token which lapses can be replaced while the service runs.
func (p Private) Token() (string, error) {
	content, err := os.ReadFile(p.TokenFile)
	if err != nil {
		return "", fmt.Errorf("token_file: %w; put the registry's token or password in that file", err)
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if token == "" || strings.ContainsFunc(token, unicode.IsControl) {
		return "", fmt.Errorf("%s does not hold one line of text; put the registry's token or password there, alone", p.TokenFile)
	}
	return token, nil
}

// Authorization is the value of that header.
func (p Private) Authorization() (string, error) {
	if p.withheld {
		return "", relay.ErrWithheld
	}
	token, err := p.Token()
	if p.Username == "" {
		return "Bearer " + token, err
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(p.Username+":"+token)), err
}
