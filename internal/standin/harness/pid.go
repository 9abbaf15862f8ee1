package harness

// Pid is the id of the service's process.
func (s *Service) Pid() int { return s.process.Pid }
