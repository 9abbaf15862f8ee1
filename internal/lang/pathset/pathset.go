// Package pathset describes sets of a repository's paths.
package pathset

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// Names is a set of paths. The zero value is empty.
type Names struct {
	pattern *regexp.Regexp
	// words has one that is in each of its paths, if it is not nil. Every file of a tree is asked about, and nearly all lack them.
	words []string
}

// Named returns the paths that match any of some regular expressions.
func Named(patterns ...string) Names {
	pattern := regexp.MustCompile(strings.Join(patterns, "|"))
	parsed, _ := syntax.Parse(pattern.String(), syntax.Perl) // it has just compiled
	return Names{pattern, wordsOf(parsed)}
}

// Has reports whether a path is in the set.
func (n Names) Has(file string) bool {
	if n.words != nil && !slices.ContainsFunc(n.words, func(word string) bool { return strings.Contains(file, word) }) {
		return false
	}
	return n.pattern != nil && n.pattern.MatchString(file)
}

func wordsOf(pattern *syntax.Regexp) (words []string) {
	switch {
	case pattern.Op == syntax.OpLiteral && pattern.Flags&syntax.FoldCase == 0:
		return []string{string(pattern.Rune)}
	case pattern.Op == syntax.OpConcat:
		for _, part := range pattern.Sub {
			if other := wordsOf(part); shortest(other) > shortest(words) {
				words = other
			}
		}
	case pattern.Op == syntax.OpAlternate:
		for _, choice := range pattern.Sub {
			other := wordsOf(choice)
			if other == nil {
				return nil
			}
			words = append(words, other...)
		}
	}
	return words
}

func shortest(words []string) int {
	if words == nil {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}

// Within reports whether a path lies in a folder.
func Within(file, dir string) bool {
	return dir == "." || file == dir || strings.HasPrefix(file, dir+"/")
}
