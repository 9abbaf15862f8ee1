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
)

// IsQuestion reports whether a comment asks something in its own words, and does not start by naming somebody else.
func (b Bot) IsQuestion(body string) bool {
	words, mentions, isBot := b.addressee(ownWords(body))
	return (!mentions || isBot) && question.MatchString(words)
}

func ownWords(body string) string {
	return strings.TrimSpace(notOwnWords.ReplaceAllString(Words(body), " "))
}
