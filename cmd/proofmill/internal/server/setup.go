package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/github"
	"proofmill/internal/cli/doctor"
	"proofmill/internal/operator"
	"proofmill/internal/web/dashboard"
	"proofmill/internal/web/setup"
)

// setupServer is a service with no config. It serves the set-up page until the real service can start.
type setupServer struct {
	Serve
	log     *slog.Logger
	address net.Addr
	wizard  *setup.Wizard
	waiting http.Handler
	running atomic.Pointer[service]
}

func (c Serve) setUp(ctx context.Context, log *slog.Logger) error {
	if err := os.MkdirAll(c.DataDir(), 0o700); err != nil {
		return cli.Usage(fmt.Errorf("make the data folder: %w", err))
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return cli.Usage(err)
	}
	n := &setupServer{Serve: c, log: log, address: listener.Addr()}
	n.wizard = &setup.Wizard{
		ConfigFile: filepath.Join(c.DataDir(), app.OwnConfigFile), Register: github.Register, Examine: n.examine,
		Open:          func(settings operator.Forge) (doctor.Host, error) { return app.Adapters[settings.Kind](settings, nil) },
		GoLive:        func() (doctor.Host, error) { return n.goLive(ctx) },
		Installed:     func(ctx context.Context) error { return n.running.Load().Store.Hasten(ctx, "") },
		OperatorToken: func() string { return n.running.Load().access.Token },
	}
	pages := n.wizard.Handler()
	waiting := probes(func(context.Context) error { return errors.New("not set up") })
	waiting.PathPrefix(setup.Path).Handler(pages)
	waiting.PathPrefix("/static/").Handler(dashboard.Static())
	waiting.PathPrefix("/api/").HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "not set up", http.StatusUnauthorized) })
	waiting.Handle("/", http.RedirectHandler(setup.Path, http.StatusSeeOther))
	n.waiting = waiting
	log.Info("listening for set-up", "address", n.address.String(), "version", app.Version())
	fmt.Printf("proofmill has no config yet. Open this link to set it up; it works once:\n\n    %s\n\n", reachable(n.address.String())+n.wizard.Link())
	return serveHTTP(ctx, listener, n, n.drain)
}

func (n *setupServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s := n.running.Load(); s != nil {
		s.routes.ServeHTTP(w, r)
	} else {
		n.waiting.ServeHTTP(w, r)
	}
}

func (n *setupServer) examine(ctx context.Context) []doctor.Diagnosis {
	cfg, _ := n.LoadConfig() // there is none yet, and the defaults are valid
	return doctor.Installation{Config: cfg, DataDir: n.DataDir()}.Machine(ctx, false)
}

func (n *setupServer) goLive(ctx context.Context) (doctor.Host, error) {
	cfg, err := n.LoadConfig()
	if err != nil {
		return nil, err
	}
	if len(cfg.Forges) == 0 {
		return nil, errors.New("the config names no forge; put back what set-up wrote under forges")
	}
	s, err := n.prepare(ctx, cfg, n.log)
	if err != nil {
		return nil, err
	}
	s.delivered = n.wizard.Delivered
	s.routes.PathPrefix(setup.Path).Handler(n.wizard.Handler())
	if err := n.start(ctx, s, n.address); err != nil {
		s.Close()
		return nil, err
	}
	n.running.Store(s)
	return s.forges[0], nil
}

func (n *setupServer) drain() error {
	s := n.running.Load()
	if s == nil {
		return nil
	}
	defer s.Close()
	return s.drain()
}
