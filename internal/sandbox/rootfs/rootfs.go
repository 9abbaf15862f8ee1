// Package rootfs says what a command finds in its root folder, besides the folders that it may write.
//
// Of the host it shows the system's programs and each toolchain's own install folder, read-only. It
// never shows the home folder, a hidden path, or a file of credentials inside a folder that is shown.
// An Image takes the place of the system and its toolchains.
package rootfs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/internal/sandbox/hostfs"
)

// systemDirs are shown whole. On most hosts all but /usr are links into it.
var systemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"}

// processors is where libraries count them.
const processors = "/sys/devices/system/cpu"

// FS is the part of the host that commands see, under the host's own paths.
type FS struct {
	paths  []string
	links  []Mount
	hidden []string
	// listed are the paths that the operator asked for.
	listed []string
	home   string
	env    []string
	hints  Hints
	// searchPath is the host's PATH.
	searchPath string
	chosen     Toolchains
	image      *Image
}

// Hints are how toolchains are found on the host. This package knows no toolchain by itself.
type Hints struct {
	// InstallSigns are entries that mark the parent of a bin or shims folder as an installation.
	InstallSigns []string
	// PackageFolders are names of folders whose programs need all that lies beside them.
	PackageFolders []string
	// Programs are followed where the system's own folder of programs has a link to them.
	Programs []string
	// PathVariables name a toolchain: both variable and path are passed in. The value is the default below the home, if any.
	PathVariables map[string]string
	// Variables are passed in as they are.
	Variables []string
	// CertificateVariables name a file of certificates to trust.
	CertificateVariables []string
	// CredentialFiles are masked in every install folder.
	CredentialFiles []string
	// Etc are patterns for the entries of /etc to show.
	Etc []string
}

// Mount puts a path of the host at a path inside.
type Mount struct {
	Source, Target string
	// Linked keeps a link to a file a link, since a program finds its libraries from where that leads.
	Linked bool
}

// Plan is all that makes up a root folder for one command.
type Plan struct {
	Links, Mounts []Mount
	// Masks cover what the mounts would show and must not.
	Masks []Mount
	// Installs go on top of the masks, since they lie in the data folder.
	Installs []Mount
}

// Request is what one command needs beyond the usual.
type Request struct {
	// Programs are shown with their install folders.
	Programs []string
	Dirs     []string
	// Copies is set when the command runs as another user. It is a folder for copies of the listed files that only root may read.
	Copies string
}

// Plan lays out the root folder for one command.
func (v FS) Plan(request Request) (plan Plan, err error) {
	v = v.with(request.Programs, request.Dirs)
	plan = Plan{Links: v.links, Mounts: v.mounts()}
	if request.Copies != "" {
		plan.Mounts, plan.Links, err = v.openUp(plan.Mounts, request)
	}
	if v.image != nil { // it has links of its own in place of the system's
		plan.Links = plan.Links[len(v.links):]
	}
	plan.Masks = v.masks(plan.Mounts)
	for _, dir := range v.chosen.Installs {
		plan.Installs = append(plan.Installs, Mount{Source: dir, Target: dir})
	}
	return plan, err
}

// Env holds PATH, and the variables that locate toolchains.
func (v FS) Env() []string {
	return slices.Concat(v.env, v.chosen.Env, []string{"PATH=" + v.SearchPath()})
}

// SearchPath is the PATH that commands get.
func (v FS) SearchPath() string {
	return strings.Join(slices.Concat(v.chosen.First, []string{v.searchPath}, v.chosen.Last), ":")
}

// Identity is text that differs between any two root folders that show different things.
func (v FS) Identity() string {
	if v.image != nil {
		return fmt.Sprintf("%#v %q %#v", v.mounts(), v.image.Name, v.Env())
	}
	return fmt.Sprintf("%#v %#v %#v", v.mounts(), v.links, v.Env())
}

// Host shows the host's programs, the toolchains on its PATH, and the mounts that the operator lists.
func Host(hidden, mounts []string, hints Hints) FS {
	v := FS{hints: hints, listed: mounts}
	if home, err := os.UserHomeDir(); err == nil {
		v.home = hostfs.Resolve(home)
	}
	for _, path := range hidden {
		if path != "" {
			v.hidden = append(v.hidden, hostfs.Resolve(path))
		}
	}
	for _, dir := range systemDirs {
		if target, err := os.Readlink(dir); err == nil {
			v.links = append(v.links, Mount{Source: target, Target: dir})
		} else if hostfs.Exists(dir) {
			v.paths = append(v.paths, dir)
		}
	}
	v.addEtc()
	v.add(processors)
	v.addToolchains()
	for _, path := range mounts {
		v.add(path)
	}
	v.addLibraryPath()
	return v
}

func (v *FS) addEtc() {
	for _, pattern := range v.hints.Etc {
		matches, _ := filepath.Glob("/etc/" + pattern) // the patterns are well formed
		for _, path := range matches {
			v.add(path)
		}
	}
}

// with returns the FS widened for one command.
func (v FS) with(programs, dirs []string) FS {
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
func (v *FS) add(path string) {
	if abs, err := filepath.Abs(path); err == nil && hostfs.Exists(abs) {
		v.paths = append(v.paths, abs, hostfs.Resolve(abs))
	}
}

// offer adds a path that the operator did not list, unless it would show too much.
func (v *FS) offer(path string) bool {
	if !filepath.IsAbs(path) || !hostfs.Exists(path) || v.tooWide(path) || v.image != nil && v.image.Has(path) {
		return false
	}
	v.add(path)
	return true
}

// sharedDirs hold many unrelated things, so none is a toolchain's own folder.
var sharedDirs = []string{"/", "/tmp", "/var", "/var/tmp", "/var/lib", "/opt", "/home", "/srv", "/mnt", "/run", "/etc"}

func (v *FS) tooWide(path string) bool {
	path = hostfs.Resolve(path)
	if slices.Contains(sharedDirs, path) || path == hostfs.Resolve(os.TempDir()) || hostfs.Within(v.home, path) {
		return true
	}
	if rel, err := filepath.Rel(v.home, path); err == nil && slices.Contains([]string{".local", ".local/share", ".config"}, rel) {
		return true
	}
	return slices.ContainsFunc(v.hidden, func(hidden string) bool { return hostfs.Within(path, hidden) })
}

// mounts lists the paths that no other path covers.
func (v FS) mounts() []Mount {
	var mounts []Mount
	covered := slices.Clone(v.links)
	for _, path := range slices.Sorted(slices.Values(v.paths)) {
		if !slices.ContainsFunc(covered, func(m Mount) bool { return hostfs.Within(path, m.Target) }) && hostfs.Exists(path) {
			m := Mount{Source: hostfs.Resolve(path), Target: path}
			m.Linked = m.Source != path && !hostfs.IsDir(path)
			mounts, covered = append(mounts, m), append(covered, m)
		}
	}
	return mounts
}

// secrets lists what must stay invisible, each folder before what it holds.
func (v FS) secrets() []string {
	secrets := slices.Clone(v.hidden)
	if v.home != "" && filepath.Dir(v.home) != "/usr" && !slices.ContainsFunc(v.paths, func(path string) bool { return hostfs.Within(path, v.home) }) {
		secrets = append(secrets, v.home) // system accounts have homes such as /usr/sbin, which must stay
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(v.paths))) {
		for _, name := range v.hints.CredentialFiles {
			if file := filepath.Join(path, name); !hostfs.Within(path, "/etc") && hostfs.Exists(file) && !hostfs.IsDir(file) {
				secrets = append(secrets, hostfs.Resolve(file))
			}
		}
	}
	slices.Sort(secrets)
	return secrets
}

// masks lists what the mounts would show and must not.
func (v FS) masks(mounts []Mount) []Mount {
	var masks []Mount
	secrets := v.secrets()
	for _, m := range mounts {
		for _, secret := range secrets {
			target := m.Target + strings.TrimPrefix(secret, m.Source)
			masked := slices.ContainsFunc(masks, func(outer Mount) bool { return hostfs.Within(target, outer.Target) })
			if hostfs.Within(secret, m.Source) && hostfs.Exists(secret) && !masked {
				masks = append(masks, Mount{Source: secret, Target: target})
			}
		}
	}
	return masks
}
