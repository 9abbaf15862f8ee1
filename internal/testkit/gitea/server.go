// Package gitea starts a real Gitea for a test, on loopback and in a scratch home.
//
// Its bot account is never given more than write access.
package gitea

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"proofmill/internal/operator"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
	"proofmill/internal/testkit/testenv"
)

// Bot is the login of the product's account.
const Bot = "proofmill-bot"

// Password is that of every account.
const Password = "scratch-password"

const settings = `RUN_USER = %[1]s
WORK_PATH = %[2]s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[3]d
ROOT_URL = http://127.0.0.1:%[3]d/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
PATH = %[2]s/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[webhook]
ALLOWED_HOST_LIST = loopback
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Error
[cron.update_checker]
ENABLED = false
`

// Server is a running Gitea.
type Server struct {
	URL string
	// Secret signs its deliveries.
	Secret string

	t     testing.TB
	admin string
	users sync.Map
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	program, dir, port := testenv.Need(t, "gitea"), t.TempDir(), harness.FreePort(t)
	me, err := user.Current()
	harness.Must(t, err)
	harness.Must(t, standin.Files{"app.ini": fmt.Sprintf(settings, me.Username, dir, port)}.Write(dir))
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"-w", dir, "-c", filepath.Join(dir, "app.ini")}, args...)...)
		// Each push starts Gitea three more times for its hooks, which would collect garbage as they start.
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "USER=" + me.Username, "GOGC=400"}
		return cmd
	}
	var out []byte
	for _, args := range [][]string{{"migrate"}, {
		"admin", "user", "create", "--admin", "--access-token", "--must-change-password=false",
		"--username", "operator", "--password", Password, "--email", "operator@example.com",
	}} {
		if out, err = command(args...).CombinedOutput(); err != nil {
			t.Fatalf("gitea %s: %v\n%s", args[0], err, out)
		}
	}
	s := &Server{URL: fmt.Sprint("http://127.0.0.1:", port), Secret: rand.Text(), t: t, admin: regexp.MustCompile(`\b[0-9a-f]{40}\b`).FindString(string(out))}
	web := command("web")
	harness.Must(t, web.Start())
	t.Cleanup(func() {
		_ = web.Process.Kill()
		_ = web.Wait()
	})
	harness.Until(t, "Gitea answers", func() bool { return harness.Answers(s.URL + "/api/healthz") })
	return s
}

// Object is a request's JSON body.
type Object map[string]any

// Call is one request to the API, made as a person or with no As as the site's admin.
type Call struct {
	As, Method, Route string
	Body              Object
	Into              any
}

// Do makes a call, and returns an error for any status from 300 up.
func (s *Server) Do(call Call) error {
	body, err := json.Marshal(call.Body)
	if err != nil {
		return err
	}
	req, err := http.NewRequest(call.Method, s.URL+"/api/v1/"+call.Route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", "token "+s.admin)
	if call.As != "" {
		s.UserID(call.As)
		req.SetBasicAuth(call.As, Password)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	if resp.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", call.Method, call.Route, resp.Status, body)
	}
	if err != nil || call.Into == nil {
		return err
	}
	return json.Unmarshal(body, call.Into)
}

// UserID is the id of an account, which is made when first asked for.
func (s *Server) UserID(login string) int64 {
	once, _ := s.users.LoadOrStore(login, sync.OnceValue(func() int64 {
		var made struct{ ID int64 }
		body := Object{"username": login, "password": Password, "email": login + "@example.com", "must_change_password": false}
		if err := s.Do(Call{Method: http.MethodPost, Route: "admin/users", Body: body, Into: &made}); err != nil {
			s.t.Error(err)
		}
		return made.ID
	}))
	return once.(func() int64)()
}

// Token makes an access token with these scopes.
func (s *Server) Token(login string, scopes ...string) string {
	var token struct{ SHA1 string }
	body := Object{"name": rand.Text(), "scopes": scopes}
	if err := s.Do(Call{As: login, Method: http.MethodPost, Route: "users/" + login + "/tokens", Body: body, Into: &token}); err != nil {
		s.t.Error(err)
	}
	return token.SHA1
}

// Forge is the settings of a forge whose bot has this login, with its secrets read.
func (s *Server) Forge(bot string) operator.Forge {
	token := s.Token(bot, "write:repository", "write:issue", "read:user", "read:organization")
	return operator.Forge{Name: "gitea", Kind: operator.Gitea, URL: s.URL, Token: token, WebhookSecret: s.Secret}
}

// Config writes the secrets to dir and returns the "forges" part of an operator's
// config. Deliveries belong at /webhook/gitea.
func (s *Server) Config(bot, dir string) (string, error) {
	yaml := fmt.Sprintf("forges:\n  - name: gitea\n    kind: gitea\n    url: %s\n    token_file: %q\n    webhook_secret_file: %q\n",
		s.URL, filepath.Join(dir, "gitea.token"), filepath.Join(dir, "webhook.secret"))
	return yaml, standin.Files{"gitea.token": s.Forge(bot).Token, "webhook.secret": s.Secret}.Write(dir)
}
