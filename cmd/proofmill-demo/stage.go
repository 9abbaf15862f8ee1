package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/tools/txtar"

	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/standin"
)

//go:embed story.txtar
var story []byte

// stage is a service, its forge and its agent, in a folder that is removed afterwards.
type stage struct {
	options
	dir     string
	issue   string
	github  *githubsim.Sim
	repo    *githubsim.Repo
	service *exec.Cmd
	// ended is closed when the service has exited.
	ended chan struct{}
}

func storyFiles(folder string) standin.Files {
	files := standin.Files{}
	for _, file := range txtar.Parse(story).Files {
		if name, inside := strings.CutPrefix(file.Name, folder); inside {
			files[name] = string(file.Data)
		}
	}
	return files
}

func (s *stage) build(ctx context.Context) (err error) {
	if s.dir, err = os.MkdirTemp("", "proofmill-demo-"); err != nil {
		return err
	}
	if s.github, err = githubsim.Start(filepath.Join(s.dir, "github")); err != nil {
		return err
	}
	if s.repo, err = s.github.CreateRepo("maintainer/pager", "main", storyFiles("repo/")); err != nil {
		return err
	}
	s.issue = storyFiles("issue")[""]
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := listener.Addr().String()
	if err := errors.Join(listener.Close(), s.configure(ctx, address)); err != nil {
		return err
	}
	s.github.DeliverTo("http://" + address + "/webhook/github")
	return s.serve(ctx, address)
}

func (s *stage) configure(ctx context.Context, address string) error {
	config, err := s.github.Config(s.dir)
	if err != nil {
		return err
	}
	agent, kind := "{kind: "+s.Agent+"}", sandbox.Bubblewrap
	if s.Agent == scripted {
		agent = "{kind: command, command: [./agent/run]}"
		fmt.Println("GitHub and the agent are stand-ins here: a simulator, and a scripted agent whose first attempt is wrong.")
	} else {
		fmt.Printf("GitHub is a stand-in here: a simulator. The agent is the real %s.\n", s.Agent)
	}
	fmt.Println("The service, git, the tests and the gates are real.")
	if _, err := sandbox.New(ctx, sandbox.Config{}, filepath.Join(s.dir, "probe")); err != nil {
		if s.Agent != scripted {
			return fmt.Errorf("a real agent runs only in the sandbox: %w", err)
		}
		kind = sandbox.None
		fmt.Println("Bubblewrap cannot run on this machine, so the demo goes on without a sandbox.")
	}
	config += fmt.Sprintf("public_url: http://%s\nagents: {default: %s}\nsandbox: {kind: %s, mounts: [agent]}\n", address, agent, kind)
	return errors.Join(storyFiles("agent/").Write(filepath.Join(s.dir, "agent")), standin.Files{"config.yml": config}.Write(s.dir))
}

func (s *stage) data() string { return filepath.Join(s.dir, "data") }

func (s *stage) product(args ...string) *exec.Cmd {
	return exec.Command(s.Product, append(args, "--config", filepath.Join(s.dir, "config.yml"), "--data", s.data())...)
}

func (s *stage) serve(ctx context.Context, address string) error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	service := s.product("serve", "--listen", address)
	service.Stderr = log
	if err := service.Start(); err != nil {
		return err
	}
	s.service, s.ended = service, make(chan struct{})
	go func() {
		_ = service.Wait() // until reports it, with the log
		close(s.ended)
	}()
	return s.until(ctx, func() (bool, error) {
		answer, err := http.Get("http://" + address + "/healthz")
		return err == nil && answer.Body.Close() == nil, nil
	})
}

// until waits for a condition for as long as the service lives.
func (s *stage) until(ctx context.Context, holds func() (bool, error)) error {
	for {
		if done, err := holds(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.ended:
			log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
			return fmt.Errorf("the service stopped:\n%s", log)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (s *stage) strike() {
	if s.service != nil {
		_ = s.service.Process.Signal(syscall.SIGTERM) // it may have ended
		<-s.ended
	}
	if s.github != nil {
		_ = s.github.Close()
	}
	if s.dir != "" {
		_ = hostfs.RemoveTree(s.dir)
	}
}
