package sandbox

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/sandbox/rootfs"
)

// ImagePolicy is what the operator allows of images.
type ImagePolicy struct {
	// Dir keeps them. If it is empty, none is pulled.
	Dir string
	// Allowed are registries, each with an optional start of its images' names.
	Allowed []string
	// Private are the registries whose credentials the repository may use.
	Private      []registry.Private
	PrivateHosts []string
	MaxSize      Size
}

// ImagePolicy is for the repository that WithRegistries was called for.
func (s *Sandbox) ImagePolicy() ImagePolicy {
	return ImagePolicy{Dir: s.cfg.Images, Allowed: s.cfg.ImageRegistries, Private: s.private, PrivateHosts: s.cfg.PrivateHosts, MaxSize: s.cfg.Limits.Image}
}

// WithImage returns a Sandbox whose commands have an image as their root folder. It needs bubblewrap.
func (s *Sandbox) WithImage(image rootfs.Image) *Sandbox {
	moved := *s
	moved.host = s.host.InImage(image)
	moved.root = moved.host
	return &moved
}

// Image is nil if commands see the host's programs.
func (s *Sandbox) Image() *rootfs.Image { return s.root.Image() }

// showImage fills in all that the line has left free.
func (l *bwrapLine) showImage(image *rootfs.Image) error {
	plan, err := image.Around(l.taken)
	root := l.source(image.Dir)
	for _, link := range plan.Links {
		l.link(link.Source, link.Target)
	}
	for _, m := range plan.Mounts {
		l.add("--ro-bind", filepath.Join(root, m.Source), m.Target)
	}
	return err
}

// showLoader returns the words that start this program with the host's C library, which an image may lack.
// There are none for a static build.
func (l *bwrapLine) showLoader() []string {
	loader, folders := ownLinkage()
	if loader == "" {
		return nil
	}
	const insideLoader = "/run/linkage/loader"
	l.bind("--ro-bind", loader, insideLoader)
	inside := make([]string, len(folders))
	for i, folder := range folders {
		inside[i] = fmt.Sprint("/run/linkage/", i)
		l.bind("--ro-bind", folder, inside[i])
	}
	return []string{insideLoader, "--library-path", strings.Join(inside, ":")}
}

var mappedLibrary = regexp.MustCompile(`(?m) (/\S+)/lib[^/\s]+\.so[.\d]*(?: \(deleted\))?$`)

// ownLinkage finds this program's dynamic loader, and the folders of the libraries that it has loaded.
var ownLinkage = sync.OnceValues(func() (loader string, folders []string) {
	self, err := elf.Open("/proc/self/exe")
	if err != nil {
		return "", nil
	}
	defer self.Close()
	for _, segment := range self.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(segment.Open()) // the kernel has read it
			loader = hostfs.Resolve(strings.TrimRight(string(name), "\x00"))
		}
	}
	mapped, _ := os.ReadFile("/proc/self/maps") // without it, the loader names the library that it lacks
	for _, found := range mappedLibrary.FindAllStringSubmatch(string(mapped), -1) {
		if !slices.Contains(folders, found[1]) {
			folders = append(folders, found[1])
		}
	}
	return loader, folders
})
