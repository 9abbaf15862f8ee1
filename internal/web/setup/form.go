package setup

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/operator"
	"proofmill/internal/web/signin"
)

// errUnreachable comes with a button that chooses polling.
var errUnreachable = errors.New("GitHub cannot reach a private address; poll instead, or leave the public address empty, which does the same")

var (
	organizationName = regexp.MustCompile(`^[\w-]{1,100}$`)
	// sharedAddresses are those of carriers and of private overlay networks.
	sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")
)

// choice is what the person filled in.
type choice struct {
	OnGitea                                bool
	GitHub, Gitea, Organization, PublicURL string
	// Agent is empty when the service discovers an agent, or the config is to name one.
	Agent string
	// Workspace is for a model key that belongs to several workspaces.
	Workspace string
	web       *url.URL
	// browser is where the person reaches this service now.
	browser string
}

// Home is the dashboard's address. On a laptop, links to it work for the person who set it up.
func (c choice) Home() string { return cmp.Or(c.PublicURL, c.browser) }

func field(r *http.Request, name string) string { return strings.TrimSpace(r.PostFormValue(name)) }

func readChoice(r *http.Request) (c choice, err error) {
	c = choice{
		OnGitea: field(r, "forge") == operator.Gitea, GitHub: cmp.Or(field(r, "github"), "https://github.com"), Gitea: field(r, "gitea"),
		Organization: field(r, "organization"), PublicURL: field(r, "public_url"),
		Agent: field(r, "agent"), Workspace: field(r, "workspace"), browser: signin.Origin(r),
	}
	if field(r, "poll") != "" {
		c.PublicURL = ""
	}
	var public *url.URL
	if c.PublicURL != "" {
		if public, err = origin(c.PublicURL); err != nil {
			return c, fmt.Errorf("the public address %w", err)
		}
		c.PublicURL = public.String()
	}
	if c.OnGitea {
		return c, nil
	}
	if c.web, err = origin(c.GitHub); err != nil {
		return c, fmt.Errorf("GitHub's address %w", err)
	}
	if public != nil && !reaches(c.web, public) {
		return c, errUnreachable
	}
	name, err := organization(c.Organization)
	c.Organization = cmp.Or(name, c.Organization)
	return c, err
}

// organization finds the name in what people paste: a mention, or the address of one of its pages or repositories.
func organization(pasted string) (string, error) {
	if pasted == "" {
		return "", nil
	}
	path, _, _ := strings.Cut(strings.ReplaceAll(pasted, "#", "?"), "?")
	_, afterScheme, isAddress := strings.Cut(path, "://")
	parts := strings.FieldsFunc(cmp.Or(afterScheme, strings.Replace(path, ":", "/", 1)), func(r rune) bool { return r == '/' })
	if len(parts) > 0 && (isAddress || strings.Contains(parts[0], ".")) {
		parts = parts[1:]
	}
	if len(parts) > 1 && (parts[0] == "orgs" || parts[0] == "organizations") {
		parts = parts[1:]
	}
	if len(parts) == 0 || !organizationName.MatchString(strings.TrimPrefix(parts[0], "@")) {
		return "", errors.New("that is not an organization's name; write it as it stands in its address, such as acme for github.com/acme")
	}
	return strings.TrimPrefix(parts[0], "@"), nil
}

// origin is strict about the host, which goes into a header and into YAML.
func origin(address string) (*url.URL, error) {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(strings.ToLower(strings.TrimRight(address, "/")))
	if err != nil || parsed.Hostname() == "" || parsed.String() != parsed.Scheme+"://"+parsed.Host ||
		parsed.Scheme != "https" && parsed.Scheme != "http" || strings.Trim(parsed.Host, "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") != "" {
		return nil, errors.New("must be like https://HOST, with no path")
	}
	return parsed, nil
}

// reaches reports whether a GitHub could send deliveries to an address. An Enterprise server may share a private network.
func reaches(github, address *url.URL) bool {
	host := strings.TrimPrefix(github.Hostname(), "www.")
	if host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		return !isPrivate(address.Hostname())
	}
	return isLoopback(github.Hostname()) || !isLoopback(address.Hostname())
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.HasSuffix("."+host, ".localhost")
}

func isPrivate(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return !ip.IsGlobalUnicast() || ip.IsPrivate() || sharedAddresses.Contains(ip.Unmap())
	}
	labels := strings.Split(strings.TrimSuffix(host, "."), ".")
	return len(labels) == 1 || slices.Contains([]string{"localhost", "local", "localdomain", "lan", "home", "corp", "internal", "arpa"}, labels[len(labels)-1])
}

// keepSecrets spares the person pasting a key or a token again after a mistake elsewhere, since no page ever repeats one.
func (z *Wizard) keepSecrets(r *http.Request, c choice) {
	z.typedToken = cmp.Or(field(r, "token"), z.typedToken)
	if key := field(r, "key"); key != "" {
		z.typedKey, z.keptKeyFor = key, c.Agent
	}
}

// takeAgentKey forgets a key that is refused, or was given for another agent.
func (z *Wizard) takeAgentKey(r *http.Request, c choice) (doubt, err error) {
	if z.keptKeyFor != c.Agent {
		z.typedKey = ""
	}
	if doubt, err = z.keepAgentKey(r.Context(), c, z.typedKey); err != nil {
		z.typedKey, z.keptKeyFor = "", ""
	}
	return doubt, err
}
