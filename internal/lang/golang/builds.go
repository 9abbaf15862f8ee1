package golang

import (
	"cmp"
	"errors"
	"go/build"
	"go/scanner"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

// Check implements lang.Parser.
func (Language) Check(_, text string) (*lang.SyntaxError, bool) {
	file := parse(text)
	if list, failed := errors.AsType[scanner.ErrorList](file.err); failed && len(list) > 0 {
		return &lang.SyntaxError{Line: list[0].Pos.Line, Message: list[0].Msg}, true
	}
	return nil, !file.tooComplex
}

// variant is a way to build a module, other than the usual one.
type variant struct {
	platform
	// tags are joined by commas.
	tags  string
	noCgo bool
}

type platform struct{ system, arch string }

// platforms are in the order in which they are tried. The first stands for the one that the tests run on.
var platforms = []platform{
	{"linux", "amd64"}, {"windows", "amd64"}, {"darwin", "arm64"}, {"linux", "arm64"}, {"linux", "386"}, {"freebsd", "amd64"}, {"js", "wasm"},
	{"wasip1", "wasm"}, {"openbsd", "amd64"}, {"netbsd", "amd64"}, {"solaris", "amd64"}, {"plan9", "amd64"}, {"linux", "arm"},
}

// neverBuilt are the tags that keep a file out of every build.
var neverBuilt = []string{"ignore", "tools", "mage", "generate", "gccgo", "appengine", "tinygo"}

// Builds implements lang.Builder. A module declares its other platforms and tags by having files for them.
func (Language) Builds(change lang.Changeset) (builds []lang.Build) {
	constrained := change.Search("//go:build ")
	for _, project := range slices.Concat(change.Projects, change.Idle) {
		if !slices.ContainsFunc(change.Changed, project.Owns) {
			continue
		}
		var variants []variant
		folders := map[variant][]string{}
		for _, file := range change.Tree.Matching(func(file string) bool { return path.Ext(file) == ".go" && project.Owns(file) }) {
			if v, needed := variantFor(file, constrained[file], variants); needed {
				if folders[v] == nil {
					variants = append(variants, v)
				}
				folders[v] = append(folders[v], path.Dir(file))
			}
		}
		for _, v := range variants {
			builds = append(builds, v.build(testcmd.Site{Dir: project.Dir}, folders[v], change.Changed))
		}
	}
	return builds
}

// variantFor prefers a variant that another file needs already.
func variantFor(file, text string, known []variant) (variant, bool) {
	usual := variant{platform: platforms[0]}
	if usual.includes(file, text) {
		return usual, false
	}
	candidates := slices.Clone(known)
	for _, on := range platforms {
		for _, tags := range tagSets(text) {
			candidates = append(candidates, variant{on, tags, false}, variant{on, tags, true})
		}
	}
	i := slices.IndexFunc(candidates, func(v variant) bool { return v.includes(file, text) })
	if i < 0 {
		return usual, false
	}
	return candidates[i], true
}

var (
	constraintLine = regexp.MustCompile(`(?m)^//go:build (.*)`)
	tagWord        = regexp.MustCompile(`!?[\w.]+`)
	// reserved are the tags that the toolchain sets.
	reserved = regexp.MustCompile(`^(?:go1\.|goexperiment\.|(?:unix|cgo|gc|race|aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9|solaris|wasip1|windows|zos|386|amd64\w*|arm\w*|loong64|mips\w*|ppc\w*|riscv\w*|s390x?|sparc\w*|wasm)$)`)
)

// tagSets lists no tags, each of a file's own tags, and all of them.
func tagSets(text string) []string {
	var tags []string
	for _, tag := range tagWord.FindAllString(strings.TrimPrefix(constraintLine.FindString(text), "//go:build"), -1) {
		if tag[0] != '!' && !reserved.MatchString(tag) && !slices.Contains(neverBuilt, tag) {
			tags = append(tags, tag)
		}
	}
	return slices.Concat([]string{""}, tags, []string{strings.Join(tags, ",")})
}

func (v variant) includes(file, text string) bool {
	context := build.Context{
		GOOS: v.system, GOARCH: v.arch, Compiler: "gc", CgoEnabled: !v.noCgo && v.platform == platforms[0],
		BuildTags: strings.Split(v.tags, ","), ReleaseTags: build.Default.ReleaseTags,
		OpenFile: func(string) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(cmp.Or(text, "package p"))), nil
		},
	}
	included, err := context.MatchFile(".", path.Base(file))
	return included && err == nil
}

// build has vet check the types of packages and their tests, with the one analyser that is about building.
func (v variant) build(module testcmd.Site, folders, changed []string) lang.Build {
	var variables, what []string
	if v.platform != platforms[0] {
		variables, what = []string{"GOOS=" + v.system, "GOARCH=" + v.arch}, []string{"for " + v.system + "/" + v.arch}
	}
	if v.noCgo {
		variables, what = append(variables, "CGO_ENABLED=0"), append(what, "without cgo")
	}
	packages := module.Arguments(folders)
	if v.tags != "" {
		packages, what = "-tags "+shell.Quote(v.tags)+" "+packages, append(what, "with the tag "+v.tags)
	}
	goCommand := strings.Join(append(variables, "go"), " ")
	var wanted []string
	for _, file := range changed {
		wanted = append(wanted, `-e "$root"`+shell.Quote(strings.TrimSuffix("/"+path.Dir(file), "/.")))
	}
	needs := goCommand + " list -e -deps -test -f '{{.Dir}}' " + packages + " | grep -qxF " + strings.Join(slices.Compact(wanted), " ")
	return lang.Build{
		What: strings.Join(what, " "), Command: shell.InFolder(module.Dir, goCommand+" vet -asmdecl "+packages),
		If: "root=$PWD; " + shell.InFolder(module.Dir, needs), Slow: v.platform != platforms[0],
	}
}
