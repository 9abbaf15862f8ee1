package agent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/internal/agent/proxy"
)

// Config is one entry under agents in the operator's config.
type Config struct {
	// Kind is command, acp, claude, codex or pi.
	Kind string `yaml:"kind"`
	// Command is the program and its first arguments. For a CLI it defaults to the kind's name.
	Command []string `yaml:"command"`
	Model   string   `yaml:"model"`
	// Provider is the wire format: anthropic, openai or openai-chat.
	Provider string `yaml:"provider"`
	BaseURL  string `yaml:"base_url"`
	KeyEnv   string `yaml:"key_env"`
	KeyFile  string `yaml:"key_file"`
	// NoKey is for a local model that asks for none.
	NoKey bool `yaml:"no_key"`
	// Headers go with every call, for workspaces and gateways.
	Headers map[string]string `yaml:"headers"`
	// HeaderFiles names the files that hold secret headers.
	HeaderFiles map[string]string `yaml:"header_files"`
	Prices      *Prices           `yaml:"prices"`
	// Env tells a program of the kind command or acp how to reach the model, and where its settings are.
	Env map[string]string `yaml:"env"`
	// Hide lists the top-level files and folders of a checkout that would configure such a program.
	Hide []string `yaml:"hide"`
}

// Prices are dollars per million tokens.
type Prices = proxy.Prices

const (
	anthropic  = "anthropic"
	openAI     = "openai"
	openAIChat = "openai-chat"
)

// providers hold each wire format's defaults, and its smallest request.
var providers = map[string]struct{ url, urlEnv, keyEnv, endpoint, ping string }{
	anthropic: {
		"https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY",
		"/messages", `{"model":%s,"max_tokens":1,"messages":[{"role":"user","content":"Say OK."}]}`,
	},
	openAI: {
		"https://api.openai.com", "OPENAI_BASE_URL", "OPENAI_API_KEY",
		"/responses", `{"model":%s,"max_output_tokens":16,"input":[{"role":"user","content":"Say OK."}]}`,
	},
	openAIChat: {
		"https://api.openai.com", "OPENAI_BASE_URL", "OPENAI_API_KEY",
		"/chat/completions", `{"model":%s,"max_completion_tokens":16,"messages":[{"role":"user","content":"Say OK."}]}`,
	},
}

// Resolve returns the config with relative paths starting at dir. An argument
// counts as a path if it starts with "./" or "../" and exists there.
func (c Config) Resolve(dir string) Config {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	if c.KeyFile != "" && !filepath.IsAbs(c.KeyFile) {
		c.KeyFile = filepath.Join(dir, c.KeyFile)
	}
	c.HeaderFiles = maps.Clone(c.HeaderFiles)
	for name, path := range c.HeaderFiles {
		if !filepath.IsAbs(path) {
			c.HeaderFiles[name] = filepath.Join(dir, path)
		}
	}
	c.Command = slices.Clone(c.Command)
	for i, word := range c.Command {
		path := filepath.Join(dir, word)
		_, err := os.Stat(path)
		isProgram := i == 0 && strings.Contains(word, "/") && !filepath.IsAbs(word)
		if isProgram || err == nil && (strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../")) {
			c.Command[i] = path
		}
	}
	return c
}

func (c Config) checkSettings(k kind) error {
	if !k.generic && len(c.Env)+len(c.Hide) > 0 {
		return fmt.Errorf("kind %s is set up by proofmill; take env and hide out", c.Kind)
	}
	for _, name := range c.Hide {
		if !filepath.IsLocal(name) || name == "." || name == ".git" || strings.Contains(name, "/") {
			return fmt.Errorf("hide cannot take %q; name a file or folder at the top of a checkout, such as .acme", name)
		}
	}
	for name := range c.Env {
		if name == "" || strings.Contains(name, "=") {
			return fmt.Errorf("env cannot take %q; write it like ACME_URL: ${model_url}", name)
		}
	}
	return nil
}

func (c Config) provider(supported []string) (*proxy.Provider, error) {
	switch p := c.Prices; {
	case c.Provider == "" && c.BaseURL+c.KeyEnv+c.KeyFile == "" && len(c.Headers)+len(c.HeaderFiles) == 0:
		return nil, nil
	case !slices.Contains(supported, c.Provider):
		return nil, fmt.Errorf("kind %s cannot use provider %q; set provider to one of %s", c.Kind, c.Provider, strings.Join(supported, ", "))
	case p != nil && min(p.Input, p.Output, p.CacheRead, p.CacheWrite) < 0:
		return nil, errors.New("a price is negative; give dollars per million tokens")
	}
	base, err := c.endpointBase()
	if err != nil {
		return nil, err
	}
	credentials, err := c.watchCredentials()
	return &proxy.Provider{Anthropic: c.Provider == anthropic, URL: base, Credentials: credentials, Model: c.Model, Prices: c.Prices}, err
}

// endpointBase reads a base URL as each provider's own clients do: Anthropic's add the version, OpenAI's expect it.
func (c Config) endpointBase() (*url.URL, error) {
	defaults := providers[c.Provider]
	base, err := url.Parse(cmp.Or(c.BaseURL, os.Getenv(defaults.urlEnv), defaults.url))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("base_url (or %s) is not a URL; write it like https://gateway.example.com/v1", defaults.urlEnv)
	}
	base.Path = strings.TrimSuffix(base.Path, "/")
	if base.Path == "" || c.Provider == anthropic && !strings.HasSuffix(base.Path, "/v1") {
		base.Path += "/v1"
	}
	return base, nil
}
