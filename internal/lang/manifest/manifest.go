// Package manifest reads and restores the JSON and TOML files in which projects describe themselves.
//
// A file that does not parse holds nothing; its package manager is the one to complain.
package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Table is a manifest, or a table in a manifest.
type Table map[string]any

// Read parses a manifest, in the format that its name implies.
func Read(file string, content []byte) Table {
	unmarshal := toml.Unmarshal
	if path.Ext(file) == ".json" {
		unmarshal = json.Unmarshal
	} else if isTooDeep(content) {
		return Table{}
	}
	var root map[string]any
	if unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &root) != nil || root == nil {
		return Table{}
	}
	return root
}

// Table returns the table under a chain of keys, or nil.
func (t Table) Table(keys ...string) Table {
	for _, key := range keys {
		t, _ = t[key].(map[string]any)
	}
	return t
}

// Value returns what stands under a chain of keys, or nil.
func (t Table) Value(keys ...string) any {
	last := len(keys) - 1
	return t.Table(keys[:last]...)[keys[last]]
}

// String returns the text under a chain of keys.
func (t Table) String(keys ...string) string {
	text, _ := t.Value(keys...).(string)
	return text
}

// Strings returns the texts in the list under a chain of keys.
func (t Table) Strings(keys ...string) []string {
	var texts []string
	list, _ := t.Value(keys...).([]any)
	for _, item := range list {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// AddVersions adds the entries of tables that map packages to versions.
func (t Table) AddVersions(found map[string]string, tables ...string) {
	for _, name := range tables {
		for dependency, version := range t.Table(name) {
			if detailed, ok := version.(map[string]any); ok && detailed["version"] != nil {
				version = detailed["version"]
			}
			found[dependency] = fmt.Sprint(version)
		}
	}
}

// Swapped returns the first of some runners that now comes from somewhere other than its registry.
func Swapped(before, after map[string]string, runners ...string) string {
	for _, name := range runners {
		version := after[name]
		if version != before[name] && strings.ContainsAny(version, ":/") && !strings.HasPrefix(version, "catalog:") {
			return name
		}
	}
	return ""
}

// descriptive matches the keys that describe a package to people.
var descriptive = regexp.MustCompile(`^(?:version|description|keywords|categories|classifiers|authors?|maintainers|contributors|license|` +
	`homepage|repository|documentation|bugs|funding|urls|readme)$`)

// SameBut reports whether two versions of a JSON or TOML manifest differ only in what describes the package, and in the keys that ignored accepts.
func SameBut(file, before, after string, ignored func(key string) bool) bool {
	read := func(text string) Table {
		t := Read(file, []byte(text))
		for _, part := range []Table{t, t.Table("project"), t.Table("package"), t.Table("workspace"), t.Table("workspace", "package"), t.Table("tool", "poetry")} {
			maps.DeleteFunc(part, func(key string, _ any) bool { return descriptive.MatchString(key) || ignored(key) })
		}
		return t
	}
	parses := len(Read(file, []byte(before))) > 0 && len(Read(file, []byte(after))) > 0
	return parses && reflect.DeepEqual(read(before), read(after))
}
