// Package imageregistry is a registry on loopback, for images that tests build.
package imageregistry

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// Entry is one entry of a layer.
type Entry struct {
	tar.Header
	Content string
}

// File is an executable file.
func File(name, content string) Entry {
	return Entry{tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: 0o755}, content}
}

// Link is a symbolic link.
func Link(name, target string) Entry {
	return Entry{Header: tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}}
}

// Image is what to build. It is for this host unless it names an Architecture.
type Image struct {
	Architecture string
	Env          []string
	Layers       [][]Entry
}

var libraryPath = regexp.MustCompile(`(/\S+) \(0x`)

// Programs copies some of the host's programs into /bin, with their libraries.
func Programs(names ...string) (layer []Entry, err error) {
	add := func(target, source string) {
		if !slices.ContainsFunc(layer, func(e Entry) bool { return e.Name == target }) {
			content, readErr := os.ReadFile(source)
			layer, err = append(layer, File(target, string(content))), errors.Join(err, readErr)
		}
	}
	for _, program := range names {
		source, _ := exec.LookPath(program) // reading it fails
		add(path.Join("/bin", program), source)
		libraries, _ := exec.Command("ldd", source).Output() // a static program has none
		for _, found := range libraryPath.FindAllStringSubmatch(string(libraries), -1) {
			add(found[1], found[1])
		}
	}
	return layer, err
}

// Registry is a running registry.
type Registry struct {
	*httptest.Server
	// Host is its address, as an image's name has it.
	Host string
}

// Start starts a registry. Intercept may be nil; it sees each request first, and reports whether it has answered.
func Start(intercept func(http.ResponseWriter, *http.Request) bool) Registry {
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept == nil || !intercept(w, r) {
			handler.ServeHTTP(w, r)
		}
	}))
	return Registry{server, strings.TrimPrefix(server.URL, "http://")}
}

// Push builds an image under a name such as "team/ci:3", and returns its digest.
func (r Registry) Push(tag string, image Image) (string, error) {
	config := &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, Config: v1.Config{Env: image.Env}, RootFS: v1.RootFS{Type: "layers"}}
	if image.Architecture != "" {
		config.Architecture = image.Architecture
	}
	built, err := mutate.ConfigFile(empty.Image, config)
	for i := 0; i < len(image.Layers) && err == nil; i++ {
		built, err = withLayer(built, image.Layers[i])
	}
	ref, nameErr := name.ParseReference(r.Host + "/" + tag)
	if err := errors.Join(err, nameErr); err != nil {
		return "", err
	}
	digest, err := built.Digest()
	return digest.String(), errors.Join(err, remote.Write(ref, built))
}

func withLayer(image v1.Image, entries []Entry) (_ v1.Image, err error) {
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	archive := tar.NewWriter(zipper)
	for _, entry := range entries {
		entry.Size = int64(len(entry.Content))
		err = errors.Join(err, archive.WriteHeader(&entry.Header))
		_, _ = io.WriteString(archive, entry.Content) // Close reports it
	}
	if err := errors.Join(err, archive.Close(), zipper.Close()); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil })
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}
