package store

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/testkit/harness"
)

// databases gives, by kind, the address of a new empty one. The integration build adds Postgres.
var databases = map[string]func(*testing.T) (newAddress func(*testing.T) string){
	"SQLite": func(*testing.T) func(*testing.T) string { return func(*testing.T) string { return "" } },
}

// bench is one test's own store.
type bench struct {
	*testing.T
	*Store
	address    string
	newAddress func(*testing.T) string
}

type behaviour struct {
	name  string
	check func(bench)
}

func TestStore(t *testing.T) {
	for kind, start := range databases {
		t.Run(kind, func(t *testing.T) {
			newAddress := start(t)
			for _, behaviours := range [][]behaviour{ofRuns, ofTasks, ofUpkeep} {
				for _, b := range behaviours {
					t.Run(b.name, func(t *testing.T) { b.check(newBench(t, newAddress)) })
				}
			}
		})
	}
}

func newBench(t *testing.T, newAddress func(*testing.T) string) bench {
	b := bench{T: t, address: newAddress(t), newAddress: newAddress}
	b.Store = b.open(b.address, t.TempDir())
	return b
}

func (b bench) open(address, dir string) *Store {
	b.Helper()
	s := must(Open(b.Context(), address, dir))
	b.Cleanup(func() { _ = s.Close() })
	return s
}

// must panics, since a function with two results can take no *testing.T beside them.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (b bench) ok(err error) {
	b.Helper()
	harness.Must(b.T, err)
}

func (b bench) equal(what string, got, want any) {
	b.Helper()
	if got != want {
		b.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (b bench) fails(what string, err, want error) {
	b.Helper()
	if !errors.Is(err, want) {
		b.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func newRun(id string, repo int64, issue int) run.Run {
	at := time.Now().Add(-time.Hour + time.Duration(issue)*time.Second)
	return run.Run{
		ID: id, Forge: "hub", Repo: forge.Repo{ID: repo, Name: "a/b"}, Issue: issue, Seq: 1,
		State: run.Running, Created: at, Updated: at, Due: at,
	}
}

func editing(id string, edit func(*run.Run), effects Effects) Change {
	return Change{Run: id, Decide: func(r run.Run) (run.Run, Effects, error) {
		edit(&r)
		return r, effects, nil
	}}
}

func unchanged(*run.Run) {}

func (b bench) create(r run.Run, files map[string][]byte) run.Run {
	b.Helper()
	change := editing(r.ID, unchanged, Effects{})
	change.Files = files
	return must(b.Create(b.Context(), r, change))
}

func (b bench) claim(queue Queue) (Task, error) { return b.ClaimTask(b.Context(), queue, time.Hour) }

func task(key, topic, body string) Task { return Task{Key: key, Topic: topic, Body: []byte(body)} }

var quiet = slog.New(slog.DiscardHandler)
