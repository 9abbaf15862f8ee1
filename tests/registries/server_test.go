//go:build integration && linux

package registries_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

const user, password = "ci", "the-registrys-own-password"

// packages is a registry for every ecosystem, on loopback. It speaks TLS and sends each archive's
// download to a second server, which refuses a request that brings credentials.
type packages struct {
	url, storage string
	// integrity is the digest of the npm package's archive.
	integrity string
}

func zipped(t *testing.T, files standin.Files) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, content := range files {
		file, err := w.Create(name)
		harness.Must(t, err)
		_, err = io.WriteString(file, content)
		harness.Must(t, err)
	}
	harness.Must(t, w.Close())
	return archive.String()
}

func tarred(t *testing.T, files standin.Files) string {
	var archive bytes.Buffer
	packer := gzip.NewWriter(&archive)
	w := tar.NewWriter(packer)
	for name, content := range files {
		harness.Must(t, w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}))
		_, err := io.WriteString(w, content)
		harness.Must(t, err)
	}
	harness.Must(t, w.Close())
	harness.Must(t, packer.Close())
	return archive.String()
}

const (
	npmArchive    = "/npm/@acme/greeting/-/greeting-1.0.0.tgz"
	pythonArchive = "/python/files/greeting-1.0-py3-none-any.whl"
	goVersion     = "/go/acme.example/greeting/@v/v1.0.0"
)

func archives(t *testing.T) standin.Files {
	return standin.Files{
		npmArchive: tarred(t, standin.Files{
			"package/package.json": `{"name":"@acme/greeting","version":"1.0.0"}`, "package/index.js": "module.exports = 'hello'",
		}),
		pythonArchive: zipped(t, standin.Files{
			"greeting.py":                     "word: str = 'hello'\n",
			"greeting-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n",
			"greeting-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			"greeting-1.0.dist-info/RECORD":   "",
		}),
		goVersion + ".zip": zipped(t, standin.Files{
			"acme.example/greeting@v1.0.0/go.mod":      "module acme.example/greeting\n",
			"acme.example/greeting@v1.0.0/greeting.go": "package greeting\n\nconst Word = \"hello\"\n",
		}),
	}
}

func (p packages) listings() standin.Files {
	return standin.Files{
		"/npm/@acme/greeting": fmt.Sprintf(`{"name":"@acme/greeting","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":
			{"name":"@acme/greeting","version":"1.0.0","dist":{"tarball":%q,"integrity":%q}}}}`, p.url+npmArchive, p.integrity),
		"/npm/-/npm/v1/tokens":              password,
		"/python/simple/greeting/":          `<!DOCTYPE html><html><a href="../../files/` + filepath.Base(pythonArchive) + `">` + filepath.Base(pythonArchive) + `</a></html>`,
		"/go/acme.example/greeting/@v/list": "v1.0.0\n",
		goVersion + ".info":                 `{"Version":"v1.0.0"}`,
		goVersion + ".mod":                  "module acme.example/greeting\n",
	}
}

func serve(t *testing.T, private bool) packages {
	stored := archives(t)
	storage := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("the download host was sent credentials for %s", r.URL)
		}
		http.ServeContent(w, r, "archive", time.Time{}, strings.NewReader(stored[r.URL.Path]))
	}))
	t.Cleanup(storage.Close)
	digest := sha512.Sum512([]byte(stored[npmArchive]))
	p := packages{storage: storage.Listener.Addr().String(), integrity: "sha512-" + base64.StdEncoding.EncodeToString(digest[:])}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, secret, _ := r.BasicAuth()
		signedIn := name == user && secret == password || r.Header.Get("Authorization") == "Bearer "+password
		switch listing := p.listings()[r.URL.Path]; {
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			t.Errorf("the registry was sent %s %s", r.Method, r.URL)
		case private && !signedIn:
			w.WriteHeader(http.StatusUnauthorized)
		case stored[r.URL.Path] != "":
			http.Redirect(w, r, storage.URL+r.URL.Path, http.StatusFound)
		case listing != "":
			_, _ = io.WriteString(w, listing)
		default:
			http.NotFound(w, r)
		}
	}))
	p.url = "https://" + server.Listener.Addr().String()
	server.StartTLS()
	t.Cleanup(server.Close)
	// The operator's tools trust the company's own authority.
	dir := t.TempDir()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	harness.Must(t, standin.Files{"authority.pem": string(authority)}.Write(dir))
	t.Setenv("GIT_SSL_CAINFO", filepath.Join(dir, "authority.pem"))
	return p
}
