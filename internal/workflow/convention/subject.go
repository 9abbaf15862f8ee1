// Package convention knows the customs that repositories have for commits, pull requests and notes to contributors.
//
// It only reads and writes text. What it is given of a repository comes from the base commit.
package convention

import (
	"regexp"
	"strings"
	"unicode"
)

// HistoryLength is how many commits say what a repository's custom is.
const HistoryLength = 30

var conventional = regexp.MustCompile(`^(?i:feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\([^()]+\))?!?: \S`)

// IsConventional reports whether two in three of some subjects follow Conventional Commits.
func IsConventional(subjects []string) bool {
	following := 0
	for _, subject := range subjects {
		if conventional.MatchString(subject) {
			following++
		}
	}
	return following > 0 && 3*following >= 2*len(subjects)
}

// Style is what a repository asks of subjects and titles.
type Style struct {
	// Pattern, if set, was validated with the config, and outranks Conventional.
	Pattern      string
	Conventional bool
}

// Allows reports whether a subject matches the pattern, if there is one.
func (s Style) Allows(subject string) bool {
	matches, _ := regexp.MatchString(s.Pattern, subject)
	return matches
}

// WithType adds a type, such as fix, to a subject that has none, if the style requires a type.
func (s Style) WithType(subject, kind string) string {
	if conventional.MatchString(subject) {
		return subject
	}
	typed := kind + ": " + lowerFirst(subject)
	if s.Allows(typed) && (s.Conventional || !s.Allows(subject)) {
		return typed
	}
	return subject
}

// lowerFirst leaves a name such as HTTP or GitHub as it is.
func lowerFirst(text string) string {
	word, _, _ := strings.Cut(text, " ")
	letters := []rune(word)
	if len(letters) == 0 || strings.ContainsFunc(string(letters[1:]), unicode.IsUpper) {
		return text
	}
	return strings.ToLower(word) + text[len(word):]
}
