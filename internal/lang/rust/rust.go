// Package rust is the Rust language, with cargo test.
package rust

import (
	"path"
	"slices"

	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/measure"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testcmd"
)

const (
	cargoToml = "Cargo.toml"
	cargoLock = "Cargo.lock"
)

// Language implements lang.Language.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "Rust" }

var layout = lang.Layout{
	Extensions:     []string{".rs"},
	Tests:          pathset.Named(`(?:^|/|_)tests\.rs$`),
	Manifests:      pathset.Named(`(?:^|/)Cargo\.toml$`),
	Lockfiles:      map[string]lang.Lockfile{cargoLock: {Manifest: cargoToml, Shared: true}},
	RunnerSettings: pathset.Named(`(?:^|/)\.cargo/config(?:\.toml)?$`),
	LinterSettings: pathset.Named(`(?:^|/)\.?(?:clippy|rustfmt)\.toml$`),
}

// Layout implements lang.Language.
func (Language) Layout() *lang.Layout { return &layout }

// Toolchain implements lang.Projects.
func (Language) Toolchain() lang.Toolchain {
	return lang.Toolchain{
		Version: []string{"cargo", "--version"},
		Env:     []string{"RUSTUP_AUTO_INSTALL=0"},
		Caches:  map[string]string{"CARGO_HOME": "cargo", "CARGO_TARGET_DIR": "cargo-target"},

		BuildsByMtime: true,
	}
}

func isRust(file string) bool { return path.Ext(file) == ".rs" }

// Find implements lang.Projects. Any source file may hold tests.
func (l Language) Find(tree *lang.Tree) lang.Found {
	found := lang.Found{IsTest: isRust}
	inTests := func(file string) bool { return path.Dir(file) == "tests" && isRust(file) }
	dirs := slices.DeleteFunc(tree.OrRoot(tree.Folders(cargoToml), inTests, "cargo"), func(dir string) bool { return isTool(tree, dir) })
	var roots []string
	downloads := map[string]bool{}
	for _, dir := range dirs {
		content := tree.Read(dir, cargoToml)
		if !tree.Has(dir, cargoToml) || manifest.Read(cargoToml, content).Value("package") != nil {
			found.Units = append(found.Units, testcmd.Unit{Runner: runnerOf(tree, dir), Dir: dir, Compiles: true})
		}
		name := manifest.Read(cargoToml, content).String("package", "name")
		found.Packages = append(found.Packages, lang.Package{Name: name, Dir: dir, Manifest: cargoToml})
		root := workspaceOf(tree, dir)
		if root == dir {
			roots = append(roots, dir)
		}
		downloads[root] = downloads[root] || len(l.Dependencies(cargoToml, content)) > 0
	}
	for _, dir := range roots {
		install := lang.Install{Dir: dir, OnlyDownloads: true, Manifest: cargoToml, Lockfile: cargoLock}
		if downloads[dir] {
			install.Setup = "cargo fetch"
		}
		if tree.Has(dir, cargoLock) {
			install.Relock = lang.Always("cargo fetch")
		}
		found.Installs = append(found.Installs, install)
	}
	return found
}

// Dependencies implements lang.Projects.
func (Language) Dependencies(file string, content []byte) map[string]string {
	root := manifest.Read(file, content)
	tables := []manifest.Table{root, root.Table("workspace")}
	for target := range root.Table("target") {
		tables = append(tables, root.Table("target", target))
	}
	found := map[string]string{}
	for _, table := range tables {
		table.AddVersions(found, "build-dependencies", "dev-dependencies", "dependencies")
	}
	return found
}

// KeepSettings implements lang.Settings.
func (Language) KeepSettings(edit lang.Edit) lang.Kept {
	return manifest.Keep(edit, manifest.Chains("test", "lib.test", "lib.doctest", "lib.harness", "package.autotests", "profile.test", "lints", "workspace.lints")...)
}

// Hook implements lang.Settings. Cargo has none outside its own files.
func (Language) Hook(_, _ string) lang.Hook { return lang.Hook{} }

// Measured implements lang.Quality.
func (Language) Measured() bool { return false }

// Functions implements lang.Quality.
func (Language) Functions(_, _ string) []measure.Function { return nil }

// Imports implements lang.Quality.
func (Language) Imports(string, map[string][]byte) []measure.Import { return nil }

// Analysers implements lang.Quality.
func (Language) Analysers() []measure.Analyser { return nil }
