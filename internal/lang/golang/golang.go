// Package golang is the Go language, with go test.
package golang

import (
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"proofmill/internal/lang"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

const (
	goMod  = "go.mod"
	goWork = "go.work"
)

// Language implements lang.Language.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "Go" }

var layout = lang.Layout{
	Extensions:     []string{".go"},
	Tests:          pathset.Named(`_test\.go$`),
	Ships:          func(*lang.Tree, string) bool { return true },
	ByFolder:       true,
	Manifests:      pathset.Named(`(?:^|/)go\.mod$`),
	Lockfiles:      map[string]lang.Lockfile{"go.sum": {Manifest: goMod}, "go.work.sum": {Manifest: goMod, Shared: true}},
	Workspaces:     pathset.Named(`^go\.work$`),
	LinterSettings: pathset.Named(`(?:^|/)(?:\.golangci\.\w+|staticcheck\.conf)$`),
}

// Layout implements lang.Language.
func (Language) Layout() *lang.Layout { return &layout }

func isTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// Toolchain implements lang.Projects.
func (Language) Toolchain() lang.Toolchain {
	return lang.Toolchain{
		Version: []string{"go", "version"},
		Env:     []string{"GOFLAGS=-modcacherw -buildvcs=false"},
		Caches:  map[string]string{"GOCACHE": "go-build", "GOMODCACHE": "go-mod", "GOPATH": "go"},
		Library: &standardLibrary,
	}
}

// standardLibrary is built by testing and vetting a module of our own that imports it, so that the cache's keys are those of a real run.
var standardLibrary = lang.Library{
	Folder: "go-build",
	List:   "go list -e -deps -test -f '{{if .Standard}}{{.ImportPath}}{{end}}' ./...",
	Build: `go mod init library && { echo 'package library'
go list std | grep -Fxf wanted | grep -Ev '(^|/)(internal|vendor)(/|$)' | sed 's/.*/import _ "&"/'; } >library_test.go &&
go test -count=1 . && go vet .`,
}

// Find implements lang.Projects.
func (l Language) Find(tree *lang.Tree) lang.Found {
	found := lang.Found{IsTest: isTest}
	for _, dir := range tree.OrRoot(tree.Folders(goMod), isTest, "go") {
		content := tree.Read(dir, goMod)
		run := runner{Module: modfile.ModulePath(content), Alone: outsideWorkspace(tree, dir), Flags: flagsOfCI(tree, dir)}
		found.Units = append(found.Units, testcmd.Unit{Runner: run, Dir: dir, Compiles: true})
		found.Packages = append(found.Packages, lang.Package{Name: run.Module, Dir: dir, Manifest: goMod})

		install := lang.Install{Dir: dir, OnlyDownloads: true, Manifest: goMod, Lockfile: "go.sum", Relock: relock, Rewrites: []string{goMod}}
		if tree.Has(dir, "vendor/modules.txt") {
			install.Relock = func(changed map[string]string) string { return relock(changed) + " && go mod vendor" }
		} else if len(l.Dependencies(goMod, content)) > 0 {
			install.Setup = run.program() + " mod download"
		}
		// Any command makes Go download the toolchain that go.mod asks for, and only set-up has a network.
		if install.Setup == "" && slices.Contains(tree.Lacking, "go") {
			install.Setup = run.program() + " version"
		}
		found.Installs = append(found.Installs, install)
	}
	return found
}

// outsideWorkspace is true of a module that a go.work leaves out, in which go runs only with the workspace off.
func outsideWorkspace(tree *lang.Tree, dir string) bool {
	work, err := modfile.ParseWork(goWork, tree.Read(".", goWork), nil)
	if err != nil || len(work.Use) == 0 {
		return false
	}
	return !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool { return path.Clean(use.Path) == dir })
}

// relock avoids go mod tidy, which would drop a module that nothing imports yet.
func relock(changed map[string]string) string {
	script := "export GOWORK=off"
	var modules []string
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		if !strings.Contains(changed[name], "=>") {
			modules = append(modules, name+"@"+changed[name])
		}
	}
	if len(modules) > 0 {
		script += " && go get -- " + shell.Quote(modules...)
	}
	return script + " && go list -mod=mod -e -deps -test ./... >/dev/null"
}

// Dependencies implements lang.Projects.
func (Language) Dependencies(_ string, content []byte) map[string]string {
	found := map[string]string{}
	file, err := modfile.Parse(goMod, content, nil)
	if err != nil {
		return found
	}
	for _, require := range file.Require {
		found[require.Mod.Path] = require.Mod.Version
	}
	for _, replace := range file.Replace {
		found[replace.Old.Path] = strings.TrimSpace(found[replace.Old.Path] + " => " + replace.New.String())
	}
	return found
}

// KeepSettings implements lang.Settings. Nothing in go.mod decides how tests run.
func (Language) KeepSettings(edit lang.Edit) lang.Kept { return lang.Kept{Content: edit.After} }

// flagsOfCI returns the tags and -short, if the project's CI runs go test with them and in no other way.
func flagsOfCI(tree *lang.Tree, dir string) (flags string) {
	calls := tree.Recipe().Arguments(dir, "go", "test")
	if len(calls) != 1 {
		return ""
	}
	for _, word := range lint.Keep(calls[0], []string{"-short"}, "-tags", "--tags") {
		flags += " " + shell.Quote(word)
	}
	return flags
}
