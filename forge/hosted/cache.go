package hosted

import (
	"context"
	"maps"
	"net/http"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const maxCached = 16 << 20

type repeatedKey struct{}

// Repeated marks the reads that are made again and again. Their answers are cached and
// revalidated by ETag, which costs no quota while nothing changes.
func Repeated(ctx context.Context) context.Context {
	return context.WithValue(ctx, repeatedKey{}, true)
}

// Cache holds answers to repeated reads. Each answer is revalidated with the forge before use.
type Cache struct {
	mu      sync.Mutex
	answers *simplelru.LRU[string, answer]
	size    int
}

func (c *Cache) exchange(account string, req *http.Request) (answer, error) {
	if c == nil || req.Method != http.MethodGet || req.Context().Value(repeatedKey{}) == nil {
		return exchange(req)
	}
	key := account + " " + req.URL.String()
	kept, known := c.get(key)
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

func (c *Cache) get(key string) (answer, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.answers == nil {
		return answer{}, false
	}
	return c.answers.Get(key)
}

// keep evicts the least recently used answers, which are mostly for cursors that have moved on.
func (c *Cache) keep(key string, got answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.answers == nil {
		dropped := func(_ string, old answer) { c.size -= old.size() }
		c.answers, _ = simplelru.NewLRU(maxCached/headerSize, dropped) // it fails only for a size below 1
	}
	c.answers.Remove(key)
	c.answers.Add(key, got)
	c.size += got.size()
	for c.size > maxCached {
		c.answers.RemoveOldest()
	}
}

// headerSize is about what an answer takes besides its body.
const headerSize = 2 << 10

func (a answer) size() int { return len(a.body) + headerSize }
