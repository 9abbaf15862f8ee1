package operator

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"proofmill/internal/config/yamlfile"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
)

// The kinds of forge that have config keys of their own.
const (
	GitHub = "github"
	Gitea  = "gitea"
)

var forgeName = regexp.MustCompile(`^[\w][\w.-]*$`)

// Forge is one code host.
type Forge struct {
	Name string `yaml:"name"`
	Kind string `yaml:"kind"`
	// URL is where people and git reach the forge. For GitHub it follows from APIURL.
	URL               string `yaml:"url"`
	APIURL            string `yaml:"api_url"`
	AppID             int64  `yaml:"app_id"`
	PrivateKeyFile    string `yaml:"private_key_file"`
	TokenFile         string `yaml:"token_file"`
	WebhookSecretFile string `yaml:"webhook_secret_file"`
	// Poll, when set, asks the forge for changes this often, in place of deliveries.
	Poll time.Duration `yaml:"poll"`
	// WriteInterval paces writes; nil leaves it to the kind of forge.
	WriteInterval    *time.Duration `yaml:"write_interval"`
	SignCommits      bool           `yaml:"sign_commits"`
	ClientID         string         `yaml:"client_id"`
	ClientSecretFile string         `yaml:"client_secret_file"`
	// Submodules lists, for a repository, the private repositories that it may have as submodules.
	Submodules map[string][]string `yaml:"submodules"`

	// PrivateKey is filled in by ReadSecrets.
	PrivateKey string `yaml:"-"`
	// Token is filled in by ReadSecrets.
	Token string `yaml:"-"`
	// WebhookSecret is filled in by ReadSecrets.
	WebhookSecret string `yaml:"-"`
	// ClientSecret is filled in by ReadSecrets.
	ClientSecret string `yaml:"-"`
}

type secretFile struct {
	key         string
	path, value *string
}

func (f *Forge) secretFiles() []secretFile {
	return []secretFile{
		{"private_key_file", &f.PrivateKeyFile, &f.PrivateKey}, {"token_file", &f.TokenFile, &f.Token},
		{"webhook_secret_file", &f.WebhookSecretFile, &f.WebhookSecret}, {"client_secret_file", &f.ClientSecretFile, &f.ClientSecret},
	}
}

func (f *Forge) resolve(dir string) {
	f.Kind = strings.ToLower(f.Kind)
	f.Name = cmp.Or(f.Name, f.Kind)
	if f.Kind == GitHub {
		f.APIURL = cmp.Or(f.APIURL, "https://api.github.com")
	}
	f.URL, f.APIURL = strings.TrimRight(f.URL, "/"), strings.TrimRight(f.APIURL, "/")
	for _, secret := range f.secretFiles() {
		if *secret.path != "" && !filepath.IsAbs(*secret.path) {
			*secret.path = filepath.Join(dir, *secret.path)
		}
	}
}

func (c Config) checkForge(i int) error {
	f := c.Forges[i]
	problems := []error{c.checkURL(f.URL, "https http", "forges", i, "url"), c.checkURL(f.APIURL, "https http", "forges", i, "api_url")}
	fail := func(when bool, key, cause, remedy string) {
		if when {
			problems = append(problems, c.file.At("forges", i, key).Problem(cause, remedy))
		}
	}
	taken := f.Name == run.LocalForge || slices.ContainsFunc(c.Forges[:i], func(other Forge) bool { return other.Name == f.Name })
	fail(taken, "name", fmt.Sprintf("the name %q is taken", f.Name), "give each forge its own")
	fail(f.Name != "" && !forgeName.MatchString(f.Name), "name", "the name cannot stand in /webhook/NAME", "use letters, digits and hyphens")
	fail(f.Kind == GitHub && f.AppID <= 0, "app_id", "a GitHub forge has no app_id", "copy it from the App's settings page")
	fail(f.Kind == GitHub && f.PrivateKeyFile == "", "private_key_file", "a GitHub forge has no private_key_file", "generate a key on the App's settings page")
	fail(f.Kind == Gitea && f.URL == "", "url", "a Gitea forge has no url", "add its address")
	fail(f.Kind == Gitea && f.TokenFile == "", "token_file", "a Gitea forge has no token_file", "save an access token of the bot's account in one")
	fail(f.Poll <= 0 && f.WebhookSecretFile == "", "webhook_secret_file",
		"a forge that takes deliveries needs a webhook secret", "add webhook_secret_file, or poll: 30s to do without deliveries")
	fail((f.ClientID == "") != (f.ClientSecretFile == ""), "client_id", "sign-in needs client_id and client_secret_file", "set both or neither")
	return errors.Join(append(problems, c.checkSubmodules(i))...)
}

// CheckKinds reports each forge of an unknown kind.
func (c Config) CheckKinds(known []string) error {
	var problems []error
	for i, f := range c.Forges {
		if !slices.Contains(known, f.Kind) {
			problems = append(problems, c.file.At("forges", i, "kind").Problem(fmt.Sprintf("unknown kind of forge %q", f.Kind), yamlfile.Suggest(f.Kind, known)))
		}
	}
	return errors.Join(problems...)
}

// ReadSecrets reads the files that the forges name.
func (c Config) ReadSecrets() error {
	var problems []error
	for i := range c.Forges {
		for _, secret := range c.Forges[i].secretFiles() {
			if err := secret.read(); err != nil {
				problems = append(problems, c.file.At("forges", i, secret.key).Problem(
					secret.key+": "+err.Error(), "put the secret in that file; relative paths start at the config file"))
			}
		}
	}
	return errors.Join(problems...)
}

func (s secretFile) read() error {
	if *s.path == "" {
		return nil
	}
	data, err := usertext.Read(*s.path, 64<<10)
	if err != nil {
		return err
	}
	text, err := usertext.Decode(data)
	*s.value = strings.TrimSpace(text)
	if err == nil && *s.value == "" {
		return fmt.Errorf("%s is empty", *s.path)
	}
	return err
}

// ForgeProblem gives a place in the config to an error from opening forge i.
func (c Config) ForgeProblem(i int, err error) error { return c.at(err, "forges", i) }

// Secrets lists the values that must not be shown.
func (c Config) Secrets() (values []string) {
	for _, f := range c.Forges {
		values = append(values, f.PrivateKey, f.Token, f.WebhookSecret, f.ClientSecret)
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// Files lists the files that the sandbox must not see.
func (c Config) Files() []string {
	files := []string{c.Path}
	for _, f := range c.Forges {
		files = append(files, f.PrivateKeyFile, f.TokenFile, f.WebhookSecretFile, f.ClientSecretFile)
	}
	for _, private := range c.Sandbox.Registries {
		files = append(files, private.TokenFile)
	}
	for _, settings := range c.Agents {
		files = append(files, settings.Files()...)
	}
	return slices.DeleteFunc(files, func(path string) bool { return path == "" })
}
