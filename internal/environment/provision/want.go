package provision

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"proofmill/internal/config"
	"proofmill/internal/environment"
	"proofmill/internal/lang"
)

// want is a pin that has been read.
type want struct {
	lang.Pin
	// allowed is nil if the pin names a channel, such as "nightly".
	allowed *semver.Constraints
}

type wants []want

var plainVersion = regexp.MustCompile(`^\d{1,4}(?:\.\d{1,4}){0,2}$`)

// readWants leaves out the pins that say nothing, and those that rustup meets by itself.
func readWants(ctx context.Context, pins []lang.Pin) (all wants) {
	for _, pin := range pins {
		text := pin.Range
		if text == "" && plainVersion.MatchString(pin.Wanted) {
			text = pin.Wanted
		}
		allowed, err := semver.NewConstraint(text)
		switch {
		case pin.Wanted == "" || pin.Range == "" && pin.File != config.Path && rustupHas(ctx, pin.Wanted):
		case text == "":
			all = append(all, want{Pin: pin})
		case err == nil:
			all = append(all, want{pin, allowed})
		}
	}
	return all
}

func rustupHas(ctx context.Context, channel string) bool {
	return slices.ContainsFunc(strings.Fields(ask(ctx, nil, "rustup", "toolchain", "list")), func(name string) bool { return isChannel(name, channel) })
}

// isChannel reports whether rustup's name for a toolchain is a channel and a platform.
func isChannel(name, channel string) bool {
	platform, found := strings.CutPrefix(name, channel+"-")
	return name == channel || found && platform != "" && (platform[0] < '0' || platform[0] > '9')
}

func (w want) metBy(i installation) bool {
	if w.allowed == nil {
		return isChannel(filepath.Base(i.root), w.Wanted)
	}
	return i.version != nil && w.allowed.Check(i.version)
}

func (all wants) first(n int) wants { return all[:min(n, len(all))] }

func (all wants) metBy(i installation) bool {
	return !slices.ContainsFunc(all, func(w want) bool { return !w.metBy(i) })
}

// needRustupsName reports whether rustup would look for a toolchain by a name that it lacks, though its default is that version.
func (all wants) needRustupsName() bool {
	return slices.ContainsFunc(all, func(w want) bool { return w.Range == "" }) && environment.HasProgram("rustup")
}

// best prefers the very version that is named, then the series nearest to the usual one, then the newest.
func (t tool) best(all wants, candidates []installation) (best installation, found bool) {
	named := slices.ContainsFunc(all, func(w want) bool { return w.allowed == nil })
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(i installation) bool { return !all.metBy(i) || i.unstable && !named })
	if len(candidates) == 0 {
		return installation{}, false
	}
	distance := func(i installation) int {
		if slices.ContainsFunc(all, func(w want) bool { return w.Wanted == i.String() }) {
			return -1
		}
		return t.distance(i.version)
	}
	return slices.MinFunc(candidates, func(a, b installation) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), b.version.Compare(a.version))
	}), true
}

func (t tool) distance(version *semver.Version) int {
	usual, err := semver.NewVersion(t.usual)
	if err != nil {
		return 0
	}
	apart := func(a, b uint64) int { return int(max(a, b) - min(a, b)) }
	distance := 1000 * apart(version.Major(), usual.Major())
	if strings.Contains(t.usual, ".") {
		distance += apart(version.Minor(), usual.Minor())
	}
	return distance
}
