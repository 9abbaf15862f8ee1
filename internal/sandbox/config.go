package sandbox

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"proofmill/internal/sandbox/egress"
	"proofmill/internal/sandbox/registry"
)

// The kinds of sandbox.
const (
	Bubblewrap = "bubblewrap"
	None       = "none"
)

// Config is the operator's sandbox block. The zero value is the safe default.
type Config struct {
	Kind string `yaml:"kind"`
	// Mounts are also visible inside, read-only.
	Mounts []string `yaml:"mounts"`
	// SetupHosts may be reached by set-up, besides the toolchains' registries.
	SetupHosts []string `yaml:"setup_hosts"`
	// TestHosts may be reached by every command.
	TestHosts []string `yaml:"test_hosts"`
	// PrivateHosts are the allowed hosts that may have a private address.
	PrivateHosts []string `yaml:"private_hosts"`
	// Registries ask for credentials. A Sandbox uses only those that WithRegistries gives it.
	Registries []registry.Private `yaml:"registries"`
	// UserNamespaces lets commands make sandboxes of their own, as browsers do.
	UserNamespaces bool `yaml:"user_namespaces"`
	// HostToolchainsOnly forbids installing a toolchain or a server that the host lacks.
	HostToolchainsOnly bool `yaml:"host_toolchains_only"`
	// ImageRegistries may be pulled from. Each is a host, with an optional start of its images' names.
	ImageRegistries []string `yaml:"image_registries"`
	// UID runs the commands when the service is root.
	UID    int    `yaml:"uid"`
	Limits Limits `yaml:"limits"`

	// Tools come from the languages, not from the file.
	Tools Tools `yaml:"-"`
	// Installs is the folder for the toolchains that are installed. If it is empty, none is.
	Installs string `yaml:"-"`
	// Images is the same for the images that are pulled.
	Images string `yaml:"-"`
}

// Limits bound one command with all that it starts.
type Limits struct {
	// Time applies to a command that has no time-out of its own.
	Time      time.Duration `yaml:"time"`
	Memory    Size          `yaml:"memory"`
	Processes int           `yaml:"processes"`
	// CPUs is enforced only by a cgroup.
	CPUs   float64 `yaml:"cpus"`
	Disk   Size    `yaml:"disk"`
	Output Size    `yaml:"output"`
	// Cache bounds one repository's cache between commands.
	Cache Size `yaml:"cache"`
	// Image bounds one image, unpacked.
	Image Size `yaml:"image"`
}

// Size is a number of bytes, written like "512MiB".
type Size int64

// UnmarshalText reads a size with or without a unit.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > math.MaxInt64 {
		return fmt.Errorf("%q is not a size; write it like 512MiB or 4GiB", text)
	}
	*s = Size(n)
	return nil
}

func (s Size) String() string { return humanize.IBytes(uint64(s)) }

// Resolve returns the config with relative paths starting at dir.
func (c Config) Resolve(dir string) Config {
	c.Mounts = slices.Clone(c.Mounts)
	for i, path := range c.Mounts {
		if !filepath.IsAbs(path) {
			c.Mounts[i] = filepath.Join(dir, path)
		}
	}
	c.Registries = slices.Clone(c.Registries)
	for i, private := range c.Registries {
		if private.TokenFile != "" && !filepath.IsAbs(private.TokenFile) {
			c.Registries[i].TokenFile = filepath.Join(dir, private.TokenFile)
		}
	}
	return c
}

// InstallingIn returns the config with its installs and images in a data folder.
func (c Config) InstallingIn(dataDir string) Config {
	c.Installs, c.Images = filepath.Join(dataDir, "toolchains"), filepath.Join(dataDir, "images")
	return c
}

// imagePrefix takes no scheme, tag or wildcard.
var imagePrefix = regexp.MustCompile(`^[^/*]+(?:/[a-z0-9][a-z0-9._-]*)*/?$`)

// Validate checks the config without starting anything.
func (c Config) Validate() error {
	if c.Kind != "" && c.Kind != Bubblewrap && c.Kind != None {
		return fmt.Errorf("sandbox.kind: %q is unknown; use %s or %s", c.Kind, Bubblewrap, None)
	}
	for _, path := range c.Mounts {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("sandbox.mounts: %w; create it or take it off the list", err)
		}
	}
	for _, host := range slices.Concat(c.SetupHosts, c.TestHosts, c.PrivateHosts) {
		if err := egress.CheckPattern(host); err != nil {
			return fmt.Errorf("sandbox: %w", err)
		}
	}
	for _, entry := range c.ImageRegistries {
		if host, _, _ := strings.Cut(entry, "/"); egress.CheckPattern(host) != nil || !imagePrefix.MatchString(entry) {
			return fmt.Errorf("sandbox.image_registries: %q is not a registry; write it like ghcr.io, ghcr.io/acme or docker.io/library", entry)
		}
	}
	if c.UID < 0 || c.Limits.Time < 0 || c.Limits.Processes < 0 || c.Limits.CPUs < 0 {
		return fmt.Errorf("sandbox: uid and limits cannot be negative; leave one out to get its default")
	}
	return nil
}

func (c Config) withDefaults() Config {
	c.Kind, c.Tools = cmp.Or(c.Kind, Bubblewrap), general.Plus(c.Tools)
	c.UID = cmp.Or(c.UID, 65533) // not "nobody", which other daemons share
	c.Limits = Limits{
		Time:      cmp.Or(c.Limits.Time, time.Hour),
		Memory:    cmp.Or(c.Limits.Memory, 8<<30),
		Processes: cmp.Or(c.Limits.Processes, 2048),
		CPUs:      cmp.Or(c.Limits.CPUs, 4),
		Cache:     cmp.Or(c.Limits.Cache, 10<<30),
		Image:     cmp.Or(c.Limits.Image, 10<<30),
		Disk:      cmp.Or(c.Limits.Disk, 20<<30),
		Output:    cmp.Or(c.Limits.Output, 64<<20),
	}
	return c
}
