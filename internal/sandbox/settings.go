package sandbox

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/sandbox/network"
)

// etcFiles stand in for the host's, which name its users and machines. They hold
// what tests take for granted on a CI machine, so that none fails only in here.
var etcFiles = map[string]string{
	"passwd": "root:x:0:0:root:/root:/bin/sh\n" +
		"daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin\n" +
		"sandbox:x:" + insideUID + ":" + insideUID + ":sandbox:" + places[Home].inside + ":" + loginShell() + "\n" +
		"nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n",
	"group":         "root:x:0:\ndaemon:x:1:\nsandbox:x:" + insideUID + ":\nnogroup:x:65534:\n",
	"hosts":         "127.0.0.1 localhost\n127.0.1.1 sandbox\n::1 localhost ip6-localhost ip6-loopback\n",
	"host.conf":     "multi on\n",
	"hostname":      "sandbox\n",
	"resolv.conf":   "nameserver 127.0.0.53\n",
	"machine-id":    "5a4db0c55a4db0c55a4db0c55a4db0c5\n",
	"timezone":      "Etc/UTC\n",
	"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
	"gitconfig":     "[safe]\ndirectory = *\n[user]\nname = sandbox\nemail = sandbox@localhost\n",
}

// regularEtcFiles are mounted, where the others are cheaper links: tests use them as files that are sure to exist.
var regularEtcFiles = []string{"passwd", "group", "hosts"}

func loginShell() string {
	if hostfs.Exists("/bin/bash") {
		return "/bin/bash"
	}
	return "/bin/sh"
}

func (b *Box) writeSettings() error {
	err := writeShared(b.path("etc"), etcFiles)
	for name, text := range b.sandbox.cfg.Tools.Above {
		err = errors.Join(err, writeShared(b.path(filepath.Dir(name)), map[string]string{filepath.Base(name): text}))
	}
	return err
}

func writeShared(dir string, files map[string]string) error {
	err := os.MkdirAll(dir, 0o755)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(dir+"/"+name, []byte(text), 0o644))
	}
	return errors.Join(err, hostfs.MakeReadable(dir))
}

func (b *Box) tempDir() string {
	if b.sandbox.confined() {
		return "/tmp"
	}
	return b.path("tmp")
}

// fixedEnv is a CI job's. It says nothing of colours or a terminal, since tests of such output would fail.
var fixedEnv = []string{"USER=sandbox", "LOGNAME=sandbox", "SHELL=" + loginShell(), "LANG=C.UTF-8"}

func (b *Box) baseEnv(link *network.Link) []string {
	env := slices.Concat(fixedEnv, b.sandbox.root.Env()) // an image knows which locale it has
	if link.IsOffline() {                                // Node reads them as it starts, which can take longer than all the rest
		env = slices.DeleteFunc(env, func(variable string) bool {
			name, _, _ := strings.Cut(variable, "=")
			return slices.Contains(b.sandbox.cfg.Tools.CertificateVariables, name)
		})
	}
	if image := b.sandbox.Image(); image != nil {
		env = append(env, "SHELL="+cmp.Or(image.LookPath("bash"), "/bin/sh"))
	}
	return append(env,
		"HOME="+b.Inside(Home), "TMPDIR="+b.tempDir(), "PWD="+b.Inside(Checkout), "GIT_CONFIG_SYSTEM="+b.gitConfig(),
	)
}

func (b *Box) gitConfig() string {
	if b.sandbox.confined() {
		return "/etc/gitconfig"
	}
	return b.path("etc", "gitconfig")
}

// mergeEnv keeps the last value of each variable.
func mergeEnv(env []string) []string { return (&exec.Cmd{Env: env}).Environ() }
