package image

import (
	"archive/tar"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"

	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/testkit/imageregistry"
)

type entries = []imageregistry.Entry

var file, link = imageregistry.File, imageregistry.Link

// world is a registry, and a puller that is allowed its images below "team".
type world struct {
	*testing.T
	imageregistry.Registry
	Puller
	downloads int
}

func newWorld(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) *world {
	w := &world{T: t, Registry: imageregistry.Start(intercept)}
	t.Cleanup(w.Close)
	w.Puller = Puller{sandbox.ImagePolicy{Dir: t.TempDir(), Allowed: []string{w.Host + "/team"}, MaxSize: 1 << 20}, func(string) { w.downloads++ }}
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) push(tag string, layers ...entries) string {
	digest, err := w.Push(tag, imageregistry.Image{Env: []string{"A=b"}, Layers: layers})
	w.must(err)
	return digest
}

func (w *world) wantRefusal(tag, cause string) {
	w.Helper()
	_, err := w.Pull(w.Context(), w.Host+"/"+tag)
	if _, worded := errors.AsType[*Error](err); !worded || !strings.Contains(err.Error(), cause) {
		w.Errorf("%s: got %v, want %q", tag, err, cause)
	}
}

func TestLayersAreLaidOverOneAnotherAndStayInTheirFolder(t *testing.T) {
	w, outside := newWorld(t, nil), t.TempDir()
	private := imageregistry.Entry{Header: tar.Header{Name: "root/tool", Typeflag: tar.TypeReg, Mode: 0o4700, Uid: 7}, Content: "x"}
	device := imageregistry.Entry{Header: tar.Header{Name: "disk", Typeflag: tar.TypeBlock}}
	digest := w.push("team/ci:3",
		entries{file("kept", "old"), file("gone", "x"), file("emptied/old", "x"), link("out", outside), private, device},
		entries{file("kept", "new"), file(".wh.gone", ""), file("emptied/.wh..wh..opq", ""), file("out/through", "x"), file("../above", "x")})
	image, err := w.Pull(t.Context(), w.Host+"/team/ci:3")
	w.must(err)
	if image.Name != w.Host+"/team/ci:3@"+digest || !slices.Equal(image.Env, []string{"A=b"}) {
		t.Errorf("%+v", image)
	}
	for path, want := range map[string]bool{"gone": false, "emptied/old": false, "disk": false, "emptied": true, "above": true, "out/through": true} {
		if image.Has(path) != want {
			t.Errorf("has %s: %v", path, !want)
		}
	}
	kept, _ := os.ReadFile(filepath.Join(image.Dir, "kept"))
	tool, err := os.Stat(filepath.Join(image.Dir, "root/tool"))
	w.must(err)
	if string(kept) != "new" || tool.Mode() != fs.FileMode(0o755) || hostfs.Exists(filepath.Join(outside, "through")) || hostfs.Exists(filepath.Join(image.Dir, "../above")) {
		t.Errorf("kept holds %q, the tool's mode is %v, or a file got out", kept, tool.Mode())
	}
}

func TestAnImageIsKeptByItsDigestUntilItIsPruned(t *testing.T) {
	w := newWorld(t, nil)
	pull := func(reference string) string {
		image, err := w.Pull(t.Context(), reference)
		w.must(err)
		return image.Name
	}
	age := func(pattern string) {
		files, _ := filepath.Glob(filepath.Join(w.Dir, pattern))
		for _, file := range files {
			w.must(os.Chtimes(file, time.Time{}, time.Now().Add(-2*longestUse)))
		}
	}
	w.push("team/ci:3", entries{file("a", "1")})
	w.push("team/ci:same", entries{file("a", "1")})
	first := pull(w.Host + "/team/ci:3")
	if pull(w.Host + "/team/ci:same"); w.downloads != 1 {
		t.Errorf("%d downloads of one image", w.downloads)
	}
	moved := w.push("team/ci:3", entries{file("a", "2")})
	age(notes + "/*")
	if now := pull(w.Host + "/team/ci:3"); !strings.HasSuffix(now, moved) {
		t.Errorf("the tag still names %s", now)
	}
	w.Close()
	age("*/" + envFile)
	pinned, _ := Pinned(w.Host+"/team/ci:3", first)
	if again := pull(pinned); again != first {
		t.Errorf("with the registry down, got %s, want %s", again, first)
	}
	w.must(Prune(w.Dir, time.Hour))
	if _, used, _ := strings.Cut(first, "@"); !w.store().has(used) || hostfs.Exists(w.store().path(moved)) {
		t.Error("pruning must take the unused image, and only that")
	}
}

func TestWhatCannotBeHadIsRefusedWithItsCauseAndLeavesNothing(t *testing.T) {
	var requests atomic.Int64
	w := newWorld(t, func(http.ResponseWriter, *http.Request) bool { requests.Add(1); return false })
	w.wantRefusal("teammate/ci:3", "does not allow")
	w.wantRefusal("team/../other/ci:3", "no image's name")
	if requests.Load() > 0 {
		t.Error("the registry was asked for an image that is not allowed")
	}
	var many entries
	for i := range 300 {
		many = append(many, file(fmt.Sprint(i), ""))
	}
	half := strings.Repeat("0", 600<<10)
	w.push("team/many:1", many)
	w.push("team/layers:1", entries{file("a", half)}, entries{file("b", half)})
	_, err := w.Push("team/foreign:1", imageregistry.Image{Architecture: "s390x"})
	w.must(err)
	for tag, cause := range map[string]string{
		"team/many:1": "larger than 1.0 MiB", "team/layers:1": "larger than 1.0 MiB", "team/foreign:1": "built for `linux/s390x`", "team/absent:1": "UNKNOWN",
	} {
		w.wantRefusal(tag, cause)
	}
	w.MaxSize, w.downloads = 100, 0
	w.wantRefusal("team/layers:1", "larger than 100 B")
	if left, _ := filepath.Glob(filepath.Join(w.Dir, "*/root")); len(left) > 0 || w.downloads > 0 {
		t.Errorf("%v is left, and %d downloads began of what the manifest showed to be too large", left, w.downloads)
	}
}

func TestAPrivateImageIsOnlyForThoseWithItsPassword(t *testing.T) {
	var locked atomic.Bool
	w := newWorld(t, func(rw http.ResponseWriter, r *http.Request) bool {
		if user, password, _ := r.BasicAuth(); !locked.Load() || user == "ci" && password == "open-sesame" {
			return false
		}
		rw.Header().Set("WWW-Authenticate", `Basic realm="images"`)
		rw.WriteHeader(http.StatusUnauthorized)
		return true
	})
	digest := w.push("team/ci:3", entries{file("a", "1")})
	locked.Store(true)
	token := filepath.Join(t.TempDir(), "token")
	w.must(os.WriteFile(token, []byte("open-sesame\n"), 0o600))
	granted := w.Puller
	granted.Allowed, granted.Private = nil, []registry.Private{{Kind: registry.Images, URL: w.URL + "/team", Username: "ci", TokenFile: token}}
	_, err := granted.Pull(t.Context(), w.Host+"/team/ci:3")
	w.must(err)
	w.wantRefusal("team/ci:3", "401")
	w.wantRefusal("team/ci@"+digest, "401")
}

func TestAnAllowedPrefixCoversWholeNames(t *testing.T) {
	for _, c := range []struct {
		prefix, image string
		want          bool
	}{
		{"docker.io/library", "node", true},
		{"docker.io/library/node", "docker.io/node", true},
		{"docker.io/library", "stranger/node", false},
		{"registry.example/", "registry.example/a/b", true},
		{"registry.example", "registry.example:5000/ci", false},
		{"registry.example", "registry.example.test/ci", false},
	} {
		if repository, err := name.NewRepository(c.image); err != nil || covers(c.prefix, repository) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
