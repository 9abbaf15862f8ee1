package hosted

import (
	"context"
	"maps"
	"net/http"
	"sync"
)

const maxCached = 16 << 20

type repeatedKey struct{}

// Repeated marks the reads that are made again and again. Their answers are
// kept and revalidated by ETag, which costs no quota while nothing changes.
func Repeated(ctx context.Context) context.Context {
	return context.WithValue(ctx, repeatedKey{}, true)
}

// Cache holds answers to repeated reads. None is used without asking the forge.
type Cache struct {
	mu      sync.Mutex
	answers map[string]answer
	size    int
}

func (c *Cache) exchange(account string, req *http.Request) (answer, error) {
	if c == nil || req.Method != http.MethodGet || req.Context().Value(repeatedKey{}) == nil {
		return exchange(req)
	}
	key := account + " " + req.URL.String()
	c.mu.Lock()
	kept, known := c.answers[key]
	c.mu.Unlock()
	if known {
		req = req.Clone(req.Context())
		req.Header.Set("If-None-Match", kept.header.Get("Etag"))
	}
	got, err := exchange(req)
	switch {
	case known && got.status == http.StatusNotModified:
		kept.header = kept.header.Clone()
		maps.Copy(kept.header, got.header)
		return kept, nil
	case got.status == http.StatusOK && got.header.Get("Etag") != "":
		c.keep(key, got)
	}
	return got, err
}

// keep starts afresh when full: most of what is dropped belongs to cursors that have moved on.
func (c *Cache) keep(key string, got answer) {
	const headerSize = 2 << 10
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += len(got.body) + headerSize; c.answers == nil || c.size > maxCached {
		c.answers, c.size = map[string]answer{}, len(got.body)
	}
	c.answers[key] = got
}
