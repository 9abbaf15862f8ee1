package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// prefixSigns mark the parent of a bin or shims folder as an installation.
// ~/.cargo and a GOPATH have none, and so keep their credentials and sources.
var prefixSigns = []string{"lib", "libexec", "conda-meta", "installs", "pkg/tool", "tools/image"}

// pathVariables name a toolchain or certificates: both variable and path are passed in.
var pathVariables = []string{
	"GOROOT", "JAVA_HOME", "PYENV_ROOT", "RBENV_ROOT", "ASDF_DATA_DIR", "MISE_DATA_DIR", "VOLTA_HOME",
	"PLAYWRIGHT_BROWSERS_PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE",
	"CURL_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO",
}

// versionVariables choose among the versions that a manager has installed.
var versionVariables = []string{"PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "GOTOOLCHAIN"}

func (v *view) addToolchains() {
	var path []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if dir = filepath.Clean(dir); filepath.IsAbs(dir) && !slices.Contains(path, dir) {
			path = append(path, dir)
			v.addBin(dir)
		}
	}
	v.env = append(v.env, "PATH="+cmp.Or(strings.Join(path, ":"), "/usr/bin:/bin"))
	for _, name := range pathVariables {
		if value := os.Getenv(name); v.offer(value) {
			v.env = append(v.env, name+"="+value)
		}
	}
	if rustup := cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(v.home, ".rustup")); v.offer(rustup) {
		v.env = append(v.env, "RUSTUP_HOME="+rustup)
	}
	for _, name := range versionVariables {
		if value := os.Getenv(name); value != "" {
			v.env = append(v.env, name+"="+value)
		}
	}
}

// addBin shows a folder on PATH, and the installations that its links lead to.
func (v *view) addBin(dir string) {
	if target := resolve(dir); target == "/usr/bin" || target == "/usr/sbin" || !v.addInstall(dir) {
		return
	}
	entries, _ := os.ReadDir(dir) // a folder that cannot be read offers no programs
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 {
			v.addLinkTargets(filepath.Join(dir, entry.Name()))
		}
	}
}

// addProgram shows a program with its installation, or alone if it has no folder of its own.
func (v *view) addProgram(path string) {
	v.addLinkTargets(path) // first, or the link's target would count as shown without its installation
	if !v.offer(installRoot(filepath.Dir(path))) {
		v.offer(path)
	}
}

func (v *view) addLinkTargets(path string) {
	for range 8 {
		target, err := os.Readlink(path)
		if err != nil {
			return
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(resolve(filepath.Dir(path)), target)
		}
		path = target
		shown := slices.ContainsFunc(v.paths, func(dir string) bool { return within(target, dir) })
		// A link to a lone script must not bring the folder of notes around it.
		if !shown && !v.offer(installRoot(filepath.Dir(path))) {
			v.offer(path)
		}
	}
}

func (v *view) addInstall(dir string) bool { return v.offer(installRoot(dir)) || v.offer(dir) }

// installRoot returns the installation that a folder of programs belongs to, or "".
func installRoot(dir string) string {
	if before, _, found := strings.Cut(dir+"/", "/node_modules/"); found {
		return before + "/node_modules"
	}
	if !slices.Contains([]string{"bin", "sbin", "shims", "condabin"}, filepath.Base(dir)) {
		return ""
	}
	parent := filepath.Dir(dir)
	if slices.ContainsFunc(prefixSigns, func(sign string) bool { return exists(filepath.Join(parent, sign)) }) {
		return parent
	}
	return ""
}
