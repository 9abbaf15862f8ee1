package hosted

import (
	"sync"
	"time"

	"proofmill/forge"
	"proofmill/internal/operator"
)

const (
	// secretAge is how long a secret's file is cached.
	secretAge = time.Second
	// refusalAge is how long a refusal stands before the same credentials are worth another try.
	refusalAge = 30 * time.Second
)

// Credentials are a forge's secrets, which the operator may replace at any time.
type Credentials struct {
	mu       sync.Mutex
	settings operator.Forge
	read     time.Time
	refusal  error
	refused  time.Time
}

// NewCredentials starts from settings whose secrets have been read.
func NewCredentials(settings operator.Forge) *Credentials {
	return &Credentials{settings: settings, read: time.Now()}
}

// Settings has the secrets as they now stand.
func (c *Credentials) Settings() operator.Forge {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.read) > secretAge {
		now := c.settings.Reread()
		if now.Token != c.settings.Token || now.PrivateKey != c.settings.PrivateKey {
			c.refusal = nil
		}
		c.settings, c.read = now, time.Now()
	}
	return c.settings
}

// Refuse records that the forge rejects the credentials, and returns the error that parks
// the work until they are accepted.
func (c *Credentials) Refuse(cause error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refusal, c.refused = cause, time.Now()
	return &forge.UnavailableError{Cause: cause, Credentials: true}
}

// Accept records that the forge accepted the credentials.
func (c *Credentials) Accept() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refusal = nil
}

// Refusal is why the forge lately refused the credentials that are still in use, if it did.
func (c *Credentials) Refusal() error {
	c.Settings()
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.refused) > refusalAge {
		return nil
	}
	return c.refusal
}
