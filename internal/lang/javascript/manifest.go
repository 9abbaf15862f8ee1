package javascript

import (
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/syntax"
)

// Dependencies implements lang.Projects.
func (Language) Dependencies(file string, content []byte) map[string]string {
	found := map[string]string{}
	manifest.Read(file, content).AddVersions(found, "peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
	return found
}

var runnerPackages = strings.Fields("jest vitest node mocha tape tap ava jasmine tsd c8 nyc")

// KeepSettings implements lang.Settings. A new script that nothing runs unasked is left alone.
func (l Language) KeepSettings(edit lang.Edit) lang.Kept {
	before, after := []byte(edit.Before), []byte(edit.After)
	old := manifest.Read(edit.File, before).Table("scripts")
	now := manifest.Read(edit.File, after).Table("scripts")
	guarded := slices.Collect(maps.Keys(old))
	for name := range now {
		if _, existed := old[name]; !existed && runsUnasked(name, now) {
			guarded = append(guarded, name)
		}
	}
	slices.Sort(guarded)

	chains := manifest.Chains("jest", "vitest", "mocha", "ava", "tap", "tsd", "c8", "nyc")
	for _, name := range guarded {
		chains = append(chains, []string{"scripts", name})
	}
	kept := manifest.Keep(edit, chains...)
	kept.Runner = manifest.Swapped(l.Dependencies(edit.File, before), l.Dependencies(edit.File, after), runnerPackages...)
	return kept
}

// lifecycle are the scripts that a package manager runs without being given their name.
var lifecycle = []string{"install", "prepare", "publish", "test", "dependencies"}

// runsUnasked tells "pretest" from "preview".
func runsUnasked(name string, scripts manifest.Table) bool {
	for _, prefix := range []string{"pre", "post"} {
		target, hooked := strings.CutPrefix(name, prefix)
		if hooked && (scripts[target] != nil || slices.Contains(lifecycle, target)) {
			return true
		}
	}
	return name != "publish" && slices.Contains(lifecycle, name)
}

var testSection = syntax.Compile("test|'test' :")

// Hook implements lang.Settings.
func (l Language) Hook(file, text string) lang.Hook {
	if !strings.HasPrefix(path.Base(file), "vite.config.") {
		return lang.Hook{}
	}
	tokens := l.Tokens(file, text).Code()
	sections := testSection.Find(tokens)
	if len(sections) == 0 {
		return lang.Hook{}
	}
	// What follows the section may define what it uses.
	return lang.Hook{Text: tokens[sections[0].Start:].String()}
}
