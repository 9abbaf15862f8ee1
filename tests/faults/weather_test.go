//go:build integration

package faults_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"proofmill/internal/testkit/githubsim"
)

// weather is the simulator's misbehaviour. The seed fixes the dice, though not which call meets which throw.
type weather struct {
	mu     sync.Mutex
	dice   *rand.Rand
	counts map[string]int
}

func newWeather() *weather {
	return &weather{dice: rand.New(rand.NewPCG(*seed, 0)), counts: map[string]int{}}
}

func (w *weather) happens(what string, chance float64) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.dice.Float64() >= chance {
		return false
	}
	w.counts[what]++
	return true
}

func (w *weather) fate(githubsim.Delivery) (fate githubsim.Fate) {
	fate.Drop = w.happens("deliveries dropped", 0.1)
	if fate.Drop {
		return fate
	}
	if w.happens("deliveries repeated", 0.2) {
		fate.Duplicates = 1
	}
	if w.happens("deliveries overtaken", 0.2) {
		fate.Delay = 300 * time.Millisecond
	}
	return fate
}

func (w *weather) fault(call githubsim.Call) githubsim.Fault {
	switch {
	case call.Applied && w.happens("writes applied and not answered", 0.03):
		return githubsim.Fault{HangUp: true}
	case call.Applied && w.happens("writes applied and answered 502", 0.03):
		return githubsim.Outage
	case call.Applied:
	case call.Write && w.happens("writes failed", 0.03), !call.Write && w.happens("reads failed", 0.005):
		return githubsim.Outage
	case call.Route == "git": // which has no rate limit
	case call.Write && w.happens("secondary rate limits", 0.01):
		return githubsim.SecondaryLimit(time.Second)
	case w.happens("primary rate limits", 0.0005):
		return githubsim.PrimaryLimit(time.Now().Add(time.Second))
	}
	return githubsim.Fault{}
}

func (w *weather) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return fmt.Sprint(w.counts)
}
