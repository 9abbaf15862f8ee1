package lang

import "proofmill/internal/sandbox"

// Tools is what the sandbox must know of all the toolchains.
func (s Set) Tools() sandbox.Tools {
	tools := s.Other.Tools()
	for _, language := range s.Known {
		tools = tools.Plus(language.Tools())
	}
	return tools
}

// ByProducts lists what any language's tools leave in a checkout.
func (s Set) ByProducts() (patterns []string) {
	for _, language := range s.Known {
		patterns = append(patterns, language.Layout().ByProducts...)
	}
	return patterns
}
