package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/internal/sandbox"
)

// onlyWithoutSandbox runs a probe that must succeed with kind none, and fail under bubblewrap.
func onlyWithoutSandbox(t *testing.T, probe func(cfg sandbox.Config) (sandbox.Result, string)) {
	t.Helper()
	if result, output := probe(sandbox.Config{Kind: sandbox.Bubblewrap}); result.ExitCode == 0 {
		t.Errorf("the probe got through the sandbox: %s", output)
	}
	if result, output := probe(sandbox.Config{Kind: sandbox.None}); result.ExitCode != 0 {
		t.Errorf("the probe proves nothing, since it fails without the sandbox too: %s", output)
	}
}

func TestHostFilesAreOutOfSight(t *testing.T) {
	home, service := t.TempDir(), t.TempDir()
	write(t, home+"/.cargo/bin/tool", "#!/bin/sh\n")
	write(t, home+"/sdk/bin/other", "#!/bin/sh\n")
	write(t, home+"/sdk/lib/library", "")
	t.Setenv("HOME", home)
	t.Setenv("PATH", strings.Join([]string{home, home + "/.cargo/bin", home + "/sdk/bin", os.Getenv("PATH")}, ":"))
	data, key := service+"/data", write(t, service+"/app.pem", "secret")
	for name, path := range map[string]string{
		"the operator's home, even on PATH":  write(t, home+"/.ssh/id", "secret"),
		"credentials beside a toolchain":     write(t, home+"/.cargo/credentials.toml", "secret"),
		"credentials inside a toolchain":     write(t, home+"/sdk/etc/npmrc", "secret"),
		"the data folder, inside of a mount": write(t, data+"/proofmill.db", "secret"),
		"a key, inside of a mount":           key,
		"any other file":                     write(t, t.TempDir()+"/notes", "secret"),
	} {
		t.Run(name, func(t *testing.T) {
			onlyWithoutSandbox(t, func(cfg sandbox.Config) (sandbox.Result, string) {
				cfg.Mounts, cfg.Tools.CredentialFiles = []string{service}, []string{"etc/npmrc"}
				box := open(t, newSandbox(t, cfg, data, key), sandbox.Layout{})
				succeeds(t, box, "tool; other; cat "+home+"/sdk/lib/library; ls "+service)
				return run(t, box, sandbox.Command{}, "grep secret '"+path+"'")
			})
		})
	}
}

func TestHomeInsideAMountIsOutOfSight(t *testing.T) {
	mount := t.TempDir()
	notes := write(t, mount+"/home/notes", "secret")
	t.Setenv("HOME", filepath.Dir(notes))
	onlyWithoutSandbox(t, func(cfg sandbox.Config) (sandbox.Result, string) {
		cfg.Mounts = []string{mount}
		return run(t, newBox(t, cfg), sandbox.Command{}, "cat "+notes)
	})
}

func TestProgramIsShownWithoutItsNeighbours(t *testing.T) {
	dir := t.TempDir()
	program, neighbour := write(t, dir+"/agent", "#!/bin/sh\necho ran"), write(t, dir+"/notes", "secret")
	onlyWithoutSandbox(t, func(cfg sandbox.Config) (sandbox.Result, string) {
		result, output := run(t, newBox(t, cfg), sandbox.Command{Programs: []string{program}}, program+"; cat "+neighbour)
		if !strings.HasPrefix(output, "ran\n") {
			t.Errorf("the program did not run: %s", output)
		}
		return result, output
	})
}

func TestWhatOnlyTheServiceMayReadCanStillBeMounted(t *testing.T) {
	closed, public := t.TempDir(), t.TempDir()
	key, program := write(t, closed+"/app.pem", "secret"), write(t, public+"/agent", "#!/bin/sh\n"+closed+"/link")
	check(t, os.Symlink("bin/helper", closed+"/link"))
	for _, path := range []string{closed, closed + "/bin", write(t, closed+"/bin/helper", "#!/bin/sh\necho ran"), program} {
		check(t, os.Chmod(path, 0o700))
	}
	box := open(t, newSandbox(t, sandbox.Config{Mounts: []string{closed, public}}, key), sandbox.Layout{})
	if _, output := run(t, box, sandbox.Command{Programs: []string{program}}, program+"; cat "+key+" 2>/dev/null"); output != "ran\n" {
		t.Errorf("output = %q", output)
	}
}

func TestAnotherRunIsOutOfSight(t *testing.T) {
	onlyWithoutSandbox(t, func(cfg sandbox.Config) (sandbox.Result, string) {
		s := newSandbox(t, cfg)
		other := open(t, s, sandbox.Layout{})
		succeeds(t, other, "echo secret > work")
		return run(t, open(t, s, sandbox.Layout{}), sandbox.Command{}, "cat "+other.Host(sandbox.Checkout)+"/work")
	})
}

func TestServiceEnvironmentIsOutOfSight(t *testing.T) {
	if _, err := os.Stat("/proc/self/environ"); err != nil {
		t.Skip("this host has no /proc")
	}
	onlyWithoutSandbox(t, func(cfg sandbox.Config) (sandbox.Result, string) {
		const probe = `if env | grep -q SERVICE_SECRE[T]=; then echo inherited; fi; grep -qs "SERVICE_SECRE[T]=" /proc/$SERVICE_PID/environ /proc/1/environ`
		newSandbox(t, cfg)
		service := serviceProcess(t, cfg.Kind, probe)
		output, _ := service.CombinedOutput()
		if strings.Contains(string(output), "inherited") {
			t.Errorf("kind %s passed the service's variables on", cfg.Kind)
		}
		return sandbox.Result{ExitCode: service.ProcessState.ExitCode()}, string(output)
	})
}

func TestWhatIsLentCannotBeWritten(t *testing.T) {
	mirror, mount, toolchain := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("PATH", toolchain+":"+os.Getenv("PATH"))
	for _, dir := range []string{mirror, mount, toolchain} {
		check(t, os.Chmod(dir, 0o777))
	}
	for name, dir := range map[string]string{"mirror": "../mirror", "mount": mount, "toolchain": toolchain} {
		t.Run(name, func(t *testing.T) {
			onlyWithoutSandbox(t, func(cfg sandbox.Config) (sandbox.Result, string) {
				cfg.Mounts = []string{mount}
				box := open(t, newSandbox(t, cfg), sandbox.Layout{Mirror: mirror})
				succeeds(t, box, "ls "+dir+"/")
				return run(t, box, sandbox.Command{}, "touch "+filepath.Join(dir, "planted"))
			})
		})
	}
}

func TestCommandsHoldNoPrivilege(t *testing.T) {
	box := newBox(t, sandbox.Config{})
	got := succeeds(t, box, `id -u; grep -E '^(CapEff|NoNewPrivs)' /proc/self/status; test -w /proc/sys/kernel/hostname || echo read-only; touch file`)
	if want := "1000\nCapEff:\t0000000000000000\nNoNewPrivs:\t1\nread-only\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
