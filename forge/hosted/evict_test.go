package hosted

import (
	"fmt"
	"testing"
)

func TestAFullCacheKeepsWhatIsInUse(t *testing.T) {
	var cache Cache
	large := answer{body: make([]byte, maxCached/8)}
	cache.keep("in use", large)
	for i := range 20 {
		cache.keep(fmt.Sprint("cursor ", i), large)
		if _, kept := cache.get("in use"); !kept || cache.size > maxCached {
			t.Fatalf("after %d others it is kept: %v, among %d bytes", i+1, kept, cache.size)
		}
	}
	if _, kept := cache.get("cursor 0"); kept {
		t.Error("the oldest answer was not dropped")
	}
}
