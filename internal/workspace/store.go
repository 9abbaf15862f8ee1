package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"
)

// Store keeps one repository's results and logs.
type Store interface {
	// Result returns nothing, and no error, for a key that was never kept.
	Result(ctx context.Context, key string) ([]byte, error)
	CacheResult(ctx context.Context, key string, value []byte) error
	KeepBlob(ctx context.Context, content []byte) (sha256hex string, err error)
}

// Forgetful is a Store that keeps nothing.
type Forgetful struct{}

// Result implements Store.
func (Forgetful) Result(context.Context, string) ([]byte, error) { return nil, nil }

// CacheResult implements Store.
func (Forgetful) CacheResult(context.Context, string, []byte) error { return nil }

// KeepBlob implements Store.
func (Forgetful) KeepBlob(_ context.Context, content []byte) (string, error) {
	return fmt.Sprintf("%x", sha256.Sum256(content)), nil
}

// Execution is one command that ran in the sandbox.
type Execution struct {
	Purpose  string        `json:"purpose"`
	Command  string        `json:"command"`
	Tree     string        `json:"tree" redact:"-"`
	ExitCode int           `json:"exit_code"`
	Duration time.Duration `json:"duration_ns"`
	// Log is the SHA-256 of the stored output, in hex.
	Log string `json:"log_sha256" redact:"-"`
}
