package manifest

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// settings are the keys of each manifest that decide how tests run.
var settings = map[string][]string{
	Package:   {"jest", "vitest", "mocha", "ava", "c8", "nyc"},
	PyProject: {"tool.pytest", "project.entry-points.pytest11"},
	Cargo:     {"test", "lib.test", "lib.doctest", "lib.harness", "package.autotests", "profile.test"},
}

// unasked scripts are run by the package manager without being named.
var unasked = regexp.MustCompile(`^(?:pre|post|install$|test$|dependencies$)`)

// Restore returns the manifest after with the scripts and runner settings of
// before, and the keys that had to be put back. A new script that nothing runs
// unasked is left alone.
func Restore(file string, before, after []byte) (restored []byte, keys []string) {
	old, now := decode(file, before), decode(file, after)
	guarded := slices.Clone(settings[path.Base(file)])
	if path.Base(file) == Package {
		guarded = append(guarded, guardedScripts(table(old, "scripts"), table(now, "scripts"))...)
	}
	for _, key := range guarded {
		chain := strings.Split(key, ".")
		if script, ok := strings.CutPrefix(key, "scripts."); ok {
			chain = []string{"scripts", script}
		}
		if putBack(old, now, chain) {
			keys = append(keys, key)
		}
	}
	marshal := toml.Marshal
	if path.Ext(file) == ".json" {
		marshal = json.Marshal
	}
	restored, err := marshal(now)
	if err != nil {
		return before, keys
	}
	return restored, keys
}

func guardedScripts(old, now map[string]any) []string {
	names := slices.Collect(maps.Keys(old))
	for name := range now {
		if _, existed := old[name]; !existed && unasked.MatchString(name) && isHook(name, now) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for i, name := range names {
		names[i] = "scripts." + name
	}
	return names
}

// isHook tells "pretest" from "preview".
func isHook(name string, scripts map[string]any) bool {
	target := strings.TrimPrefix(strings.TrimPrefix(name, "pre"), "post")
	return scripts[target] != nil || slices.Contains([]string{"install", "pare", "prepare", "publish", "test"}, target)
}

func putBack(old, now map[string]any, chain []string) bool {
	parents, last := chain[:len(chain)-1], chain[len(chain)-1]
	value := table(old, parents...)[last]
	if reflect.DeepEqual(value, table(now, parents...)[last]) {
		return false
	}
	for _, key := range parents {
		if table(now, key) == nil {
			now[key] = map[string]any{}
		}
		now = table(now, key)
	}
	if now[last] = value; value == nil {
		delete(now, last)
	}
	return true
}
