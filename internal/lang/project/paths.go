package project

import (
	"path"
	"regexp"
	"slices"

	"proofmill/internal/config"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/suite"
)

var (
	testFolder = regexp.MustCompile(`(?:^|/)(?:tests?|testdata|e2e|__(?:tests|snapshots|mocks|fixtures)__|test[-_]?(?:util|helper)s?)/`)
	testName   = regexp.MustCompile(`(?:_test\.(?:go|py)|[._-]test\.[cm]?[jt]sx?|\.spec\.[cm]?[jt]sx?|_(?:spec|test)\.(?:rb|sh|exs|c|cc|cpp|php)|\.snap(?:shot)?|\.bats|\.ambr)$|` +
		`(?:^|/)(?:test_[^/]*\.(?:py|sh)|conftest\.py|tests\.(?:py|rs)|test(?:-[^/]*)?\.[cm]?[jt]s)$`)
	docName  = regexp.MustCompile(`(?i)\.(?:md|markdown|rst|adoc)$|(?:^|/)(?:readme|licen[sc]e|copying|notice|authors|changelog|changes|contributing)(?:\.txt)?$`)
	docAsset = regexp.MustCompile(`(?i)^(?:docs?|documentation)/.*\.(?:txt|mdx|html|png|jpe?g|gif|svg|webp|pdf)$`)
	// aside are folders whose manifests are not the project's own.
	aside = regexp.MustCompile(`(?:^|/)(?:node_modules|vendor|third_party|testdata|_*fixtures?_*|examples?|templates?|\.[^/]+)/`)
)

// Paths sorts a repository's paths by what they are for.
type Paths struct{ config config.Config }

// NewPaths goes by the usual conventions and by the base's config.
func NewPaths(config config.Config) Paths { return Paths{config: config} }

// IsTest reports whether a path is a test, or a helper, fixture or snapshot of one.
func (p Paths) IsTest(file string) bool {
	return !p.IsManifest(file) &&
		(testName.MatchString(file) || testFolder.MatchString(file) || config.Matches(p.config.Test.Files, file))
}

// IsDoc reports whether a path is documentation.
func (p Paths) IsDoc(file string) bool {
	return !p.IsTest(file) && !p.IsManifest(file) &&
		(docName.MatchString(file) || docAsset.MatchString(file) || config.Matches(p.config.Docs, file))
}

// IsManifest reports whether a path declares or locks dependencies.
func (p Paths) IsManifest(file string) bool {
	if !manifest.Is(file) && manifest.LockedBy(file) == "" {
		return false
	}
	fixture := aside.MatchString(file) && testFolder.MatchString(file)
	return !fixture
}

// IsGenerated reports whether one of the config's generate commands writes a path.
func (p Paths) IsGenerated(file string) bool {
	return slices.ContainsFunc(p.config.Generate, func(g config.Generator) bool { return config.Matches(g.Writes, file) })
}

// IsSource reports whether a path is none of the other kinds.
func (p Paths) IsSource(file string) bool {
	return !p.IsTest(file) && !p.IsDoc(file) && !p.IsManifest(file) && !p.IsGenerated(file)
}

// InScope reports whether a plan's writes allow a path. They bring with them
// the generated files, and the lockfile of any manifest that they cover.
func (p Paths) InScope(writes []string, file string) bool {
	if p.config.IsProtected(file) {
		return false
	}
	if config.Matches(writes, file) || p.IsGenerated(file) {
		return true
	}
	name := manifest.LockedBy(file)
	if name == "" {
		return false
	}
	dir := path.Dir(file)
	// A workspace has one lockfile, above its members' manifests.
	member := func(pattern string) bool {
		return path.Base(file) != "go.sum" && suite.Within(pattern, dir) && (path.Base(pattern) == name || path.Base(pattern) == "**")
	}
	return config.Matches(writes, path.Join(dir, name)) || slices.ContainsFunc(writes, member)
}
