package sandbox_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/testenv"
)

func TestCommandGetsInputEnvironmentAndCheckout(t *testing.T) {
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		box := newBox(t, cfg)
		check(t, box.WriteFile(sandbox.Checkout, "src/a", []byte("one ")))
		c := sandbox.Command{Stdin: strings.NewReader("two "), Env: []string{"WORD=three"}}
		result, output := run(t, box, c, `cat >> src/a; printf $WORD >> src/a; pwd; exit 7`)
		got, err := box.ReadFile(sandbox.Checkout, "src/a", 100)
		check(t, err)
		if result.ExitCode != 7 || string(got) != "one two three" || output != box.Inside(sandbox.Checkout)+"\n" {
			t.Errorf("result %+v, file %q, output %q", result, got, output)
		}
	})
}

func TestOnlyACommandWithANetworkIsGivenCertificates(t *testing.T) {
	file := filepath.Join(t.TempDir(), "trusted.pem")
	check(t, os.WriteFile(file, nil, 0o644))
	t.Setenv("CURL_CA_BUNDLE", file)
	box := newBox(t, sandbox.Config{})
	for network, want := range map[sandbox.Network]bool{sandbox.Loopback: !box.Confined(), sandbox.Setup: true} {
		if _, output := run(t, box, sandbox.Command{Network: network}, `printf %s "$CURL_CA_BUNDLE"`); (output != "") != want {
			t.Errorf("network %d: %q", network, output)
		}
	}
}

func TestCommandFindsWhatACIMachineHas(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	t.Setenv("TZ", "Asia/Tokyo")
	box := newBox(t, sandbox.Config{})
	for script, want := range map[string]string{
		`env | grep -E '^(NO_COLOR|TERM|TZ)=' || echo none`:        "none",
		`echo $LOGNAME $(id -un) $(id -un 0) $(id -u nobody)`:      "sandbox sandbox root 65534",
		`test -x "$SHELL" && date +%Z`:                             "UTC",
		`stat -c %a /tmp /dev/shm | uniq`:                          "1777",
		`stat -c %F /etc/passwd /etc/hosts | uniq`:                 "regular file",
		`getent hosts "$(cat /etc/hostname)" | cut -d' ' -f1`:      "127.0.1.1",
		`cat /etc/resolv.conf /etc/mtab >/dev/null && ls -d /home`: "/home",
	} {
		if got := strings.TrimSpace(succeeds(t, box, script)); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestFingerprintFollowsWhatCanChangeAResult(t *testing.T) {
	plain := newSandbox(t, sandbox.Config{}).Fingerprint()
	if again := newSandbox(t, sandbox.Config{}).Fingerprint(); again != plain {
		t.Errorf("the same settings gave %s and %s", plain, again)
	}
	hosts := []string{"example.com"}
	for name, cfg := range map[string]sandbox.Config{
		"kind":            {Kind: sandbox.None},
		"limits":          {Limits: sandbox.Limits{Memory: 1 << 30}},
		"test hosts":      {TestHosts: hosts},
		"set-up hosts":    {SetupHosts: hosts},
		"mounts":          {Mounts: []string{t.TempDir()}},
		"user namespaces": {UserNamespaces: true},
	} {
		if newSandbox(t, cfg).Fingerprint() == plain {
			t.Errorf("other %s left the fingerprint as it was", name)
		}
	}
	t.Setenv("PATH", os.Getenv("PATH")+":/absent")
	if newSandbox(t, sandbox.Config{}).Fingerprint() == plain {
		t.Error("another environment left the fingerprint as it was")
	}
}

func TestMissingProgramIsAResult(t *testing.T) {
	var stderr bytes.Buffer
	result, err := newBox(t, sandbox.Config{}).Run(t.Context(), sandbox.Command{Argv: []string{"no-such-program"}, Stderr: &stderr})
	if err != nil || result.ExitCode != 127 || !strings.Contains(stderr.String(), "no-such-program") {
		t.Errorf("result %+v, error %v, output %q", result, err, &stderr)
	}
}

func TestEndedContextIsAnError(t *testing.T) {
	box := newBox(t, sandbox.Config{})
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := box.Run(ctx, sandbox.Command{Argv: []string{"sleep", "60"}}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("error = %v", err)
	}
}

func TestServices(t *testing.T) {
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		box := newBox(t, cfg)
		slow := sandbox.Service{Name: "slow", Run: `echo noise; sleep 0.1; echo up >> $TMPDIR/up; sleep 60`, Ready: `test -s $TMPDIR/up`}
		for range 2 {
			if _, output := run(t, box, sandbox.Command{Services: []sandbox.Service{slow}}, `cat $TMPDIR/up`); output != "up\n" {
				t.Errorf("want one fresh, silent start; got %q", output)
			}
		}
		broken := sandbox.Service{Name: "db", Run: "echo no disk; exit 3", Ready: "false"}
		result, output := run(t, box, sandbox.Command{Services: []sandbox.Service{broken}}, "true")
		if result.ExitCode != 125 || !strings.Contains(output, `"db"`) || !strings.Contains(output, "no disk") {
			t.Errorf("result %+v, output %q", result, output)
		}
	})
}

func TestMasksHideAndRestore(t *testing.T) {
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		box := newBox(t, cfg)
		check(t, box.WriteFile(sandbox.Checkout, ".pi/settings", []byte("original")))
		c := sandbox.Command{Masks: []string{".pi", ".absent"}}
		if result, output := run(t, box, c, `test ! -e .pi; mkdir .pi; echo changed > .pi/settings`); result.ExitCode != 0 {
			t.Fatal(output)
		}
		if got := succeeds(t, box, "ls -A; cat .pi/settings"); got != ".pi\noriginal" {
			t.Errorf("afterwards: %q", got)
		}
	})
}

// Copying is the fallback, and too slow for a real cache to go unnoticed.
func TestCacheIsOverlaidWhereTheHostAllows(t *testing.T) {
	s, dir := newSandbox(t, sandbox.Config{}), t.TempDir()
	trial := exec.Command("unshare", "-Urm", "sh", "-c", "mkdir l u w; mount -t overlay -o lowerdir=l,upperdir=u,workdir=w,userxattr o l; s=$?; chmod -R u+rwx w; exit $s")
	trial.Dir = dir
	if trial.Run() != nil {
		t.Skip("this host cannot mount an overlay here")
	}
	if got := succeeds(t, open(t, s, sandbox.Layout{Cache: filledCache(t, s, "touch old")}), "touch /cache/a; stat -f -c %T /cache"); got != "overlayfs\n" {
		t.Errorf("the cache is on %s", got)
	}
}

func TestGitReadsTheMirrorThroughARelativeAlternate(t *testing.T) {
	testenv.Need(t, "git")
	origin := newBox(t, sandbox.Config{Kind: sandbox.None})
	commit := strings.TrimSpace(succeeds(t, origin, "umask 077; git init -q; echo hello > a; git add a; git commit -qm a; git rev-parse HEAD"))
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		box := open(t, newSandbox(t, cfg), sandbox.Layout{Mirror: origin.Host(sandbox.Checkout) + "/.git/objects"})
		got := succeeds(t, box, "git init -q; echo ../../../mirror > .git/objects/info/alternates; git reset -q --hard "+commit+
			"; git commit -q --allow-empty -m b; cat a")
		if got != "hello\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestHostileFilesAreNotFollowed(t *testing.T) {
	box := newBox(t, sandbox.Config{})
	outside := write(t, t.TempDir()+"/secret", "secret")
	succeeds(t, box, "ln -s "+outside+" link; ln -s "+filepath.Dir(outside)+" dir; mkfifo fifo; echo 123456789 > big")
	for _, name := range []string{"link", "dir/secret", "fifo", "big", "../etc/hosts"} {
		if data, err := box.ReadFile(sandbox.Checkout, name, 8); err == nil {
			t.Errorf("%s: read %q", name, data)
		}
	}
	check(t, box.WriteFile(sandbox.Checkout, "link", []byte("new")))
	if box.WriteFile(sandbox.Checkout, "dir/secret", []byte("new")) == nil {
		t.Error("wrote through a link")
	}
	if data, _ := os.ReadFile(outside); string(data) != "secret" {
		t.Errorf("the outside file holds %q", data)
	}
}

func TestSweepSparesLiveBoxes(t *testing.T) {
	s := newSandbox(t, sandbox.Config{Kind: sandbox.None})
	live := open(t, s, sandbox.Layout{})
	dead := filepath.Join(live.Host(sandbox.Checkout), "../../box-dead")
	check(t, os.Chmod(filepath.Dir(write(t, dead+"/cache/a", "")), 0))
	check(t, s.Sweep())
	if _, err := os.Stat(dead); err == nil {
		t.Error("the dead box is still there")
	}
	succeeds(t, live, "touch a")
}

func TestNewExplainsWhatIsWrong(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for want, cfg := range map[string]sandbox.Config{
		"apt install bubblewrap": {},
		"use bubblewrap or none": {Kind: "docker"},
		"sandbox.mounts":         {Mounts: []string{t.TempDir() + "/absent"}},
		"is not a host":          {SetupHosts: []string{"https://example.com/x"}},
	} {
		if _, err := sandbox.New(t.Context(), cfg, t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestTheCPUOfAllThatACommandStartsIsCounted(t *testing.T) {
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		// The kernel ends the inner shell once it has had a second.
		if result, _ := run(t, newBox(t, cfg), sandbox.Command{}, `sh -c 'ulimit -t 1; while :; do :; done'; :`); result.CPU < time.Second/2 {
			t.Errorf("%+v", result)
		}
	})
}
