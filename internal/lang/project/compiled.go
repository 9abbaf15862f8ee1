package project

import (
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/suite"
)

func isGoTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

func (d *detector) golang() {
	for _, dir := range d.orRoot(d.folders(manifest.GoMod), isGoTest, suite.Go) {
		if !d.inGoWorkspace(dir) {
			continue
		}
		content := d.Content[path.Join(dir, manifest.GoMod)]
		d.units = append(d.units, suite.Unit{Kind: suite.Go, Dir: dir, Module: manifest.Module(content)})
		i := install{dir: dir, manifest: manifest.GoMod, lockfile: "go.sum", relock: goRelock}
		if d.has[path.Join(dir, "vendor/modules.txt")] {
			i.relock = func(changed map[string]string) string { return goRelock(changed) + " && go mod vendor" }
		} else if len(manifest.Dependencies(manifest.GoMod, content)) > 0 {
			i.setup = "go mod download"
		}
		d.installs = append(d.installs, i)
	}
}

// inGoWorkspace is false for a module that a go.work leaves out, in which go refuses to run.
func (d *detector) inGoWorkspace(dir string) bool {
	work, err := modfile.ParseWork("go.work", d.Content["go.work"], nil)
	if err != nil || len(work.Use) == 0 {
		return true
	}
	return slices.ContainsFunc(work.Use, func(use *modfile.Use) bool { return path.Clean(use.Path) == dir })
}

// goRelock avoids go mod tidy, which would drop a module that nothing imports yet.
func goRelock(changed map[string]string) string {
	script := "export GOWORK=off"
	var modules []string
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		if !strings.Contains(changed[name], "=>") {
			modules = append(modules, name+"@"+changed[name])
		}
	}
	if len(modules) > 0 {
		script += " && go get -- " + suite.Quote(modules...)
	}
	return script + " && go list -mod=mod -e -deps -test ./... >/dev/null"
}

func (d *detector) cargo() {
	isTest := func(file string) bool { return path.Dir(file) == "tests" && path.Ext(file) == ".rs" }
	for _, dir := range d.orRoot(d.folders(manifest.Cargo), isTest, suite.Cargo) {
		content, exists := d.Content[path.Join(dir, manifest.Cargo)]
		if !exists || manifest.Value(manifest.Cargo, content, "package") != nil {
			d.units = append(d.units, suite.Unit{Kind: suite.Cargo, Dir: dir})
		}
		i := install{dir: dir, manifest: manifest.Cargo, lockfile: "Cargo.lock"}
		if len(manifest.Dependencies(manifest.Cargo, content)) > 0 {
			i.setup = "cargo fetch"
		}
		if d.has[path.Join(dir, i.lockfile)] {
			i.relock = always("cargo fetch")
		}
		d.installs = append(d.installs, i)
	}
}

func always(script string) func(map[string]string) string {
	return func(map[string]string) string { return script }
}
