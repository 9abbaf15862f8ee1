package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"proofmill/internal/testkit/testenv"
)

// nobody runs Postgres, which refuses to run as root.
const nobody = 65534

// Server is a real Postgres or Redis on loopback, which ends with its test.
type Server struct {
	// URL is its address, as an operator's config gives it.
	URL string

	t       testing.TB
	dir     string
	serve   []string
	ready   []string
	crash   syscall.Signal
	process *exec.Cmd
}

// Postgres starts a server with an empty database.
func Postgres(t testing.TB) *Server {
	t.Helper()
	bin, port := postgresBin(t), strconv.Itoa(FreePort(t))
	s := newServer(t, "postgres://proofmill@127.0.0.1:"+port+"/postgres?sslmode=disable", syscall.SIGQUIT)
	if out, err := s.command(bin+"/initdb", "-D", "data", "-U", "proofmill", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	// Only the server crashes and never the machine, so nothing needs to reach the disk.
	s.serve = []string{bin + "/postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"}
	s.ready = []string{bin + "/pg_isready", "-h", "127.0.0.1", "-p", port, "-U", "proofmill", "-d", "postgres"}
	s.Start()
	return s
}

// postgresBin also looks where Debian keeps the programs, which is not on PATH.
func postgresBin(t testing.TB) string {
	t.Helper()
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	return filepath.Dir(testenv.Need(t, "initdb"))
}

// Redis starts a server that keeps nothing when it ends.
func Redis(t testing.TB) *Server {
	t.Helper()
	port := strconv.Itoa(FreePort(t))
	s := newServer(t, "redis://127.0.0.1:"+port, syscall.SIGKILL)
	s.serve = []string{testenv.Need(t, "redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""}
	s.ready = []string{testenv.Need(t, "redis-cli"), "-h", "127.0.0.1", "-p", port, "ping"}
	s.Start()
	return s
}

func newServer(t testing.TB, url string, crash syscall.Signal) *Server {
	t.Helper()
	s := &Server{URL: url, t: t, dir: Dir(t), crash: crash}
	if os.Geteuid() == 0 {
		Must(t, os.Chown(s.dir, nobody, nobody))
	}
	t.Cleanup(s.Crash)
	return s
}

func (s *Server) command(line ...string) *exec.Cmd {
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=" + os.Getenv("PATH")}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// Start returns once the server answers.
func (s *Server) Start() {
	s.t.Helper()
	cmd := s.command(s.serve...)
	Must(s.t, cmd.Start())
	s.process = cmd
	Until(s.t, fmt.Sprint(s.serve[0], " answers"), func() bool { return s.command(s.ready...).Run() == nil })
}

// Crash ends the server with no time to tidy up.
func (s *Server) Crash() {
	if s.process != nil {
		_ = s.process.Process.Signal(s.crash)
		_ = s.process.Wait()
		s.process = nil
	}
}
