package harness

import "path/filepath"

// Pid is the id of the service's process.
func (s *Service) Pid() int { return s.process.Pid }

// Data is the service's data folder.
func (s *Service) Data() string { return filepath.Join(s.dir, "data") }

// ConfigFile is the path of the service's config.
func (s *Service) ConfigFile() string { return filepath.Join(s.dir, "config.yml") }
