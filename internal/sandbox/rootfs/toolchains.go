package rootfs

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/internal/sandbox/hostfs"
)

func (v *FS) addToolchains() {
	var path []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		dir = filepath.Clean(dir)
		if filepath.IsAbs(dir) && !slices.Contains(path, dir) {
			path = append(path, dir)
			v.addBin(dir)
		}
	}
	v.searchPath = cmp.Or(strings.Join(path, ":"), "/usr/bin:/bin")
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(v.hints.PathVariables)), v.hints.CertificateVariables) {
		value := os.Getenv(name)
		if usual := v.hints.PathVariables[name]; value == "" && usual != "" {
			value = filepath.Join(v.home, usual)
		}
		if v.offer(value) {
			v.env = append(v.env, name+"="+value)
		}
	}
	for _, name := range v.hints.Variables {
		if value := os.Getenv(name); value != "" {
			v.env = append(v.env, name+"="+value)
		}
	}
}

// addLibraryPath passes on the entries of LD_LIBRARY_PATH that are shown. A Python that was moved finds its library by them.
func (v *FS) addLibraryPath() {
	entries := slices.DeleteFunc(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), func(dir string) bool { return !v.shows(filepath.Clean(dir)) })
	if len(entries) > 0 {
		v.env = append(v.env, "LD_LIBRARY_PATH="+strings.Join(entries, ":"))
	}
}

func (v *FS) shows(path string) bool {
	return slices.ContainsFunc(v.paths, func(dir string) bool { return hostfs.Within(path, dir) })
}

var systemBins = []string{"/usr/bin", "/usr/sbin"}

// addBin shows a folder on PATH, and the installations that its links lead to.
func (v *FS) addBin(dir string) {
	// The system's folders hold too many links to read them all, but a hosted runner's Go is one that leads to /opt.
	if slices.Contains(systemBins, hostfs.Resolve(dir)) {
		v.addLinkedPrograms(dir)
		return
	}
	if !v.addInstall(dir) {
		return
	}
	entries, _ := os.ReadDir(dir) // a folder that cannot be read offers no programs
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 {
			v.addLinkTargets(filepath.Join(dir, entry.Name()))
		}
	}
}

func (v *FS) addLinkedPrograms(dir string) {
	for _, name := range v.hints.Programs {
		v.addLinkTargets(filepath.Join(dir, name))
	}
}

// addProgram shows a program with its installation, or alone if it has no folder of its own.
func (v *FS) addProgram(path string) {
	v.addLinkTargets(path) // first, or the link's target would count as shown without its installation
	v.addWithInstall(path)
}

// addWithInstall does not let a lone script bring the folder of notes around it.
func (v *FS) addWithInstall(program string) {
	if !v.offer(v.besideImage(v.installRoot(filepath.Dir(program)), program)) {
		v.offer(program)
	}
}

func (v *FS) addLinkTargets(path string) {
	for range 8 {
		target, err := os.Readlink(path)
		if err != nil {
			return
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(hostfs.Resolve(filepath.Dir(path)), target)
		}
		path = target
		if !v.shows(target) {
			v.addWithInstall(target)
		}
	}
}

func (v *FS) addInstall(dir string) bool { return v.offer(v.installRoot(dir)) || v.offer(dir) }

// installRoot returns the installation that a folder of programs belongs to, or "".
// A folder with no sign of an installation, such as a package manager's home, so keeps its credentials and sources.
func (v *FS) installRoot(dir string) string {
	for _, name := range v.hints.PackageFolders {
		if before, _, found := strings.Cut(dir+"/", "/"+name+"/"); found {
			return before + "/" + name
		}
	}
	if name := filepath.Base(dir); !strings.HasSuffix(name, "bin") && name != "shims" {
		return ""
	}
	parent := filepath.Dir(dir)
	if slices.ContainsFunc(v.hints.InstallSigns, func(sign string) bool { return hostfs.Exists(filepath.Join(parent, sign)) }) {
		return parent
	}
	return ""
}
