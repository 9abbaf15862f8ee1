package config

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/unicode/norm"
)

var alwaysProtected = []string{".proofmill/**", ".github/workflows/**", ".gitea/workflows/**", ".forgejo/workflows/**"}

// Matches reports whether any pattern covers a path from the repository's
// root. A pattern that names a folder covers what is in it.
func Matches(patterns []string, file string) bool {
	file = norm.NFC.String(file)
	for _, pattern := range patterns {
		for _, glob := range readingsOf(pattern) {
			if doublestar.MatchUnvalidated(glob, file) {
				return true
			}
		}
	}
	return false
}

// IsProtected reports whether no plan may write a path. Case is ignored,
// because it is on the file systems of many who will check the branch out.
func (c Config) IsProtected(file string) bool {
	file = strings.ToLower(file)
	covers := func(pattern string) bool { return Matches([]string{strings.ToLower(pattern)}, file) }
	return slices.ContainsFunc(alwaysProtected, covers) || slices.ContainsFunc(c.Protected, covers)
}

var (
	// routeName matches a name such as [id], [...slug] or [[lang]], which web frameworks give to files and folders.
	routeName = regexp.MustCompile(`^\[(?:\[[^\]]+\]|\.\.\.[^\]]+|[\w=]*[A-Za-z]{2}[\w=-]*|[a-z])\](?:$|[._-])`)
	// looseStars matches ** that shares a name with other characters, where the glob library takes it for *.
	looseStars = regexp.MustCompile(`^\*\*([^*])`)
	brackets   = strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`)
	braces     = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)
	// readings saves working a pattern out again for each of a repository's files.
	readings, _ = lru.New[string, []string](4096) // it fails only for a size below 1
)

// readingsOf returns the globs that a pattern may stand for. Brackets and braces are also found in real names.
func readingsOf(pattern string) []string {
	if globs, known := readings.Get(pattern); known {
		return globs
	}
	names := strings.Split(strings.TrimPrefix(path.Clean(norm.NFC.String(pattern)), "/"), "/")
	for i, name := range names {
		if routeName.MatchString(name) {
			name = brackets.Replace(name)
		}
		names[i] = looseStars.ReplaceAllString(name, "**/*$1")
	}
	glob := strings.Join(names, "/")
	globs := slices.Compact([]string{glob, brackets.Replace(glob), braces.Replace(brackets.Replace(glob))})
	switch {
	case glob == "." || glob == "":
		globs = []string{"**"}
	case !strings.Contains(path.Base(glob), "*"):
		for _, glob := range slices.Clone(globs) {
			globs = append(globs, glob+"/**")
		}
	}
	globs = slices.DeleteFunc(globs, func(glob string) bool { return !doublestar.ValidatePattern(glob) })
	readings.Add(pattern, globs)
	return globs
}

// mistakes are the ways in which a pattern looks right and matches nothing.
var mistakes = []struct {
	pattern       *regexp.Regexp
	cause, remedy string
}{
	{regexp.MustCompile("^[\"'`“”‘’„«]|[\"'`“”‘’»]$"), "has quotation marks inside it", `put plain " marks round it, once`},
	{regexp.MustCompile(`^\s|\s$`), "starts or ends with a space", "take the space out"},
	{regexp.MustCompile(`\\(?:[^\[\]{}()]|$)|^[A-Za-z]:/`), "is written as a Windows path", "write it from the repository's root, with / between folders"},
	{regexp.MustCompile(`^!`), "starts with !, but no pattern can take paths out again", "list the paths that it should cover"},
	{regexp.MustCompile(`(?:^|/)\.\.(?:/|$)|^~/`), "leads out of the repository", "write it from the repository's root"},
	{regexp.MustCompile(`^[^{]*(?:[,;] |\*[,; ])|^- `), "holds more than one item", "make it a list, with one pattern in each item"},
	{regexp.MustCompile(`^\^|\$$|[@+?*!]\(.*\||\(\?`), "is a regular expression or an extended glob", "use *, ** and {a,b}"},
	{regexp.MustCompile(`\{[^}]*, `), "has a space after a comma in braces, which would be part of the name", "take the space out"},
}

// CheckPattern says why a pattern cannot mean what its author meant, and what to write. Both are empty for a good one.
func CheckPattern(pattern string) (cause, remedy string) {
	for _, mistake := range mistakes {
		if mistake.pattern.MatchString(pattern) {
			return fmt.Sprintf("%q %s", pattern, mistake.cause), mistake.remedy
		}
	}
	if strings.ContainsFunc(pattern, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return fmt.Sprintf("%+q holds a character that cannot be seen", pattern), "type it again"
	}
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return fmt.Sprintf("%q is not a glob", pattern), `write a path from the repository's root, such as "src/**"`
	}
	return "", ""
}
