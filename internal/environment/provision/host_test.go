package provision

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/sandbox/hostfs"
)

// emptyHome makes a home folder that is all of the host's version managers' too.
func emptyHome(t *testing.T) string {
	home := hostfs.Resolve(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("PATH", filepath.Join(home, "bin"))
	for _, name := range []string{"NVM_DIR", "PYENV_ROOT", "UV_PYTHON_INSTALL_DIR", "RUSTUP_HOME", "MISE_DATA_DIR", "ASDF_DATA_DIR", "RUNNER_TOOL_CACHE"} {
		t.Setenv(name, filepath.Join(home, name))
	}
	t.Setenv("UV_PYTHON", "")
	t.Setenv("JAVA_HOME", "")
	return home
}

// standInFor writes a program that prints its name and a version, and returns its folder.
func standInFor(t *testing.T, root, program, version string) string {
	bin := filepath.Join(root, "bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(bin, program), fmt.Appendf(nil, "#!/bin/sh\necho %s %s\n", program, version), 0o755); err != nil {
		t.Fatal(err)
	}
	return bin
}

func provided(t *testing.T, pins ...lang.Pin) Provided {
	out, err := Provider{}.Provide(t.Context(), pins, nil)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestAVersionIsFoundInAVersionManagersFolder(t *testing.T) {
	for _, c := range []struct{ name, folder string }{
		{"node", ".nvm/versions/node/v%s"}, {"node", "NVM_DIR/versions/node/v%s"}, {"node", ".volta/tools/image/node/%s"},
		{"node", ".local/share/fnm/node-versions/v%s/installation"}, {"node", ".asdf/installs/nodejs/%s"}, {"node", ".local/share/mise/installs/node/%s"},
		{"python", ".pyenv/versions/%s"}, {"python", "PYENV_ROOT/versions/%s"}, {"python", ".local/share/uv/python/cpython-%s-linux-x86_64-gnu"},
		{"python", "RUNNER_TOOL_CACHE/Python/%s/x64"}, {"go", "sdk/go%s"}, {"go", "MISE_DATA_DIR/installs/go/%s"},
		{"rust", ".rustup/toolchains/%s-x86_64-unknown-linux-gnu"}, {"java", ".sdkman/candidates/java/%s-tem"}, {"java", ".jdks/temurin-%s"},
		{"java", "RUNNER_TOOL_CACHE/Java_Temurin-Hotspot_jdk/%s/x64"}, {"maven", "ASDF_DATA_DIR/installs/maven/%s"},
	} {
		home, program := emptyHome(t), tools[c.name].program
		install := func(version string) string {
			return standInFor(t, filepath.Join(home, fmt.Sprintf(c.folder, version)), program, version)
		}
		standInFor(t, home, program, "900.0.0")
		install("902.0.0")
		want := install("901.2.3")
		out := provided(t, lang.PinOf(c.name).Series(".tool-versions", "901.2", 2)...)
		if !slices.Equal(out.Toolchains.First, []string{want}) || !slices.Equal(out.Toolchains.Dirs, []string{filepath.Dir(want)}) || out.Versions[program] != "901.2.3" {
			t.Errorf("%s: %+v", c.folder, out)
		}
	}
}

func TestUVIsToldWhichPythonToUse(t *testing.T) {
	home := emptyHome(t)
	standInFor(t, home, "uv", "1.0.0")
	standInFor(t, home, "python3", "900.1.0")
	managed := standInFor(t, filepath.Join(home, "UV_PYTHON_INSTALL_DIR", "cpython-900.2.0-linux"), "python3", "900.2.0")

	// It would otherwise try to download the pinned version, from a host that set-up cannot reach.
	out := provided(t, append(lang.PinOf("python").Series(".python-version", "900.9", 2), lang.PinOf("uv"))...)
	if !slices.Contains(out.Toolchains.Env, "UV_PYTHON=900.1") || !strings.Contains(strings.Join(out.Missing(nil), ""), "Python `900.9`") {
		t.Errorf("with a version that the host lacks: %+v", out)
	}
	t.Setenv("UV_PYTHON", "900.2")
	out = provided(t, lang.PinOf("uv"))
	if !slices.Contains(out.Toolchains.Env, "UV_PYTHON=900.2") || !slices.Contains(out.Toolchains.First, managed) {
		t.Errorf("with the version that setup-uv chose: %+v", out)
	}
}
