//go:build integration && linux

// Package deploy_test checks the files in deploy/ as far as that goes with no Docker engine and no running systemd.
package deploy_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/operator"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
	"proofmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

func deployed(t *testing.T, name string) string {
	return filepath.Join(testenv.Root(t), "deploy", name)
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	unit, err := os.ReadFile(deployed(t, "proofmill.service"))
	harness.Must(t, err)
	dir := t.TempDir()
	harness.Must(t, standin.Files{"proofmill.service": strings.Replace(string(unit), "/usr/local/bin/proofmill", harness.Binary(t), 1)}.Write(dir))
	// A key that it does not know is only a warning.
	if said := output(t, exec.Command(testenv.Need(t, "systemd-analyze"), "verify", filepath.Join(dir, "proofmill.service"))); strings.Contains(said, "proofmill") {
		t.Error(said)
	}
}

type container struct {
	Build       *struct{ Context, Dockerfile string }
	Command     []string
	Privileged  bool
	CapAdd      []string `json:"cap_add"`
	CapDrop     []string `json:"cap_drop"`
	SecurityOpt []string `json:"security_opt"`
}

func TestComposeLoosensOnlyTheContainersThatRunTheSandbox(t *testing.T) {
	built := 0
	for _, file := range []string{"compose.yml", "fleet/compose.yml"} {
		compose := exec.Command(testenv.Need(t, "docker-compose"), "--file", deployed(t, file), "config", "--format", "json")
		compose.Env = []string{"HOME=" + t.TempDir(), "POSTGRES_PASSWORD=dummy"}
		var project struct{ Services map[string]container }
		harness.Must(t, json.Unmarshal([]byte(output(t, compose)), &project))
		for name, c := range project.Services {
			sandboxes := c.Build != nil && !slices.Contains(c.Command, "intake")
			if c.Privileged || len(c.CapAdd) > 0 || slices.Contains(c.SecurityOpt, "seccomp=unconfined") != sandboxes {
				t.Errorf("%s in %s is granted too much or too little: %+v", name, file, c)
			}
			if c.Build == nil {
				continue
			}
			built++
			if _, err := os.Stat(filepath.Join(c.Build.Context, c.Build.Dockerfile)); err != nil || !slices.Contains(c.CapDrop, "ALL") {
				t.Errorf("%s in %s has no Dockerfile, or keeps capabilities: %v", name, file, err)
			}
		}
	}
	if _, err := operator.Load(deployed(t, "fleet/config/config.yml")); err != nil || built != 3 {
		t.Errorf("%d containers are proofmill's, and the fleet's config gives %v", built, err)
	}
}

// The unit and the containers give an ordinary user no capability, no way to gain one, and a read-only root.
func TestTheSandboxWorksWithNoPrivileges(t *testing.T) {
	if os.Geteuid() != 0 {
		testenv.Missing(t, "only root can become another user")
	}
	const user = 10001
	home := harness.Dir(t)
	harness.Must(t, standin.Files{"config.yml": harness.NewAgent(t).Config("bubblewrap"), "brief.md": "# Greet the world\n"}.Write(home))
	harness.Must(t, harness.Project().Write(filepath.Join(home, "repo")))
	output(t, exec.Command("chown", "-R", fmt.Sprint(user, ":", user), home))
	confine := `mount --rbind /tmp /tmp && mount -o remount,bind,ro / && exec setpriv --reuid "$0" --regid "$0" --clear-groups --no-new-privs --bounding-set -all sh -ec "$1"`
	journey := `git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.com commit -qm Start
		proofmill run ../brief.md --approve --config ../config.yml`
	cmd := exec.Command(testenv.Need(t, "unshare"), "--mount", "sh", "-c", confine, fmt.Sprint(user), journey)
	cmd.Dir, cmd.Env = filepath.Join(home, "repo"), []string{"HOME=" + home, "PATH=" + filepath.Dir(harness.Binary(t)) + ":/usr/bin:/bin"}
	if said := output(t, cmd); !strings.Contains(said, "Accepted") {
		t.Error(said)
	}
}
