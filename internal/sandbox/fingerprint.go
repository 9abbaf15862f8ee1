package sandbox

import (
	"crypto/sha256"
	"fmt"
	"runtime"
)

// Fingerprint is a digest of every setting that can change a command's result.
// A result that was got under one fingerprint says nothing under another.
func (s *Sandbox) Fingerprint() string {
	cfg := s.cfg
	cfg.Registries, cfg.Tools.Managers = s.private, nil // a function prints as its address
	cfg.Installs, cfg.Images = "", ""                   // workers with different data folders still share results
	digest := sha256.New()
	for _, part := range []any{
		runtime.GOOS, runtime.GOARCH, cfg,
		s.root.Identity(),
		fixedEnv, etcFiles, skeleton, s.filter, s.cgroups != nil,
	} {
		fmt.Fprintf(digest, "%#v\n", part)
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}
