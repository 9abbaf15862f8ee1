package main

import (
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"proofmill/cmd/proofmill/internal/admincmd"
	"proofmill/cmd/proofmill/internal/app"
	"proofmill/internal/config"
	"proofmill/internal/config/yamlfile"
	"proofmill/internal/evidence"
	"proofmill/internal/judge/gates"
	"proofmill/internal/operator"
	"proofmill/internal/record/brief"
	"proofmill/internal/workflow/ruleset"
)

var (
	codeSpan    = regexp.MustCompile("`([^`\n]+)`")
	flagName    = regexp.MustCompile("`--([a-z-]+)")
	yamlExample = regexp.MustCompile("(?s)```yaml\n(?:# (\\S+)\n)?(.*?)```")
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
)

// manual maps each page's path from the repository's root to its text.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	names, _ := filepath.Glob("../../docs/*.md")
	for _, name := range append(names, "../../README.md", "../../CONTRIBUTING.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[strings.TrimPrefix(name, "../../")] = string(text)
	}
	return pages
}

func captured(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// rows maps what is named in the first column of the tables with a header to the rest of its row.
func rows(page, header string) map[string]string {
	found := map[string]string{}
	for block := range strings.SplitSeq(page, "\n\n") {
		if !strings.HasPrefix(block, "| "+header+" |") {
			continue
		}
		for line := range strings.Lines(block) {
			first, rest, _ := strings.Cut(line, " | ")
			for _, name := range captured(codeSpan, first) {
				found[name] = rest
			}
		}
	}
	return found
}

func TestTheManualListsEveryCommandAndFlag(t *testing.T) {
	page := manual(t)["docs/cli.md"]
	listed, shared := rows(page, "Command"), captured(flagName, "`"+strings.Join(slices.Collect(maps.Keys(rows(page, "Flag"))), " `"))
	for _, command := range newParser().Model.Children {
		row, ok := listed[command.Name]
		delete(listed, command.Name)
		if !ok {
			t.Errorf("the command %s is not listed", command.Name)
		}
		named := captured(flagName, row)
		for _, flag := range command.Flags {
			if !slices.Contains(named, flag.Name) && !slices.Contains(shared, flag.Name) {
				t.Errorf("%s --%s is not listed", command.Name, flag.Name)
			}
			named = slices.DeleteFunc(named, func(name string) bool { return name == flag.Name })
		}
		if len(named) > 0 {
			t.Errorf("%s has none of the flags %q", command.Name, named)
		}
	}
	if len(listed) > 0 {
		t.Errorf("these are no commands: %v", listed)
	}
}

// keyPaths lists a type's keys, with NAME for those of a map.
func keyPaths(of reflect.Type, prefix string) (paths []string) {
	switch of.Kind() {
	case reflect.Pointer, reflect.Slice:
		return keyPaths(of.Elem(), prefix)
	case reflect.Map:
		return keyPaths(of.Elem(), prefix+".NAME")
	case reflect.Struct:
		for key, field := range yamlfile.Keys(of) {
			paths = append(append(paths, prefix+"."+key), keyPaths(field.Type, prefix+"."+key)...)
		}
	}
	return paths
}

func TestTheManualListsEveryConfigKey(t *testing.T) {
	var paths, listed, mentioned []string
	for _, of := range admincmd.SchemaTypes {
		paths = append(paths, keyPaths(of, "")...)
	}
	for _, page := range manual(t) {
		listed = slices.AppendSeq(listed, maps.Keys(rows(page, "Key")))
		mentioned = append(mentioned, captured(codeSpan, page)...)
	}
	for _, key := range listed {
		if !slices.ContainsFunc(paths, func(path string) bool { return strings.HasSuffix(path, "."+key) }) {
			t.Errorf("no file takes the key %s", key)
		}
	}
	for _, path := range paths {
		hasKeys := slices.ContainsFunc(paths, func(other string) bool { return strings.HasPrefix(other, path+".") })
		if !hasKeys && !slices.ContainsFunc(mentioned, func(key string) bool { return strings.HasSuffix(path, "."+key) }) {
			t.Errorf("the key %s is not in the manual", path[1:])
		}
	}
}

func TestTheManualListsEveryGateAndFieldOfEvidence(t *testing.T) {
	pages := manual(t)
	page := rows(pages["docs/gates.md"], "Gate")
	for _, name := range gates.Known(config.Config{}) {
		if _, ok := page[name]; !ok && name != "repository" {
			t.Errorf("the gate %s is not listed", name)
		}
	}
	fields := rows(pages["docs/evidence.md"], "Field of the predicate")
	for _, field := range reflect.VisibleFields(reflect.TypeFor[evidence.Record]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if _, ok := fields[name]; !ok && name != "" && name != "-" {
			t.Errorf("the field %s is not listed", name)
		}
	}
}

func TestTheManualsConfigsAreValid(t *testing.T) {
	for name, page := range manual(t) {
		for _, example := range yamlExample.FindAllStringSubmatch(page, -1) {
			dir := t.TempDir() // a mount must exist
			file, content := filepath.Join(dir, "config.yml"), []byte(strings.ReplaceAll(example[2], "/opt/agent", dir))
			if err := os.WriteFile(file, content, 0o600); err != nil {
				t.Fatal(err)
			}
			_, asOperators := operator.Load(file)
			_, asRepositorys := ruleset.Files{config.Path: content}.Read(nil)
			err, isConfig := map[string]error{"config.yml": asOperators, config.Path: asRepositorys}[example[1]]
			if example[1] == "" && asOperators != nil && asRepositorys != nil {
				err, isConfig = errors.Join(asOperators, asRepositorys), true
			}
			if isConfig && err != nil { // the scripts in tests/cli run the pipelines and steps
				t.Errorf("%s: %v\n%s", name, err, content)
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for name, page := range pages {
		for _, found := range link.FindAllStringSubmatch(goExample.ReplaceAllString(page, ""), -1) {
			target := name
			if found[1] != "" {
				target = path.Join(path.Dir(name), found[1])
			}
			anchored := slices.ContainsFunc(captured(heading, pages[target]), func(title string) bool {
				return brief.Slug(strings.ReplaceAll(title, "'", "")) == found[2]
			})
			if !app.Exists("../../"+target) || (found[2] != "" && !anchored) {
				t.Errorf("%s: %s leads nowhere", name, found[0])
			}
		}
	}
}
