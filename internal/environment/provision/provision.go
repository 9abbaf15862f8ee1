// Package provision finds the toolchains and servers that a repository asks for, and installs those that the host lacks.
//
// It looks on PATH, then among the host's other installations, then on conda-forge. It runs nothing of
// the repository's, and a version that a repository wrote reaches a command only as numbers.
package provision

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/lang"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/sandbox/rootfs"
	"proofmill/internal/text/markdown"
)

// Provider is safe for concurrent use, also by several processes.
type Provider struct {
	// Dir holds the installs. If it is empty, only the host's are used.
	Dir string
	// MayDownload is the operator's consent.
	MayDownload bool
	// Announce is told of each install as it starts.
	Announce func(what string)
	// Sandbox may be nil. If its root folder is an image, that takes the place of the host's toolchains.
	Sandbox *sandbox.Sandbox
}

func (p Provider) root() root { return root{p.Sandbox} }

// Provided is what a repository's commands get.
type Provided struct {
	Toolchains rootfs.Toolchains
	Services   []sandbox.Service
	// Versions maps programs to their versions, for the servers and for what is not from the host's PATH.
	Versions map[string]string

	// bins are the folders of the toolchains that stand in for the host's, by the toolchains' names.
	bins  map[string]string
	lacks []lack
	root  root
}

// lack is a pin that nothing meets.
type lack struct {
	pin lang.Pin
	// has is the version that is used instead, and why says what kept the right one from being installed.
	has, why string
}

// Provide chooses one version of each toolchain and server. It fails only if ctx ends.
func (p Provider) Provide(ctx context.Context, pins []lang.Pin, services map[string]config.Service) (Provided, error) {
	if p.Dir != "" {
		// The sandbox shows an install at its real path, which is written into its files.
		p.Dir = filepath.Join(hostfs.Resolve(filepath.Dir(p.Dir)), filepath.Base(p.Dir))
	}
	out := Provided{Versions: map[string]string{}, bins: map[string]string{}, root: p.root()}
	usesUV := slices.ContainsFunc(pins, func(pin lang.Pin) bool { return pin.Name == "uv" })
	if usesUV { // setup-uv chooses a Python by this variable
		pins = slices.Concat(pins, lang.PinOf("python").Series("UV_PYTHON", os.Getenv("UV_PYTHON"), 2))
	}
	for _, name := range config.ToolchainNames {
		own := slices.DeleteFunc(slices.Clone(pins), func(pin lang.Pin) bool { return pin.Name != name })
		if len(own) == 0 {
			continue
		}
		used := p.provideToolchain(ctx, &out, tools[name], own)
		if name == "python" && usesUV && used.version != nil {
			// Otherwise uv insists on the very version in .python-version, and tries to download it.
			out.Toolchains.Env = append(out.Toolchains.Env, fmt.Sprintf("UV_PYTHON=%d.%d", used.version.Major(), used.version.Minor()))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(services)) {
		out.Services = append(out.Services, p.provideService(ctx, &out, name, services[name]))
	}
	return out, ctx.Err()
}

func (p Provider) provideToolchain(ctx context.Context, out *Provided, t tool, pins []lang.Pin) installation {
	wants := readWants(ctx, pins)
	if len(wants) == 0 && p.root().hasProgram(t.program) {
		return installation{}
	}
	used, why := p.choose(ctx, t, wants)
	if t.npm != nil && (used.bin == "" || !wants.first(1).metBy(used)) && p.addLauncher(out, t, wants) {
		return installation{}
	}
	for _, w := range wants {
		if !w.metBy(used) {
			out.lacks = append(out.lacks, lack{pin: w.Pin, has: used.String(), why: why})
		}
	}
	if used.root != "" {
		out.show(t, used)
		out.bins[t.name] = used.bin
		out.Toolchains.First = append(out.Toolchains.First, used.bin)
		out.Toolchains.Env = append(out.Toolchains.Env, t.variables(used)...)
	}
	return used
}

// choose meets as many of the wants as one version can, the first ones first. Failing that it takes any version, if there is one.
func (p Provider) choose(ctx context.Context, t tool, all wants) (used installation, why string) {
	current := p.root().current(ctx, t)
	for n := len(all); n >= 0; n-- {
		wants := all.first(n)
		if current.bin != "" && wants.metBy(current) && !wants.needRustupsName() {
			return current, why
		}
		if found, ok := t.best(wants, p.installations(ctx, t)); ok {
			return found, why
		}
		installed, err := p.install(ctx, t, wants)
		if err == nil {
			return installed, why
		}
		if why == "" {
			why = err.Error()
		}
		if n == 1 && t.npm != nil { // npx gets the very version, which beats installing another
			return current, why
		}
	}
	return installation{}, why
}

func (out *Provided) show(t tool, used installation) {
	switch {
	case used.own && !slices.Contains(out.Toolchains.Installs, used.root):
		out.Toolchains.Installs = append(out.Toolchains.Installs, used.root)
	case !used.own && used.root != "":
		out.Toolchains.Dirs = append(out.Toolchains.Dirs, used.root)
	}
	out.Versions[t.program] = used.String()
}

// HasProgram reports whether commands will find a program on PATH.
func (out Provided) HasProgram(name string) bool {
	for _, bin := range out.bins {
		if hostfs.Exists(filepath.Join(bin, name)) {
			return true
		}
	}
	// The host's pytest runs on the host's Python.
	return out.root.hasProgram(name) && (name != "pytest" || out.bins["python"] == "")
}

// Lacking names the toolchains with a pin that is not met.
func (out Provided) Lacking() (names []string) {
	for _, lack := range out.lacks {
		names = append(names, lack.pin.Name)
	}
	return names
}

// IsHosts reports whether the host's PATH has all that was asked for, as far as languages can tell.
func (out Provided) IsHosts() bool {
	return len(out.bins) == 0 && len(out.lacks) == 0 && !out.root.isImage()
}

// Missing names each version that could not be had. It is given the versions that were seen
// in the sandbox, where a version manager may have found the right one by itself.
func (out Provided) Missing(seen map[string]string) (missing []string) {
	for _, lack := range out.lacks {
		pin := lack.pin
		if len(pin.Asks) > 0 && seen[pin.Asks[0][0]] != "" && pin.Unmet(func([]string) string { return seen[pin.Asks[0][0]] }) == "" {
			continue
		}
		wanted := pin.Tool
		if pin.Wanted != "" {
			wanted += " " + markdown.Code(pin.Wanted)
		}
		missing = append(missing, strings.TrimSpace(fmt.Sprintf("%s asks for %s, and %s has %s. %s", markdown.Code(pin.File), wanted, out.root.title(), lack.has, lack.why)))
	}
	return missing
}
