package brief

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
)

const (
	// MaxLinked is how many other issues are read.
	MaxLinked     = 5
	maxLinkedSize = 8 << 10
)

// Linked is another issue, which anyone may have written.
type Linked struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	Body   string `json:"body"`
}

// Link keeps what a reader of another issue would see first.
func Link(number int, title, body string) Linked {
	return Linked{number, markdown.Printable(title), usertext.Clip(strings.TrimSpace(markdown.Visible(body)), maxLinkedSize)}
}

var code = regexp.MustCompile("(?s)```.*?```|`[^`\n]+`")

// References lists, in order, the numbers of a repository's issues that the brief names: as #7, owner/name#7 or by address.
func (b Brief) References(repository string) (numbers []int) {
	name := regexp.QuoteMeta(strings.ToValidUTF8(repository, ""))
	reference := regexp.MustCompile(`(?i)(?:(?:^|[^\w/&#-])(?:` + name + `)?#|/` + name + `/issues/)(\d{1,9})\b`)
	texts := []string{b.Title, b.Body}
	for _, remark := range b.Thread {
		texts = append(texts, remark.Text)
	}
	for _, text := range texts {
		for _, match := range reference.FindAllStringSubmatch(code.ReplaceAllString(text, " "), -1) {
			if number, _ := strconv.Atoi(match[1]); number > 0 && !slices.Contains(numbers, number) {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}
