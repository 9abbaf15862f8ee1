package convention

import (
	"regexp"
	"strings"
)

// trailer leaves out an unknown one-word token, since "Note: …" ends many a paragraph of prose.
var trailer = regexp.MustCompile(`^(?i:[a-z]+(?:-[a-z]+)+|BREAKING CHANGE|refs?|fixes|closes|resolves|issue|bug|link|changelog): \S`)

// SplitTrailers separates a commit message's text from the trailers that end it.
func SplitTrailers(message string) (text string, trailers []string) {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	end := len(lines)
	for ; end > 0; end-- {
		line := strings.TrimSpace(lines[end-1])
		if trailer.MatchString(line) {
			trailers = append([]string{line}, trailers...)
		} else if line != "" {
			break
		}
	}
	return strings.TrimSpace(strings.Join(lines[:end], "\n")), trailers
}
