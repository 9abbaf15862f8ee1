package agent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"proofmill/internal/agent/proxy"
	"proofmill/internal/text/usertext"
)

// WorkspaceHeader names the workspace for an Anthropic key that belongs to several.
const WorkspaceHeader = "anthropic-workspace-id"

const maxSecretFile = 64 << 10

// framingHeaders say how a request is carried, which is the proxy's business.
var framingHeaders = []string{"Host", "Connection", "Content-Length", "Content-Type", "Content-Encoding", "Accept-Encoding", "Transfer-Encoding"}

var secretHeader = regexp.MustCompile(`(?i)auth|key|token|secret`)

// watchCredentials returns a function that reads the files anew. While a file is missing or
// half written, as during its replacement, the last good values serve.
func (c Config) watchCredentials() (func() proxy.Credentials, error) {
	last, err := c.credentials()
	var mu sync.Mutex
	return func() proxy.Credentials {
		mu.Lock()
		defer mu.Unlock()
		now, err := c.credentials()
		if err == nil {
			last = now
		}
		return last
	}, err
}

func (c Config) credentials() (proxy.Credentials, error) {
	key, err := c.key()
	if err != nil {
		return proxy.Credentials{}, err
	}
	found := proxy.Credentials{Key: key, Header: http.Header{}, Secrets: strings.Fields(key)}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		if err := addHeader(&found, name, c.Headers[name], secretHeader.MatchString(name)); err != nil {
			return found, fmt.Errorf("headers: %w", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.HeaderFiles)) {
		value, err := readSecret(c.HeaderFiles[name])
		if err != nil {
			return found, fmt.Errorf("header_files: %w; put the header's value in that file", err)
		}
		if err := addHeader(&found, name, value, true); err != nil {
			return found, fmt.Errorf("header_files: %w", err)
		}
	}
	return found, nil
}

func addHeader(to *proxy.Credentials, name, value string, secret bool) error {
	value = strings.TrimSpace(value)
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return fmt.Errorf("%q is not a header's name; write it like %s", name, WorkspaceHeader)
	case slices.Contains(framingHeaders, http.CanonicalHeaderKey(name)):
		return fmt.Errorf("%s is set by proofmill; take it out", name)
	case to.Header.Get(name) != "":
		return fmt.Errorf("%s is given twice; keep one", name)
	case value == "" || !httpguts.ValidHeaderFieldValue(value):
		return fmt.Errorf("the value of %s is empty or holds a control character; give it one line of text", name)
	}
	to.Header.Set(name, value)
	if secret {
		words := strings.Fields(value) // the last of "Bearer TOKEN"
		to.Secrets = append(to.Secrets, words[len(words)-1])
	}
	return nil
}

func (c Config) key() (string, error) {
	key := os.Getenv(c.keySource())
	switch {
	case c.KeyEnv != "" && c.KeyFile != "", c.NoKey && c.KeyEnv+c.KeyFile != "":
		return "", errors.New("the key has two sources; keep one of key_env, key_file and no_key")
	case c.NoKey:
		return "", nil
	case c.KeyFile != "":
		var err error
		key, err = readSecret(c.KeyFile)
		if err != nil {
			return "", fmt.Errorf("key_file: %w; put the provider's key in that file", err)
		}
	}
	key = strings.TrimSpace(key)
	if key == "" || strings.ContainsFunc(key, unicode.IsSpace) {
		return "", fmt.Errorf("%s does not hold a key; put the provider's key there, alone, or set no_key: true for a local model", c.keySource())
	}
	return key, nil
}

func readSecret(path string) (string, error) {
	data, err := usertext.Read(path, maxSecretFile)
	return strings.TrimPrefix(string(data), "\ufeff"), err
}

func (c Config) keySource() string { return cmp.Or(c.KeyFile, c.KeyEnv, providers[c.Provider].keyEnv) }

// Files lists the files that hold the agent's secrets.
func (c Config) Files() []string {
	return append(slices.Sorted(maps.Values(c.HeaderFiles)), c.KeyFile)
}
