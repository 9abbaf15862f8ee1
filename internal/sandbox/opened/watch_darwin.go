package opened

import "errors"

// Watch is never made, since macOS does not report that a file is opened.
type Watch struct{}

// Start fails.
func Start(string, func(string) bool) (*Watch, error) { return nil, errors.ErrUnsupported }

// Stop has seen nothing.
func (*Watch) Stop() *Paths { return nil }
