package trees

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"proofmill/internal/git"
)

const (
	// maxText is the size above which a file is not read as text.
	maxText = 2 << 20
	// maxCached bounds what is kept between reads, so that memory does not follow the size of a change.
	maxCached = 2 << 20
)

// blobCache holds the files that were read last.
type blobCache struct {
	mu       sync.Mutex
	contents map[string][]byte
	size     int64
}

var errCacheFull = errors.New("no room to read ahead")

// Read returns files' contents by blob id, through one process at most. A file too large to be source reads as nil.
// If it needs that process, it also reads ahead the files that may be asked for next, as far as there is room.
func (r *Reader) Read(ctx context.Context, entries []git.Entry, ahead ...git.Entry) (map[string][]byte, error) {
	c := &r.blobs
	c.mu.Lock()
	defer c.mu.Unlock()
	var err error
	if len(c.missing(entries)) > 0 {
		err = c.fill(ctx, r.options.Repo, entries, ahead)
	}
	contents := make(map[string][]byte, len(entries))
	for _, entry := range entries {
		contents[entry.Blob] = c.contents[entry.Blob]
	}
	return contents, err
}

func (c *blobCache) missing(entries []git.Entry) (ids []string) {
	for _, entry := range entries {
		if _, known := c.contents[entry.Blob]; !known && entry.Blob != "" {
			ids = append(ids, entry.Blob)
		}
	}
	return ids
}

func (c *blobCache) fill(ctx context.Context, repo *git.Repo, entries, ahead []git.Entry) error {
	if c.contents == nil || c.size >= maxCached {
		c.contents, c.size = map[string][]byte{}, 0
	}
	needed := c.missing(entries)
	ids := slices.Concat(needed, c.missing(ahead))
	err := repo.Blobs(ctx, ids, func(i int, size int64, from io.Reader) error {
		if i >= len(needed) && c.size >= maxCached {
			return errCacheFull
		}
		var content []byte
		if size <= maxText {
			content = make([]byte, size)
			if _, err := io.ReadFull(from, content); err != nil {
				return err
			}
		}
		c.contents[ids[i]], c.size = content, c.size+int64(len(content))
		return nil
	})
	if errors.Is(err, errCacheFull) {
		return nil
	}
	return err
}
