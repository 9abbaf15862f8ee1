package brief

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"proofmill/internal/config/yamlfile"
	"proofmill/internal/text/markdown"
)

var (
	// frontMatter needs a key on its first line, so that a leading horizontal rule is left alone.
	frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n((?:\s*#[^\n]*\n)*\s*[\w-]+:.*?\n|)(?:---|\.\.\.)[ \t]*(?:\n|\z)`)
	unclosed    = regexp.MustCompile(`\A\s*---[ \t]*\n\s*(?i:change|pipeline|factory|base_branch|depends_on):`)
	// issueNumber is "#12" where YAML would take it for a comment.
	issueNumber = regexp.MustCompile(`(?m)([\s\[,])#(\d+)([ \t]*(?:[,\]]|$))`)
)

type header struct {
	Title      string `yaml:"title"`
	Change     string `yaml:"change"`
	Pipeline   string `yaml:"pipeline"`
	Factory    string `yaml:"factory"`
	BaseBranch string `yaml:"base_branch"`
	DependsOn  any    `yaml:"depends_on"`
	Status     string `yaml:"status"`

	// Issue templates and note-taking tools write the keys from here on, which are ignored.
	Name        any `yaml:"name"`
	About       any `yaml:"about"`
	Description any `yaml:"description"`
	Labels      any `yaml:"labels"`
	Assignees   any `yaml:"assignees"`
	Author      any `yaml:"author"`
	Date        any `yaml:"date"`
	Tags        any `yaml:"tags"`
}

func splitFrontMatter(name, text string) (b Brief, body string, err error) {
	text = strings.TrimPrefix(text, "\ufeff")
	at := frontMatter.FindStringSubmatchIndex(text)
	if at == nil {
		if unclosed.MatchString(text) {
			err = yamlfile.Problem{File: name, Line: 1, Cause: "the front matter is never closed", Remedy: "end it with a line of ---"}
		}
		return Brief{}, text, err
	}
	// Blank lines in place of what comes first keep the line numbers right.
	source := strings.Repeat("\n", strings.Count(text[:at[2]], "\n")) + issueNumber.ReplaceAllString(text[at[2]:at[3]], "$1$2$3")
	var h header
	file, err := yamlfile.Decode(name, []byte(markdown.Printable(source)), &h)
	if err != nil {
		return Brief{}, text, err
	}
	if h.Pipeline != "" && h.Factory != "" && !strings.EqualFold(h.Pipeline, h.Factory) {
		return Brief{}, text, file.At("factory").Problem("pipeline and factory name different pipelines", "keep one of them")
	}
	return Brief{
		Title: h.Title, Change: h.Change, Pipeline: cmp.Or(h.Pipeline, h.Factory), BaseBranch: h.BaseBranch,
		DependsOn: names(h.DependsOn), Done: strings.EqualFold(h.Status, "done"),
	}, text[at[1]:], nil
}

// names accepts a list, or one value with commas.
func names(value any) []string {
	var all []string
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			all = append(all, names(item)...)
		}
	default:
		for name := range strings.SplitSeq(fmt.Sprint(value), ",") {
			name = strings.TrimPrefix(strings.TrimSpace(name), "#")
			if name != "" {
				all = append(all, name)
			}
		}
	}
	return all
}
