package command

import (
	"regexp"
	"strings"
)

// QuestionMarks are those of the Latin, East Asian and Arabic scripts.
const QuestionMarks = "?？؟"

var (
	notOwnWords = regexp.MustCompile("(?s:```.*?```)|`[^`\n]+`|(?m:^ {0,3}>.*$)|\\w://\\S+")
	question    = regexp.MustCompile(`\?(?:$|[\s)*_"!])|[？؟]`)
	addressed   = regexp.MustCompile(`^@([\w-]+)`)
)

// IsQuestion reports whether a comment asks something in its own words, and does not start by naming somebody else.
func IsQuestion(body string) bool {
	words := strings.TrimSpace(notOwnWords.ReplaceAllString(Words(body), " "))
	if to := addressed.FindStringSubmatch(words); to != nil && !strings.Contains(strings.ToLower(to[1]), "proofmill") {
		return false
	}
	return question.MatchString(words)
}
