// Package githubsim is a stateful stand-in for GitHub, on loopback.
//
// It does only what GitHub is documented to do. When PROOFMILL_TEST_OPENAPI
// names the folder that .ci/openapi filled, every API request and answer is
// checked against GitHub's own description, and Close reports what differed.
package githubsim

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"proofmill/internal/operator"
	"proofmill/internal/testkit/githubsim/openapi"
	"proofmill/internal/testkit/standin"
)

// The App and its one installation.
const (
	AppID        = 4242
	Installation = 77
	Bot          = slug + "[bot]"

	slug    = "proofmill"
	apiRoot = "/api/v3"
)

var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// Sim is one GitHub, laid out as an Enterprise server. Its methods may be called at once.
type Sim struct {
	// URL is where people and git reach it.
	URL string
	// Secret signs its deliveries.
	Secret string

	dir       string
	key       *rsa.PrivateKey
	server    *httptest.Server
	described *openapi.Description
	courier   courier

	mu          sync.Mutex
	lastID      int64
	skew        time.Duration
	users       map[string]int64
	repos       []*Repo
	tokens      map[string]*token
	permissions map[string]string
	suspended   bool
	calls       Calls
	hook        func(Call) Fault
	violations  []error
	site        site
}

// Start serves until Close, and keeps its repositories in dir.
func Start(dir string) (*Sim, error) {
	key, err := appKey()
	if err != nil {
		return nil, err
	}
	s := &Sim{
		Secret: rand.Text(), dir: dir, key: key, lastID: 1000, users: map[string]int64{}, tokens: map[string]*token{},
		permissions: map[string]string{
			"issues": "write", "pull_requests": "write", "contents": "write", "checks": "write",
			"metadata": "read", "actions": "read", "statuses": "read", "merge_queues": "read", "members": "read",
		},
	}
	if s.described, err = describe(); err != nil {
		return nil, err
	}
	s.server = httptest.NewServer(s.router())
	s.URL = s.server.URL
	return s, nil
}

// Close stops it, and returns whatever broke GitHub's description.
func (s *Sim) Close() error {
	s.DeliverTo("")
	s.Flush()
	s.server.Close()
	defer s.lock()()
	return errors.Join(s.violations...)
}

func (s *Sim) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// Forge is the settings of a forge that talks to the simulator, with its secrets read and no pacing.
func (s *Sim) Forge() operator.Forge {
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(s.key)})
	return operator.Forge{
		Name: "github", Kind: operator.GitHub, APIURL: s.URL + apiRoot, AppID: AppID,
		PrivateKey: string(key), WebhookSecret: s.Secret, WriteInterval: new(time.Duration),
	}
}

// Config writes the secrets to dir and returns the "forges" part of an operator's
// config. Deliveries belong at /webhook/github.
func (s *Sim) Config(dir string) (string, error) {
	f := s.Forge()
	yaml := fmt.Sprintf("forges:\n  - name: github\n    kind: github\n    api_url: %s\n    app_id: %d\n"+
		"    private_key_file: %q\n    webhook_secret_file: %q\n    write_interval: 0s\n",
		f.APIURL, AppID, filepath.Join(dir, "app.pem"), filepath.Join(dir, "webhook.secret"))
	return yaml, standin.Files{"app.pem": f.PrivateKey, "webhook.secret": s.Secret}.Write(dir)
}

// CreateRepo makes "owner/name" with the App installed and its owner as admin. With no files it is empty.
func (s *Sim) CreateRepo(name, defaultBranch string, files standin.Files) (*Repo, error) {
	unlock := s.lock()
	r := &Repo{ID: s.nextID(), sim: s, name: name, defaultBranch: defaultBranch, roles: map[string]string{}, releases: map[string]object{}}
	unlock()
	r.Dir = filepath.Join(s.dir, fmt.Sprint(r.ID, ".git"))
	if err := os.MkdirAll(r.Dir, 0o755); err != nil {
		return nil, err
	}
	if _, err := r.git().Run("init", "-q", "--bare", "--template=", "--initial-branch", defaultBranch); err != nil {
		return nil, err
	}
	if err := (standin.Files{"hooks/pre-receive": preReceive}).Write(r.Dir); err != nil {
		return nil, err
	}
	if len(files) > 0 {
		if _, err := r.Push(r.owner(), defaultBranch, files); err != nil {
			return nil, err
		}
	}
	defer s.lock()()
	s.repos = append(s.repos, r)
	s.send("installation_repositories", object{"action": "added", "repositories_added": []object{r.json()}, "sender": s.user(r.owner())})
	return r, nil
}

func (s *Sim) find(match func(*Repo) bool) *Repo {
	if i := slices.IndexFunc(s.repos, match); i >= 0 {
		return s.repos[i]
	}
	return nil
}

// UserID is the id of an account; every login that is asked for exists.
func (s *Sim) UserID(login string) int64 {
	defer s.lock()()
	return s.userID(login)
}

func (s *Sim) userID(login string) int64 {
	if s.users[login] == 0 {
		s.users[login] = s.nextID()
	}
	return s.users[login]
}

// NextID gives the next new thing this id, to match a recorded delivery.
func (s *Sim) NextID(id int64) {
	defer s.lock()()
	s.lastID = id - 1
}

func (s *Sim) nextID() int64 {
	s.lastID++
	return s.lastID
}

// Advance moves on the clock by which issues and comments are dated.
func (s *Sim) Advance(by time.Duration) {
	defer s.lock()()
	s.skew += by
}

// now is in whole seconds, as GitHub's times are.
func (s *Sim) now() time.Time { return time.Now().Add(s.skew).UTC().Truncate(time.Second) }
