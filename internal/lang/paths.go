package lang

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/lang/pathset"
)

var (
	testFolders = pathset.Named(`(?:^|/)(?:tests?|testdata|e2e|__(?:tests|snapshots|mocks|fixtures)__|test[-_]?(?:util|helper)s?)/`)
	docs        = pathset.Named(
		`(?i:\.(?:md|markdown|rst|adoc)$)`,
		`(?i:(?:^|/)(?:readme|licen[sc]e|copying|notice|authors|changelog|changes|contributing)(?:\.txt)?$)`,
		`(?i:^(?:docs?|documentation)/.*\.(?:txt|mdx|html|png|jpe?g|gif|svg|webp|pdf)$)`,
	)
	// housekeeping is read only by git, editors and forges.
	housekeeping = pathset.Named(
		`(?:^|/)(?:\.gitignore|\.editorconfig|\.mailmap|\.git-blame-ignore-revs|\.gitkeep|CITATION\.cff)$`,
		`^\.(?:github|gitea)/(?:ISSUE_TEMPLATE/|FUNDING\.yml$|dependabot\.ya?ml$)`,
		`^(?:changelog\.d|newsfragments|\.changeset)/`,
	)
	vendored = pathset.Named(`(?:^|/)(?:node_modules|vendor)/`)
	// notOurs are folders whose manifests and tests are someone else's, or a test's data.
	notOurs = pathset.Named(`(?:^|/)(?:node_modules|vendor|third_party|testdata|_*fixtures?_*)/`)
	// auxiliary matches the folders whose projects stand beside the repository's own.
	auxiliary = pathset.Named(`(?:^|/)(?:_?examples?|templates?|\.[^/]+)/`)
	dataFiles = []string{
		".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".svg", ".pdf", ".woff", ".woff2", ".ttf", ".zip", ".gz", ".bin", ".wasm",
		".json", ".xml", ".csv", ".txt", ".md", ".snap", ".golden", ".lock", ".sum", ".yml", ".yaml", ".toml",
	}
)

// IsCode reports whether a file could be run, as far as its name tells.
func IsCode(file string) bool { return !slices.Contains(dataFiles, strings.ToLower(path.Ext(file))) }

// Paths sorts a repository's paths by what they are for, going by the usual conventions and the base's config.
type Paths struct {
	Set
	Config config.Config
	// Folders are the base's exceptions to the usual names.
	Folders Folders
	// Shipped has the files that are named as docs or tests, and were found to be part of the program.
	Shipped map[string]bool
}

// IsTest reports whether a path is a test, or a helper, fixture or snapshot of a test.
func (p Paths) IsTest(file string) bool {
	if p.IsManifest(file) || p.Shipped[file] {
		return false
	}
	return p.Folders.holdTests(p.Set, file) || p.IsNamedAsTest(file) || p.IsSupport(file) || config.Matches(p.Config.Test.Files, file)
}

// IsDoc reports whether a path is documentation.
func (p Paths) IsDoc(file string) bool {
	return (docs.Has(file) || config.Matches(p.Config.Docs, file)) && !p.IsTest(file) && !p.IsManifest(file) && !p.Shipped[file]
}

// IsHousekeeping reports whether a path is for the repository's own upkeep, and is read by no build or program.
func IsHousekeeping(file string) bool { return housekeeping.Has(file) }

// IsManifest reports whether a path declares or locks dependencies.
func (p Paths) IsManifest(file string) bool {
	if _, locks := p.LockfileKind(file); !locks && p.OfManifest(file) == nil {
		return false
	}
	fixture := testFolders.Has(file) && (notOurs.Has(file) || auxiliary.Has(file))
	return !fixture
}

// IsGenerated reports whether one of the config's generate commands writes a path.
func (p Paths) IsGenerated(file string) bool {
	return slices.ContainsFunc(p.Config.Generate, func(g config.Generator) bool { return config.Matches(g.Writes, file) })
}

// IsSource reports whether a path is none of the other kinds.
func (p Paths) IsSource(file string) bool {
	return !p.IsTest(file) && !p.IsDoc(file) && !p.IsManifest(file) && !p.IsGenerated(file)
}

// IsSourceCode reports whether a path is source that could be run.
func (p Paths) IsSourceCode(file string) bool { return IsCode(file) && p.IsSource(file) }

// Locks reports whether a lockfile is made from a manifest.
func (s Set) Locks(lockfile, manifest string) bool {
	kind, is := s.LockfileKind(lockfile)
	if !is || path.Base(manifest) != kind.Manifest {
		return false
	}
	dir := path.Dir(lockfile)
	return path.Dir(manifest) == dir || kind.Shared && pathset.Within(manifest, dir)
}

// plainTestFolder matches the names of test folders that a program's own folders may have too.
var plainTestFolder = regexp.MustCompile(`^(?:.*?/)??(?:tests?|e2e|spec)/`)

// TestFolderOf returns the outermost such folder around a file, or "". It is also "" inside a folder that only tests have.
func TestFolderOf(file string) string {
	folder := plainTestFolder.FindString(file)
	if testFolders.Has(file[len(folder):]) || notOurs.Has(file) {
		return ""
	}
	return strings.TrimSuffix(folder, "/")
}

// IsFixture reports whether a file stands where a test's data or other people's code does, so that tests in it are not the project's.
func IsFixture(file string) bool { return notOurs.Has(file) }
