package lang

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/text/markdown"

	"github.com/Masterminds/semver/v3"
)

const toolVersions = ".tool-versions"

// Pin is what a file asks of a toolchain's version.
type Pin struct {
	File string
	// Name is the toolchain's key in the config.
	Name string
	// Tool is the toolchain's name as people write it.
	Tool string
	// Wanted is the version as the file writes it. It is empty if any version will do.
	Wanted string
	// Range is Wanted in npm's syntax. If Range is empty, Wanted is a name that Asks must print.
	Range string
	// Asks are the commands that print the versions which the host has, the default version first.
	Asks [][]string
}

var versionNumber = regexp.MustCompile(`\d+(?:\.\d+){1,2}`)

// Unmet says what the host lacks, given a way to run its programs. It is empty if the pin is met, or cannot be read.
func (p Pin) Unmet(ask func(command []string) string) string {
	wanted, err := semver.NewConstraint(p.Range)
	if err != nil && p.Range != "" || p.Wanted == "" {
		return ""
	}
	has := "none"
	for i, command := range p.Asks {
		output := ask(command)
		for _, text := range versionNumber.FindAllString(output, -1) {
			version, err := semver.NewVersion(text)
			if err == nil && p.Range != "" && wanted.Check(version) {
				return ""
			}
			if i == 0 && has == "none" {
				has = text
			}
		}
		if p.Range == "" && strings.Contains(output, p.Wanted) {
			return ""
		}
	}
	return fmt.Sprintf("%s asks for %s %s, and this host has %s.", markdown.Code(p.File), p.Tool, markdown.Code(p.Wanted), has)
}

// Pins lists what the repository asks of its toolchains, the most binding first.
// A version in the config sets aside every other pin of that toolchain, except a least version.
func (p *Repository) Pins() []Pin {
	configured := configuredPins(p.Tree)
	var pins []Pin
	for _, d := range p.Tree.languages.declarers() {
		pins = append(pins, d.Pins(p.Tree)...)
	}
	pins = slices.DeleteFunc(append(pins, managedPins(p.Tree)...), func(pin Pin) bool {
		return !strings.HasPrefix(pin.Range, ">=") && slices.ContainsFunc(configured, func(own Pin) bool { return own.Name == pin.Name })
	})
	return slices.Concat(configured, pins, p.neededPins())
}

// AtLeast returns the pin with a file's least version, or nothing if that is empty.
func (p Pin) AtLeast(file, version string) []Pin {
	if version == "" {
		return nil
	}
	p.File, p.Wanted, p.Range = file, version+" or later", ">="+version
	return []Pin{p}
}

// Within returns the pin with a file's range of versions, or nothing if that is empty.
func (p Pin) Within(file, wanted, asNPM string) []Pin {
	if wanted == "" {
		return nil
	}
	p.File, p.Wanted, p.Range = file, wanted, asNPM
	return []Pin{p}
}

// Channel returns the pin with a toolchain's name, as rustup takes it.
func (p Pin) Channel(file, name string) []Pin {
	p.Asks = append(slices.Clone(p.Asks), []string{"rustup", "toolchain", "list"})
	return p.Within(file, name, "")
}

var leadingVersion = regexp.MustCompile(`^(?:v|[a-z]+-)?(\d+(?:\.\d+)*)`)

// Series returns the pin with one version, of which only so many leading numbers must match. A name such as "lts" pins nothing.
func (p Pin) Series(file, version string, numbers int) []Pin {
	m := leadingVersion.FindStringSubmatch(version)
	if m == nil {
		return nil
	}
	parts := strings.Split(m[1], ".")
	if p.Name == "java" && parts[0] == "1" && len(parts) > 1 { // Java 8 is also written 1.8
		parts = parts[1:]
	}
	return p.Within(file, m[1], "~"+strings.Join(parts[:min(len(parts), numbers)], "."))
}

// Managed returns the pins in version managers' files: in files that hold only a version, such as .nvmrc,
// and on the lines of .tool-versions that start with one of the tool's names.
func (p Pin) Managed(tree *Tree, numbers int, files []string, names ...string) (pins []Pin) {
	for _, file := range append(files, toolVersions) {
		for line := range strings.Lines(strings.TrimPrefix(string(tree.Read(".", file)), "\uFEFF")) {
			words := strings.Fields(line)
			if file == toolVersions && len(words) > 1 && slices.Contains(names, words[0]) {
				pins = append(pins, p.Series(file, words[1], numbers)...)
			} else if file != toolVersions && len(words) > 0 && words[0][0] != '#' {
				pins = append(pins, p.Series(file, words[0], numbers)...)
				break
			}
		}
	}
	return pins
}
