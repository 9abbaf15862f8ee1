package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemDirs are shown whole. On most hosts all but /usr are links into it.
var systemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"}

// view is the part of the host that commands see, read-only and under the host's own paths.
type view struct {
	paths  []string
	links  []mount
	hidden []string
	home   string
	env    []string
	tools  Tools
	// searchPath is the value of PATH in env.
	searchPath string
}

type mount struct {
	source, target string
	// linked keeps a link to a file a link, since a program finds its libraries from where that leads.
	linked bool
}

func newView(hidden, mounts []string, tools Tools) view {
	v := view{tools: tools}
	if home, err := os.UserHomeDir(); err == nil {
		v.home = resolve(home)
	}
	for _, path := range hidden {
		if path != "" {
			v.hidden = append(v.hidden, resolve(path))
		}
	}
	for _, dir := range systemDirs {
		if target, err := os.Readlink(dir); err == nil {
			v.links = append(v.links, mount{source: target, target: dir})
		} else if exists(dir) {
			v.paths = append(v.paths, dir)
		}
	}
	v.addEtc()
	v.add("/sys/devices/system/cpu") // libraries count processors here
	v.addToolchains()
	for _, path := range mounts {
		v.add(path)
	}
	return v
}

func (v *view) addEtc() {
	for _, pattern := range v.tools.Etc {
		matches, _ := filepath.Glob("/etc/" + pattern) // the patterns are well formed
		for _, path := range matches {
			v.add(path)
		}
	}
}

// with returns the view widened for one command.
func (v view) with(programs, dirs []string) view {
	v.paths = slices.Clone(v.paths)
	for _, program := range programs {
		v.addProgram(program)
	}
	for _, dir := range dirs {
		v.offer(dir)
	}
	return v
}

// add shows a path, and also its target if links lead to it.
func (v *view) add(path string) {
	if abs, err := filepath.Abs(path); err == nil && exists(abs) {
		v.paths = append(v.paths, abs, resolve(abs))
	}
}

// offer adds a path that the operator did not list, unless it would show too much.
func (v *view) offer(path string) bool {
	if !filepath.IsAbs(path) || !exists(path) || v.tooWide(path) {
		return false
	}
	v.add(path)
	return true
}

// sharedDirs hold many unrelated things, so none is a toolchain's own folder.
var sharedDirs = []string{"/", "/tmp", "/var", "/var/tmp", "/var/lib", "/opt", "/home", "/srv", "/mnt", "/run", "/etc"}

func (v *view) tooWide(path string) bool {
	path = resolve(path)
	if slices.Contains(sharedDirs, path) || path == resolve(os.TempDir()) || within(v.home, path) {
		return true
	}
	if rel, err := filepath.Rel(v.home, path); err == nil && slices.Contains([]string{".local", ".local/share", ".config"}, rel) {
		return true
	}
	return slices.ContainsFunc(v.hidden, func(hidden string) bool { return within(path, hidden) })
}

// mounts lists the paths that no other one covers.
func (v view) mounts() []mount {
	var mounts []mount
	covered := slices.Clone(v.links)
	for _, path := range slices.Sorted(slices.Values(v.paths)) {
		if !slices.ContainsFunc(covered, func(m mount) bool { return within(path, m.target) }) && exists(path) {
			m := mount{source: resolve(path), target: path}
			m.linked = m.source != path && !isDir(path)
			mounts, covered = append(mounts, m), append(covered, m)
		}
	}
	return mounts
}

// secrets lists what must stay invisible, each folder before what it holds.
func (v view) secrets() []string {
	secrets := slices.Clone(v.hidden)
	if v.home != "" && filepath.Dir(v.home) != "/usr" && !slices.ContainsFunc(v.paths, func(path string) bool { return within(path, v.home) }) {
		secrets = append(secrets, v.home) // system accounts have homes such as /usr/sbin, which must stay
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(v.paths))) {
		for _, name := range v.tools.CredentialFiles {
			if file := filepath.Join(path, name); !within(path, "/etc") && exists(file) && !isDir(file) {
				secrets = append(secrets, resolve(file))
			}
		}
	}
	slices.Sort(secrets)
	return secrets
}

// masks lists what the mounts would show and must not.
func (v view) masks(mounts []mount) []mount {
	var masks []mount
	secrets := v.secrets()
	for _, m := range mounts {
		for _, secret := range secrets {
			target := m.target + strings.TrimPrefix(secret, m.source)
			masked := slices.ContainsFunc(masks, func(outer mount) bool { return within(target, outer.target) })
			if within(secret, m.source) && exists(secret) && !masked {
				masks = append(masks, mount{source: secret, target: target})
			}
		}
	}
	return masks
}

// within reports whether path is dir or lies under it.
func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
