package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	imagename "github.com/google/go-containerregistry/pkg/name"

	"proofmill/internal/config/yamlfile"
)

// ToolchainNames are the keys of Config.Toolchains.
var ToolchainNames = []string{"node", "python", "go", "rust", "java", "maven", "gradle", "cmake", "uv", "pnpm", "yarn", "bun"}

var toolchainVersion = regexp.MustCompile(`^[\w<>=~^*][\w .,<>=~^*|/+-]{0,63}$`)

// IsToolchainVersion reports whether text may be a value of Config.Toolchains:
// a version such as "22" or "3.12.x", a range such as ">=18", or a name such as "stable" or "lts/*".
func IsToolchainVersion(text string) bool { return toolchainVersion.MatchString(text) }

func (c *checker) toolchains(versions map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		if spelled, found := c.file.Decimal("toolchains", name); found {
			versions[name] = spelled
		}
		at := c.file.At("toolchains", name)
		c.that(slices.Contains(ToolchainNames, name), at.Problem(fmt.Sprintf("unknown toolchain %q", name), yamlfile.Suggest(name, ToolchainNames)))
		c.that(IsToolchainVersion(versions[name]), at.Problem(fmt.Sprintf("%q is not a version", versions[name]), `write one such as "22" or ">=3.11"`))
	}
}

func (c *checker) image(reference string) {
	_, err := imagename.ParseReference(reference)
	c.that(reference == "" || err == nil, c.file.At("image").Problem(fmt.Sprintf("%q is no image's name", reference), "write it like registry.example/team/ci:3"))
}
