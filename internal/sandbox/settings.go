package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"slices"

	"proofmill/internal/sandbox/registry"
)

// etcFiles stand in for the host's, which name its users and machines.
var etcFiles = map[string]string{
	"passwd":        "sandbox:x:" + insideUID + ":" + insideUID + "::" + places[Home].inside + ":/bin/sh\n",
	"group":         "sandbox:x:" + insideUID + ":\n",
	"hosts":         "127.0.0.1 localhost sandbox\n::1 localhost\n",
	"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
	"gitconfig":     "[safe]\ndirectory = *\n[user]\nname = sandbox\nemail = sandbox@localhost\n",
}

func (b *Box) writeSettings() error {
	err := writeShared(b.path("etc"), etcFiles)
	// Cargo takes mirrors only from a file, and looks for one in every folder above the checkout.
	if mirrors := registry.CargoConfig(); mirrors != "" {
		err = errors.Join(err, writeShared(b.path(".cargo"), map[string]string{"config.toml": mirrors}))
	}
	return err
}

func writeShared(dir string, files map[string]string) error {
	err := os.Mkdir(dir, 0o755)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(dir+"/"+name, []byte(text), 0o644))
	}
	return errors.Join(err, makeReadable(dir))
}

func (b *Box) tempDir() string {
	if b.sandbox.confined() {
		return "/tmp"
	}
	return b.path("tmp")
}

func (b *Box) baseEnv() []string {
	return slices.Concat(b.sandbox.view.env, []string{
		"HOME=" + b.Inside(Home), "TMPDIR=" + b.tempDir(), "PWD=" + b.Inside(Checkout),
		"GIT_CONFIG_SYSTEM=" + b.gitConfig(), "USER=sandbox", "LANG=C.UTF-8", "TERM=dumb",
	})
}

func (b *Box) gitConfig() string {
	if b.sandbox.confined() {
		return "/etc/gitconfig"
	}
	return b.path("etc", "gitconfig")
}

// mergeEnv keeps the last value of each variable.
func mergeEnv(env []string) []string { return (&exec.Cmd{Env: env}).Environ() }
