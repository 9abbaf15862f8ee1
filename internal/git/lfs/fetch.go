package lfs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"proofmill/forge"
)

const (
	// MaxSize bounds what is fetched for one commit, since every checkout gets a copy.
	MaxSize   = 4 << 30
	maxAnswer = 32 << 20
	batchSize = 100
	mediaType = "application/vnd.git-lfs+json"
	// keptUnused is how long the content of older commits stays.
	keptUnused = 7 * 24 * time.Hour
)

var client = &http.Client{Timeout: time.Hour}

// download is the forge's word on where one file's content is.
type download struct {
	Href   string
	Header map[string]string
}

// Fetch gets the content that a git folder lacks from the forge's own LFS service, whatever
// .lfsconfig says. What the forge will not give, or is past MaxSize, is left out.
func Fetch(ctx context.Context, gitDir string, from forge.Remote, files []File) error {
	var wanted []File
	var total int64
	for _, file := range files {
		if total+file.Size > MaxSize {
			continue
		}
		total += file.Size
		if os.Chtimes(file.In(gitDir), time.Now(), time.Now()) != nil { // which also marks it as in use
			wanted = append(wanted, file)
		}
	}
	for batch := range slices.Chunk(wanted, batchSize) {
		places, err := askWhere(ctx, from, batch)
		if err != nil {
			return err
		}
		for _, file := range batch {
			if err := fetchOne(ctx, gitDir, from, file, places[file.OID]); err != nil {
				return err
			}
			delete(places, file.OID) // two paths may have one content
		}
	}
	forgetUnused(gitDir)
	return nil
}

func askWhere(ctx context.Context, from forge.Remote, files []File) (map[string]download, error) {
	body, _ := json.Marshal(map[string]any{"operation": "download", "transfers": []string{"basic"}, "objects": files}) // plain data
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, from.URL+"/info/lfs/objects/batch", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Accept": {mediaType}, "Content-Type": {mediaType}}
	content, err := send(request, from)
	if content == nil {
		return nil, err
	}
	defer content.Close()
	var answer struct {
		Objects []struct {
			OID     string
			Actions struct{ Download download }
		}
	}
	_ = json.NewDecoder(io.LimitReader(content, maxAnswer)).Decode(&answer) // a page is no offer
	places := map[string]download{}
	for _, object := range answer.Objects {
		places[object.OID] = object.Actions.Download
	}
	return places, nil
}

// send adds the forge's credential only for the forge's own address. It returns nil for a refusal.
func send(request *http.Request, from forge.Remote) (io.ReadCloser, error) {
	home, _ := url.Parse(from.URL) // git has fetched from it
	own := home.Scheme == request.URL.Scheme && home.Host == request.URL.Host
	if own && from.Authorization != "" && request.Header.Get("Authorization") == "" {
		request.Header.Set("Authorization", from.Authorization)
	}
	response, err := client.Do(request)
	switch {
	case err != nil: // without its address, which may be signed
		return nil, &forge.UnavailableError{Cause: fmt.Errorf("fetch Git LFS files: %w", errors.Unwrap(err))}
	case response.StatusCode == http.StatusOK:
		return response.Body, nil
	case slices.Contains([]int{http.StatusTooManyRequests, 500, 502, 503, 504}, response.StatusCode):
		err = &forge.UnavailableError{Cause: fmt.Errorf("fetch Git LFS files: %s", response.Status)}
	}
	_ = response.Body.Close()
	return nil, err
}

func fetchOne(ctx context.Context, gitDir string, from forge.Remote, file File, place download) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, place.Href, nil)
	if err != nil || request.URL.Host == "" {
		return nil // it was not offered
	}
	for name, value := range place.Header {
		request.Header.Set(name, value)
	}
	content, err := send(request, from)
	if content == nil {
		return err
	}
	defer content.Close()
	return store(file.In(gitDir), file, content)
}

// store keeps content only if it is what the pointer names.
func store(path string, file File, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	part, err := os.CreateTemp(filepath.Dir(path), "part")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	digest := sha256.New()
	_, err = io.Copy(io.MultiWriter(part, digest), io.LimitReader(content, file.Size))
	if err := errors.Join(err, part.Close()); err != nil {
		return fmt.Errorf("fetch %s from Git LFS: %w", file.Path, err)
	}
	if hex.EncodeToString(digest.Sum(nil)) != file.OID {
		return nil
	}
	return os.Rename(part.Name(), path)
}

func forgetUnused(gitDir string) {
	names, _ := fs.Glob(os.DirFS(gitDir), "lfs/objects/*/*/*") // the pattern is well formed
	for _, name := range names {
		path := filepath.Join(gitDir, name)
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > keptUnused {
			_ = os.Remove(path) // it is tried again after the next fetch
		}
	}
}
