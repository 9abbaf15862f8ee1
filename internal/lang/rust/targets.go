package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
)

// runnerOf reads which of a package's targets can be asked for by name. Cargo refuses to run at all when given a target that the package lacks.
func runnerOf(tree *lang.Tree, dir string) cargo {
	own := manifest.Read(cargoToml, tree.Read(dir, cargoToml))
	library := tree.Has(dir, cmp.Or(own.String("lib", "path"), "src/lib.rs"))
	c := cargo{Programs: map[string]string{}, Library: library && own.Value("lib", "test") != false, Examples: library && own.Value("lib", "doctest") != false}
	c.Features = featuresOfCI(tree, dir)
	if own.Value("package", "autotests") != false {
		for _, file := range tree.Matching(isRust) {
			if name := programOf(strings.TrimPrefix(file, dir+"/")); name != "" && pathset.Within(file, dir) {
				c.Programs[file] = name
			}
		}
	}
	listed, _ := own.Value("test").([]any)
	for _, entry := range listed {
		target, _ := entry.(map[string]any)
		name := manifest.Table(target).String("name")
		file := path.Join(dir, cmp.Or(manifest.Table(target).String("path"), "tests/"+name+".rs"))
		c.Programs[file] = name
		if target["required-features"] != nil || target["harness"] == false || !tree.Has(".", file) {
			delete(c.Programs, file)
		}
	}
	return c
}

// programOf returns the name of the test program that Cargo makes of a package's file, or "".
func programOf(file string) string {
	switch parts := strings.Split(file, "/"); {
	case len(parts) == 2 && parts[0] == "tests":
		return strings.TrimSuffix(parts[1], ".rs")
	case len(parts) == 3 && parts[0] == "tests" && parts[2] == "main.rs":
		return parts[1]
	}
	return ""
}

// workspaceOf returns the folder whose lockfile serves a package: that of the workspace above it, or its own.
func workspaceOf(tree *lang.Tree, dir string) string {
	for above := dir; ; above = path.Dir(above) {
		if workspace := manifest.Read(cargoToml, tree.Read(above, cargoToml)).Table("workspace"); workspace != nil {
			for _, excluded := range workspace.Strings("exclude") {
				if pathset.Within(dir, path.Join(above, excluded)) {
					return dir
				}
			}
			return above
		}
		if above == "." {
			return dir
		}
	}
}

var tools = pathset.Named(`(?:^|/)(?:fuzz|afl-fuzz|bench(?:es|marks?)?|tests)/`)

// isTool reports whether a package that stands by itself is a fuzzer, a benchmark or what a test builds. Such often need more than Cargo.
func isTool(tree *lang.Tree, dir string) bool {
	return tools.Has(dir+"/") && workspaceOf(tree, dir) == dir && len(tree.Folders(cargoToml)) > 1
}

// featuresOfCI takes the fullest of the ways in which the project's CI tests a crate.
func featuresOfCI(tree *lang.Tree, dir string) string {
	own := tree.Recipe().Arguments(dir, "cargo", "test")
	for _, arguments := range slices.Concat(own, tree.Recipe().Arguments(".", "cargo", "test")) {
		if slices.Contains(arguments, "--all-features") {
			return " --all-features"
		}
	}
	if len(own) != 1 || len(lint.Keep(own[0], []string{"--workspace", "--all"}, "-p", "--package", "--manifest-path")) > 0 {
		return ""
	}
	return strings.TrimRight(" "+shell.Quote(lint.Keep(own[0], []string{"--no-default-features"}, "--features", "-F")...), " ")
}
