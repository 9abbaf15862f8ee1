// Package server has the commands that listen: the service, its set-up page and the dashboard.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/gorilla/mux"
	"github.com/redis/go-redis/v9"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/ratelimit"
	"proofmill/internal/operator"
	"proofmill/internal/web/live"
	"proofmill/internal/web/metrics"
	"proofmill/internal/web/signin"
)

type Serve struct {
	app.Installation
	Listen string `default:"127.0.0.1:8080" env:"PROOFMILL_LISTEN" placeholder:"ADDR" help:"The address to listen on."`
	Role   string `default:"all" enum:"all,intake,worker" help:"In a fleet: intake only takes deliveries and serves pages; worker only does the work."`
	telemetry
}

func (Serve) Help() string {
	return "With no config, it prints a link to a page that sets it up.\n\n" +
		cli.Example("proofmill serve", "proofmill serve --config config.yml --data /var/lib/proofmill --listen :8080")
}

// service is an app with its forges and routes.
type service struct {
	*app.App
	forges []app.Adapter
	redis  *redis.Client
	routes *mux.Router
	access signin.Options
	// metrics is nil unless they were asked for.
	metrics *metrics.Metrics
	// delivered is called for each delivery with a valid signature.
	delivered func()
	stopWork  func() error
}

func (c Serve) Run(ctx context.Context) error {
	cfg, err := c.LoadConfig()
	if err != nil {
		return err
	}
	log := c.logger()
	if cfg.Path == "" {
		return c.setUp(ctx, log)
	}
	s, err := c.prepare(ctx, cfg, log)
	if err != nil {
		return err
	}
	defer s.Close()
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return cli.Usage(err)
	}
	if err := c.start(ctx, s, listener.Addr()); err != nil {
		return errors.Join(err, listener.Close())
	}
	return serveHTTP(ctx, listener, s.routes, s.drain)
}

// prepare starts no work. The caller closes the service.
func (c Serve) prepare(ctx context.Context, cfg operator.Config, log *slog.Logger) (s *service, err error) {
	s = &service{delivered: func() {}}
	if s.redis, err = openRedis(cfg); err != nil {
		return nil, cli.Usage(err)
	}
	var shared ratelimit.Budget
	if s.redis != nil {
		shared = ratelimit.NewRedis(s.redis)
	}
	if s.forges, err = app.OpenForges(cfg, shared); err != nil {
		return nil, cli.Usage(err)
	}
	if s.App, err = c.OpenWith(ctx, cfg, log); err != nil {
		return nil, err
	}
	if err = s.Store.DB.Verify(ctx); err == nil {
		err = c.openTools(ctx, s.App)
	}
	if err == nil {
		err = c.route(ctx, s)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func openRedis(cfg operator.Config) (*redis.Client, error) {
	if cfg.Redis == "" {
		return nil, nil
	}
	options, err := redis.ParseURL(cfg.Redis)
	if err != nil {
		return nil, errors.New("redis is not an address; write redis://HOST:PORT")
	}
	options.ContextTimeoutEnabled = true // else a server that hangs holds up every call to a forge
	return redis.NewClient(options), nil
}

func (c Serve) openTools(ctx context.Context, s *app.App) error {
	if c.Role == "intake" {
		return nil
	}
	found, err := s.OpenWorkTools(ctx)
	if err != nil {
		return err
	}
	if found != "" {
		s.Log.Info(found)
	}
	limits, _ := s.Tools.Sandbox.Enforcement()
	s.Log.Info("the sandbox is ready", "limits", limits)
	for _, promise := range s.Tools.Sandbox.Unenforced() {
		s.Log.Warn("the sandbox does not enforce this here", "what", promise)
	}
	return nil
}

func (c Serve) route(ctx context.Context, s *service) (err error) {
	hub := live.New(ctx, s.redis)
	s.Store.Changed = hub.Changed
	if s.access, err = sharedAccess(ctx, s.App); err != nil {
		return err
	}
	if err := c.serveMetrics(s); err != nil {
		return err
	}
	s.routes = probes(s.ready)
	for i, settings := range s.Config.Forges {
		s.access.Providers[settings.Name] = s.forges[i]
		if err := c.connect(ctx, s, settings, s.forges[i]); err != nil {
			return err
		}
	}
	if c.Role != "worker" {
		s.routes.NotFoundHandler = newDashboard(s.App, s.access, hub)
	}
	return nil
}

// ready is read without signing in, so it leaves the details to the log.
func (s *service) ready(ctx context.Context) error {
	if s.Store.DB.Ping(ctx) != nil {
		return errors.New("the database does not answer")
	}
	for _, settings := range s.Config.Forges {
		if refusal, _ := s.Refusal(ctx, settings.Name); refusal != "" {
			return fmt.Errorf("the forge %s refuses proofmill's credentials; replace its token or key file", settings.Name)
		}
	}
	return nil
}

func probes(ready func(context.Context) error) *mux.Router {
	routes := mux.NewRouter()
	routes.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	routes.HandleFunc("/readyz", func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), 3*time.Second)
		defer cancel()
		if err := ready(ctx); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("ok\n"))
	})
	return routes
}

func (c Serve) start(ctx context.Context, s *service, address net.Addr) (err error) {
	if s.stopWork, err = s.Start(ctx, c.Role == "intake"); err != nil {
		return err
	}
	s.Log.Info("listening", "address", address.String(), "version", app.Version(), "key", s.Tools.Site.Fingerprint)
	hasOAuth := false
	for _, host := range s.forges {
		hasOAuth = hasOAuth || host.OAuth() != nil
	}
	if !hasOAuth && c.Role != "worker" {
		s.Log.Info("no forge has sign-in, so only this link opens the dashboard", "link", operatorLink(s.access, address.String()))
	}
	return nil
}

func (s *service) drain() error {
	s.Log.Info("draining", "within", s.Config.Drain)
	return s.stopWork()
}

// serveHTTP returns once ctx has ended and the work has drained.
func serveHTTP(ctx context.Context, listener net.Listener, routes http.Handler, drain func() error) (err error) {
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	// Deliveries are still taken while the work drains.
	err = errors.Join(err, drain())
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if server.Shutdown(closing) != nil {
		err = errors.Join(err, server.Close())
	}
	return err
}
