package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/forge"
	"proofmill/internal/operator"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/webhook"
)

// perRepoWebhooks is a forge on which each repository needs a webhook of its own.
type perRepoWebhooks interface {
	// Origin is the repository that a delivery is from.
	Origin(payload []byte) forge.Repo
}

// recordingSource is a webhook source that records which repositories it has had a delivery from.
type recordingSource struct {
	webhook.Source
	name    string
	service *service
	// noted holds the repositories that this process has heard from.
	noted sync.Map
}

func (o *recordingSource) Parse(header http.Header, payload []byte) ([]forge.Event, error) {
	o.service.delivered()
	if hooked, ok := o.Source.(perRepoWebhooks); ok {
		o.note(run.RepoKey(o.name, hooked.Origin(payload)))
	}
	return o.Source.Parse(header, payload)
}

// note is how doctor learns of a webhook that the bot may not look at. The repository may be new, and lack its label.
func (o *recordingSource) note(repoKey string) {
	if _, done := o.noted.Load(repoKey); done {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if o.service.Store.Settings.SetNote(ctx, store.DeliveryNote(repoKey), time.Now().UTC().Format(time.DateOnly)) == nil {
		o.noted.Store(repoKey, true)
		_ = o.service.Store.Hasten(ctx, o.name) // or else the next look finds it
	}
}

func (c Serve) connect(ctx context.Context, s *service, settings operator.Forge, host app.Adapter) error {
	if settings.WebhookSecret != "" && c.Role != "worker" {
		var deliveries http.Handler = &webhook.Handler{
			Source: &recordingSource{Source: host, name: settings.Name, service: s},
			Secret: func() string { return host.Settings().WebhookSecret },
			Keep: func(deliveryID string, events []forge.Event) error {
				return s.Receive(settings.Name, deliveryID, events)
			},
			Log: s.Log.With("forge", settings.Name),
		}
		if s.metrics != nil {
			deliveries = s.metrics.CountDeliveries(settings.Name, deliveries)
		}
		s.routes.Handle("/webhook/"+settings.Name, deliveries).Methods(http.MethodPost)
	}
	return s.Connect(ctx, settings.Name, host, settings.Poll)
}
