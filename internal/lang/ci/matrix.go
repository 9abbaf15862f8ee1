package ci

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/rhysd/actionlint"
)

// age says which end of a matrix's versions is wanted.
type age int

const (
	newest age = 1
	oldest age = -1
)

// entryOf chooses one entry of a matrix: Linux, and the newest or oldest version that is released. Of other values it takes the first.
func entryOf(strategy *actionlint.Strategy, wanted age) map[string]string {
	entry := map[string]string{}
	if strategy == nil || strategy.Matrix == nil {
		return entry
	}
	matrix := strategy.Matrix
	for name, row := range matrix.Rows {
		var choices []map[string]string
		for _, value := range row.Values {
			choices = append(choices, flatten(name, value, map[string]string{}))
		}
		maps.Copy(entry, best(choices, wanted))
	}
	if matrix.Include == nil {
		return entry
	}
	var included []map[string]string
	for _, combination := range matrix.Include.Combinations {
		values := map[string]string{}
		for name, assigned := range combination.Assigns {
			flatten(name, assigned.Value, values)
		}
		included = append(included, values)
	}
	if len(entry) == 0 {
		maps.Copy(entry, best(included, wanted))
		return entry
	}
	chosen := maps.Clone(entry)
	for _, values := range included {
		differs := func(name string) bool { return chosen[name] != "" && chosen[name] != values[name] }
		if !slices.ContainsFunc(slices.Collect(maps.Keys(values)), differs) {
			maps.Copy(entry, values)
		}
	}
	return entry
}

func flatten(name string, value actionlint.RawYAMLValue, into map[string]string) map[string]string {
	switch value := value.(type) {
	case *actionlint.RawYAMLString:
		into[name] = value.Value
	case *actionlint.RawYAMLObject:
		for key, inner := range value.Props {
			flatten(name+"."+key, inner, into)
		}
	}
	return into
}

var (
	otherSystem = regexp.MustCompile(`(?i)windows|mac|darwin|-arm\b`)
	unusual     = regexp.MustCompile(`(?i)nightly|beta|alpha|pypy|graal|-dev|-rc|canary|^\d+\.\d+t$|^(?:tip|main|head|next)$`)
	version     = regexp.MustCompile(`^v?(\d+(?:\.\d+){0,2})(?:\.x)?$`)
)

// best returns the first of the most suitable choices, or nil.
func best(choices []map[string]string, wanted age) (chosen map[string]string) {
	for _, choice := range choices {
		if chosen == nil || cmp.Or(oddness(chosen)-oddness(choice), int(wanted)*newestIn(choice).Compare(newestIn(chosen))) > 0 {
			chosen = choice
		}
	}
	return chosen
}

func oddness(choice map[string]string) (odd int) {
	for _, value := range choice {
		if otherSystem.MatchString(value) {
			odd += 10
		} else if unusual.MatchString(value) {
			odd++
		}
	}
	return odd
}

func newestIn(choice map[string]string) *semver.Version {
	highest := semver.New(0, 0, 0, "", "")
	for _, value := range choice {
		if v, err := semver.NewVersion(Version(value[strings.LastIndex(value, " ")+1:])); err == nil && v.GreaterThan(highest) {
			highest = v
		}
	}
	return highest
}

// Version returns the numbers of a version such as "20.x", or "" for a name such as "stable" and for a range.
func Version(text string) string {
	if m := version.FindStringSubmatch(strings.TrimSpace(text)); m != nil {
		return m[1]
	}
	return ""
}
