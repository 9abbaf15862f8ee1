package lang

import (
	"maps"
	"path"
	"slices"
)

// Set is the languages that proofmill knows.
type Set struct {
	Known []Language
	// LastResort, if set, is known only in a repository where it finds a project, and no known language has tests.
	LastResort Language
	// Other stands in for every language that it does not know, and runs the config's own test command.
	Other Language
}

// Of returns the language that a file is written in, or Other.
func (s Set) Of(file string) Language {
	extension := path.Ext(file)
	for _, language := range s.Known {
		if slices.Contains(language.Layout().Extensions, extension) || language.Layout().builds(file) {
			return language
		}
	}
	return s.Other
}

// Knows reports whether a file is written in a known language.
func (s Set) Knows(file string) bool { return s.Of(file) != s.Other }

// OfManifest returns the language whose manifest a file is, or nil.
func (s Set) OfManifest(file string) Language {
	for _, language := range s.Known {
		if language.Layout().Manifests.Has(file) {
			return language
		}
	}
	return nil
}

// Hook returns the part of a file that decides how tests run.
func (s Set) Hook(file, text string) Hook {
	for _, language := range s.Known {
		if hook := language.Hook(file, text); hook != (Hook{}) {
			return hook
		}
	}
	return Hook{}
}

// Env points every toolchain's cache into one folder.
func (s Set) Env(cache string) []string {
	env := []string{"XDG_CACHE_HOME=" + path.Join(cache, "xdg")}
	for _, language := range s.Known {
		toolchain := language.Toolchain()
		env = append(env, toolchain.Env...)
		env = append(env, CacheEnv(toolchain.Caches, cache)...)
	}
	return env
}

// CacheEnv sets variables to folders of a cache.
func CacheEnv(folders map[string]string, cache string) []string {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		env = append(env, name+"="+path.Join(cache, folders[name]))
	}
	return env
}

func (s Set) any(holds func(*Layout) bool) bool {
	return holds(s.Other.Layout()) || slices.ContainsFunc(s.Known, func(l Language) bool { return holds(l.Layout()) })
}

// Reach says which existing tests an edit to a test file could affect.
func (s Set) Reach(edit Edit) Reach { return s.Of(edit.File).Reach(edit) }

// ByProducts lists what any language's tools leave in a checkout.
func (s Set) ByProducts() (patterns []string) {
	for _, language := range s.Known {
		patterns = append(patterns, language.Layout().ByProducts...)
	}
	return patterns
}

// Extensions lists those of the known languages.
func (s Set) Extensions() (extensions []string) {
	for _, language := range s.Known {
		extensions = append(extensions, language.Layout().Extensions...)
	}
	return extensions
}
