package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/web/metrics"
)

// telemetry is the flags that say how the service reports on itself.
type telemetry struct {
	Metrics   string `env:"PROOFMILL_METRICS" placeholder:"ADDR" help:"Serve Prometheus's /metrics on this address, which asks for no sign-in. Default: none."`
	LogFormat string `default:"text" enum:"text,json" env:"PROOFMILL_LOG_FORMAT" help:"text or json."`
}

// logger also takes over what libraries log.
func (t telemetry) logger() *slog.Logger {
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	if t.LogFormat == "json" {
		log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	slog.SetDefault(log)
	redis.SetLogger(redisLog{})
	return log
}

// redisLog quietens a client that would log each try to connect. The budget says when Redis is lost.
type redisLog struct{}

func (redisLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}

// serveMetrics listens until the process ends. It has an address of its own, since the webhook's is public.
func (t telemetry) serveMetrics(s *service) error {
	if t.Metrics == "" {
		return nil
	}
	listener, err := net.Listen("tcp", t.Metrics)
	if err != nil {
		return cli.Usage(fmt.Errorf("--metrics: %w", err))
	}
	quotas := metrics.Quotas{}
	for i, host := range s.forges {
		if limited, ok := host.(interface{ Quota() map[int64]int }); ok {
			quotas[s.Config.Forges[i].Name] = limited.Quota
		}
	}
	s.metrics = metrics.New(s.Store, quotas)
	s.Ended = s.metrics.NodeEnded
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", s.metrics.Handler())
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { s.Log.Error("metrics are no longer served", "error", server.Serve(listener)) }()
	s.Log.Info("serving metrics", "at", "http://"+listener.Addr().String()+"/metrics")
	return nil
}
