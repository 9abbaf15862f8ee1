// Package manifest reads the files in which projects declare their dependencies.
//
// It tells dependency entries, which a change may edit, from the settings that
// decide how tests run, which it may not. A file that does not parse declares
// nothing; the package manager is the one to complain.
package manifest

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"
)

// The manifests that have a fixed name.
const (
	GoMod     = "go.mod"
	Package   = "package.json"
	PyProject = "pyproject.toml"
	Cargo     = "Cargo.toml"
)

// lockedBy maps each lockfile to the manifest that it is made from.
var lockedBy = map[string]string{
	"go.sum": GoMod, "go.work.sum": GoMod,
	"package-lock.json": Package, "npm-shrinkwrap.json": Package, "pnpm-lock.yaml": Package, "yarn.lock": Package,
	"uv.lock": PyProject, "Cargo.lock": Cargo,
}

// Is reports whether a path is a manifest.
func Is(file string) bool {
	switch path.Base(file) {
	case GoMod, Package, PyProject, Cargo:
		return true
	}
	return IsRequirements(file)
}

// IsRequirements reports whether a path is a list of packages for pip.
func IsRequirements(file string) bool {
	return path.Ext(file) == ".txt" && (strings.Contains(path.Base(file), "requirements") || path.Base(path.Dir(file)) == "requirements")
}

// LockedBy returns the name of the manifest that a lockfile belongs to, or "" for any other file.
func LockedBy(file string) string { return lockedBy[path.Base(file)] }

// Dependencies maps each package that a manifest asks for to its version as written.
func Dependencies(file string, content []byte) map[string]string {
	found := map[string]string{}
	switch path.Base(file) {
	case GoMod:
		goDependencies(found, content)
	case Package:
		addTables(found, decode(file, content), "peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
	case Cargo:
		cargoDependencies(found, decode(file, content))
	case PyProject:
		pythonDependencies(found, decode(file, content))
	default:
		for line := range strings.Lines(string(content)) {
			addRequirement(found, line)
		}
	}
	return found
}

// Module returns the import path that a go.mod declares.
func Module(content []byte) string { return modfile.ModulePath(content) }

func goDependencies(found map[string]string, content []byte) {
	file, err := modfile.Parse(GoMod, content, nil)
	if err != nil {
		return
	}
	for _, require := range file.Require {
		found[require.Mod.Path] = require.Mod.Version
	}
	for _, replace := range file.Replace {
		found[replace.Old.Path] = strings.TrimSpace(found[replace.Old.Path] + " => " + replace.New.String())
	}
}

func cargoDependencies(found map[string]string, root map[string]any) {
	tables := []map[string]any{root, table(root, "workspace")}
	for target := range table(root, "target") {
		tables = append(tables, table(root, "target", target))
	}
	for _, t := range tables {
		addTables(found, t, "build-dependencies", "dev-dependencies", "dependencies")
	}
}

func pythonDependencies(found map[string]string, root map[string]any) {
	lists := []any{table(root, "project")["dependencies"], table(root, "tool", "uv")["dev-dependencies"]}
	for _, groups := range []map[string]any{table(root, "project", "optional-dependencies"), table(root, "dependency-groups")} {
		for _, list := range groups {
			lists = append(lists, list)
		}
	}
	for _, list := range lists {
		for _, line := range Strings(list) {
			addRequirement(found, line)
		}
	}
}

var requirement = regexp.MustCompile(`^\s*([A-Za-z0-9][\w.-]*)\s*([^#\\\n]*)`)

func addRequirement(found map[string]string, line string) {
	m := requirement.FindStringSubmatch(line)
	if m == nil {
		return
	}
	// Of two entries for one package the greater wins, so that the order of a map does not matter.
	found[m[1]] = max(found[m[1]], strings.TrimSpace(m[2]), AnyVersion)
}

// AnyVersion stands for a dependency that names no version.
const AnyVersion = "*"

func addTables(found map[string]string, root map[string]any, names ...string) {
	for _, name := range names {
		for dependency, version := range table(root, name) {
			if detailed, ok := version.(map[string]any); ok && detailed["version"] != nil {
				version = detailed["version"]
			}
			found[dependency] = fmt.Sprint(version)
		}
	}
}

// Value returns what a JSON or TOML manifest holds under a chain of keys, or nil.
func Value(file string, content []byte, keys ...string) any {
	return table(decode(file, content), keys[:len(keys)-1]...)[keys[len(keys)-1]]
}

// Strings returns the strings of a list that Value returned.
func Strings(value any) []string {
	var texts []string
	list, _ := value.([]any)
	for _, item := range list {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func decode(file string, content []byte) map[string]any {
	unmarshal := toml.Unmarshal
	if path.Ext(file) == ".json" {
		unmarshal = json.Unmarshal
	}
	var root map[string]any
	if unmarshal([]byte(strings.TrimPrefix(string(content), "\uFEFF")), &root) != nil || root == nil {
		return map[string]any{}
	}
	return root
}

func table(root map[string]any, keys ...string) map[string]any {
	for _, key := range keys {
		root, _ = root[key].(map[string]any)
	}
	return root
}
