package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/gorilla/mux"
	"github.com/redis/go-redis/v9"

	"proofmill/forge"
	"proofmill/internal/budget"
	"proofmill/internal/config"
	"proofmill/webhook"
)

type serveCommand struct {
	installation
	Listen string `default:"127.0.0.1:8080" env:"PROOFMILL_LISTEN" placeholder:"ADDR" help:"The address to listen on."`
	Role   string `default:"all" enum:"all,intake,worker" help:"In a fleet: intake only takes deliveries and serves pages; worker only does the work."`
}

func (serveCommand) Help() string {
	return example("proofmill serve --config config.yml --data /var/lib/proofmill --listen :8080")
}

func (c serveCommand) Run(ctx context.Context) error {
	cfg, err := c.loadConfig()
	if err != nil {
		return err
	}
	shared, err := sharedBudget(cfg)
	if err != nil {
		return usage(err)
	}
	forges, err := openForges(cfg, shared)
	if err != nil {
		return usage(err)
	}
	s, err := c.openWith(ctx, cfg, slog.New(slog.NewTextHandler(os.Stderr, nil)))
	if err != nil {
		return err
	}
	defer s.close()
	if err := c.equip(ctx, s); err != nil {
		return err
	}
	routes := s.routes()
	for i, settings := range cfg.Forges {
		if err := c.connect(ctx, s, routes, settings, forges[i]); err != nil {
			return err
		}
	}
	return c.serve(ctx, s, routes)
}

func sharedBudget(cfg config.Config) (budget.Budget, error) {
	if cfg.Redis == "" {
		return nil, nil
	}
	options, err := redis.ParseURL(cfg.Redis)
	if err != nil {
		return nil, errors.New("redis is not an address; write redis://HOST:PORT")
	}
	return budget.NewRedis(redis.NewClient(options)), nil
}

func (c serveCommand) equip(ctx context.Context, s *station) error {
	if c.Role == "intake" {
		return nil
	}
	found, err := s.equip(ctx)
	if err != nil {
		return err
	}
	if found != "" {
		s.log.Info(found)
	}
	for _, promise := range s.tools.Sandbox.Unenforced() {
		s.log.Warn("the sandbox does not enforce this here", "what", promise)
	}
	return nil
}

func (c serveCommand) connect(ctx context.Context, s *station, routes *mux.Router, settings config.Forge, host adapter) error {
	if settings.WebhookSecret != "" && c.Role != "worker" {
		routes.Handle("/webhook/"+settings.Name, webhook.Handler(host, settings.WebhookSecret, func(deliveryID string, events []forge.Event) error {
			return s.Receive(settings.Name, deliveryID, events)
		})).Methods(http.MethodPost)
	}
	return s.Connect(ctx, settings.Name, host, settings.Poll)
}

func (s *station) routes() *mux.Router {
	routes := mux.NewRouter()
	routes.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	routes.HandleFunc("/readyz", func(w http.ResponseWriter, request *http.Request) {
		if s.store.Ping(request.Context()) != nil {
			http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("ok\n"))
	})
	return routes
}

// serve returns once ctx has ended and the work has drained.
func (c serveCommand) serve(ctx context.Context, s *station, routes http.Handler) error {
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return usage(err)
	}
	stopWork, err := s.Start(ctx, c.Role == "intake")
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	s.log.Info("listening", "address", listener.Addr().String(), "version", buildVersion(), "key", s.tools.Site.Fingerprint)
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	s.log.Info("draining", "within", s.config.Drain)
	// Deliveries are still taken while the work drains.
	err = errors.Join(err, stopWork())
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if server.Shutdown(closing) != nil {
		err = errors.Join(err, server.Close())
	}
	return err
}
