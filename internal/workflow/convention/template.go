package convention

import (
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
)

// MaxTemplate is how much of a pull request's template is used, in bytes.
const MaxTemplate = 8 << 10

// Topic is what a template's heading asks for, where code has the answer.
type Topic string

// The topics. The builder is asked for the rest.
const (
	Change Topic = "change"
	Why    Topic = "why"
	Issue  Topic = "issue"
	Tests  Topic = "tests"
)

var (
	frontMatter = regexp.MustCompile(`(?s)\A---\n[\w-]+:.*?\n---\n`)
	heading     = regexp.MustCompile(`^(?: {0,3}#{1,6} +(.+?)[ #]*|\*\*([^*]+)\*\*:? *)$`)
	// blank is where a template wants an issue's number. Left as it is, an example number would close that issue.
	blank = regexp.MustCompile(`(?i)\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(?: ?\([^)\n]*\)|<[^>\n]*>|[\w.]*)`)

	topics = []struct {
		Topic
		*regexp.Regexp
	}{
		{Tests, regexp.MustCompile(`(?i)\btest(?:s|ed|ing)?\b|verif`)},
		{Issue, regexp.MustCompile(`(?i)\b(?:issues?|tickets?)\b`)},
		{Change, regexp.MustCompile(`(?i)^\W*(?:what\b|(?:proposed )?changes?\b)|descri|summary|overview`)},
		{Why, regexp.MustCompile(`(?i)\bwhy\b|motivation|context|problem`)},
	}
)

// Section is one heading of a template, with what stands under it. The first may have no heading.
type Section struct {
	// Line is the heading as it is written.
	Line string
	// Title is the heading's words.
	Title string
	Body  string
	Topic Topic
}

// Sections reads a template as it would show. No topic is given to more than one section.
func Sections(template string) []Section {
	template = frontMatter.ReplaceAllString(usertext.Lines(strings.TrimPrefix(template, "\ufeff")), "")
	sections, fenced := []Section{{}}, false
	for line := range strings.SplitSeq(markdown.Visible(template), "\n") {
		fenced = fenced != strings.HasPrefix(strings.TrimSpace(line), "```")
		if match := heading.FindStringSubmatch(line); match != nil && !fenced {
			sections = append(sections, Section{Line: strings.TrimSpace(line), Title: strings.TrimSpace(match[1] + match[2])})
		} else {
			sections[len(sections)-1].Body += line + "\n"
		}
	}
	if fenced { // it would swallow the evidence that follows
		sections[len(sections)-1].Body += "```"
	}
	for i := range sections {
		sections[i].Body = strings.TrimSpace(sections[i].Body)
		sections[i].Topic = topicOf(sections[i], sections[:i])
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return s == Section{} })
}

func topicOf(section Section, earlier []Section) Topic {
	for _, topic := range topics {
		taken := slices.ContainsFunc(earlier, func(s Section) bool { return s.Topic == topic.Topic })
		if !taken && !section.HasBoxes() && topic.MatchString(section.Title) {
			return topic.Topic
		}
	}
	return ""
}

// NamesIssue reports whether the section has its own place for the issue's number.
func (s Section) NamesIssue() bool { return blank.MatchString(s.Body) }

// AsksBuilder reports whether only the builder could fill the section in.
func (s Section) AsksBuilder() bool {
	return s.Title != "" && !s.HasBoxes() && (s.Topic == "" || s.Topic == Why)
}

// Filled is the section's own text with the issue's number put in, and with only those boxes ticked that the facts bear out.
func (s Section) Filled(issue string, facts Facts) string {
	return facts.tick(blank.ReplaceAllString(s.Body, "$1 #"+issue))
}
