package githubsim

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"sync"
	"time"
)

// Delivery is one webhook request.
type Delivery struct {
	Event, Action string
	Payload       []byte
}

// Fate is what becomes of a delivery. The zero Fate sends it once, in order.
type Fate struct {
	Drop bool
	// Duplicates are further copies, each under a new delivery id.
	Duplicates int
	// Delay lets later deliveries overtake it.
	Delay time.Duration
}

// courier sends deliveries. As on GitHub, one that fails is not tried again.
type courier struct {
	mu      sync.Mutex
	url     string
	fate    func(Delivery) Fate
	last    chan struct{}
	pending int
}

// DeliverTo says where deliveries go from now on. While it is empty they are lost.
func (s *Sim) DeliverTo(url string) {
	s.courier.mu.Lock()
	defer s.courier.mu.Unlock()
	s.courier.url = url
}

// Disturb has fate decide on each delivery, in order. Nil removes it.
func (s *Sim) Disturb(fate func(Delivery) Fate) {
	s.courier.mu.Lock()
	defer s.courier.mu.Unlock()
	s.courier.fate = fate
}

// Flush waits until every delivery so far was answered or lost.
func (s *Sim) Flush() {
	for s.courier.count(0) > 0 {
		time.Sleep(2 * time.Millisecond)
	}
}

func (p *courier) count(change int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending += change
	return p.pending
}

func (s *Sim) send(event string, payload object) {
	p := &s.courier
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.url == "" || s.suspended {
		return
	}
	payload["installation"] = object{"id": Installation, "node_id": "I"}
	body, _ := json.Marshal(payload)
	action, _ := payload["action"].(string) // a push has none
	delivery := Delivery{Event: event, Action: action, Payload: body}
	url, decide, before, done := p.url, p.fate, p.last, make(chan struct{})
	p.last = done
	p.pending++
	go func() {
		defer p.count(-1)
		if before != nil {
			<-before
		}
		var fate Fate
		if decide != nil {
			fate = decide(delivery)
		}
		if fate.Delay > 0 {
			close(done)
			time.Sleep(fate.Delay)
		} else {
			defer close(done)
		}
		for copies := fate.Duplicates + 1; copies > 0 && !fate.Drop; copies-- {
			_, _ = s.Deliver(url, delivery)
		}
	}()
}

// Deliver signs and sends one delivery now, and returns the answer's status.
func (s *Sim) Deliver(url string, delivery Delivery) (int, error) {
	req, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(delivery.Payload))
	if err != nil {
		return 0, err
	}
	mac := hmac.New(sha256.New, []byte(s.Secret))
	mac.Write(delivery.Payload)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-GitHub-Event", delivery.Event)
	req.Header.Set("X-GitHub-Delivery", rand.Text())
	req.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	req.Close = true
	resp, err := (&http.Client{Timeout: 10 * time.Second}).Do(req)
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, resp.Body.Close()
}
