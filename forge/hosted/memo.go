package hosted

import (
	"sync"
	"time"
)

// Memo caches what was read from a forge, for a time. The zero value is ready.
type Memo[K comparable, V any] struct{ entries sync.Map }

type memoEntry[V any] struct {
	value V
	read  time.Time
}

// Get returns a value no older than maxAge, and reads it if need be. Errors are not cached.
func (m *Memo[K, V]) Get(key K, maxAge time.Duration, read func() (V, error)) (V, error) {
	if kept, ok := m.entries.Load(key); ok && time.Since(kept.(memoEntry[V]).read) < maxAge {
		return kept.(memoEntry[V]).value, nil
	}
	value, err := read()
	if err == nil {
		m.Put(key, value)
	}
	return value, err
}

// Put caches a value that was just read.
func (m *Memo[K, V]) Put(key K, value V) { m.entries.Store(key, memoEntry[V]{value, time.Now()}) }

// Forget drops a value.
func (m *Memo[K, V]) Forget(key K) { m.entries.Delete(key) }
