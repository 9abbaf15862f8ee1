package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"proofmill/internal/testkit/standin"
)

var listening = regexp.MustCompile(`listening.*address\W+(127\.0\.0\.1:\d+)`)

// Service is "proofmill serve", with a config and data that outlive its process.
type Service struct {
	// URL is set by the first Start, and then stays the same.
	URL string
	// Args and Env are added to what the process gets.
	Args, Env []string

	t          testing.TB
	dir        string
	configFile string
	address    string
	process    *os.Process
	ended      chan error
}

// NewService starts nothing yet; with an empty config it has none. Its log is shown if the test fails.
func NewService(t testing.TB, config string) *Service {
	t.Helper()
	s := &Service{t: t, dir: Dir(t), address: "127.0.0.1:0"}
	Must(t, standin.Files{"config.yml": config, "home/.keep": ""}.Write(s.dir))
	if config != "" {
		s.configFile = filepath.Join(s.dir, "config.yml")
	}
	t.Cleanup(func() {
		s.Kill()
		if t.Failed() {
			t.Logf("the service's log:\n%s", s.Log())
		}
	})
	return s
}

// Command is a subcommand on the service's config and data.
func (s *Service) Command(args ...string) *exec.Cmd {
	s.t.Helper()
	if s.configFile != "" {
		args = append(args, "--config", s.configFile)
	}
	cmd := exec.Command(Binary(s.t), append(args, "--data", filepath.Join(s.dir, "data"))...)
	cmd.Dir, cmd.Env = s.dir, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(s.dir, "home")}, s.Env...)
	return cmd
}

// Start returns once the service takes deliveries.
func (s *Service) Start() {
	s.t.Helper()
	log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	Must(s.t, err)
	defer log.Close()
	earlier := len(s.Log())
	cmd := s.Command(append([]string{"serve", "--listen", s.address}, s.Args...)...)
	cmd.Stdout, cmd.Stderr = log, log
	Must(s.t, cmd.Start())
	ended := make(chan error, 1)
	s.process, s.ended = cmd.Process, ended
	go func() { ended <- cmd.Wait() }()
	Until(s.t, "the service listens", func() bool {
		if len(ended) > 0 {
			s.t.Fatal("the service ended by itself")
		}
		found := listening.FindStringSubmatch(s.Log()[earlier:])
		if found != nil {
			s.address, s.URL = found[1], "http://"+found[1]
		}
		return found != nil && Answers(s.URL+"/healthz")
	})
}

// Signal signals the process, as to freeze it.
func (s *Service) Signal(signal syscall.Signal) {
	if s.process != nil {
		_ = s.process.Signal(signal) // it may have ended
	}
}

func (s *Service) end(signal syscall.Signal) error {
	s.Signal(signal)
	if s.process == nil {
		return nil
	}
	s.process = nil
	return <-s.ended
}

// Stop lets the service drain, and expects it to exit 0.
func (s *Service) Stop() {
	s.t.Helper()
	Must(s.t, s.end(syscall.SIGTERM))
}

// Kill is kill -9.
func (s *Service) Kill() { _ = s.end(syscall.SIGKILL) }

// Log is all that the service's processes have written.
func (s *Service) Log() string {
	log, _ := os.ReadFile(filepath.Join(s.dir, "log")) // missing before the first start
	return string(log)
}

// Pid is the id of the service's process.
func (s *Service) Pid() int { return s.process.Pid }

// Data is the service's data folder.
func (s *Service) Data() string { return filepath.Join(s.dir, "data") }

// ConfigFile is the path of the service's config.
func (s *Service) ConfigFile() string { return filepath.Join(s.dir, "config.yml") }
