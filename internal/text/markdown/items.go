package markdown

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
)

// belowHeadings is the level of a line that only serves as a heading, such as a bold one.
const belowHeadings = 7

var (
	// bullet also takes the marks that word processors and chats leave, and needs no space after those.
	bullet      = regexp.MustCompile(`^(?:(?:[-*+–—−]|\(?(?:\d{1,3}|[a-z])[.)])(?: +|$)|[•◦▪▫■□●○‣⁃∙·☐☑☒✅✓✔➤►▸→\x{F0A7}\x{F0B7}]\x{FE0F}? *)(?:\[[ xX]\] *)?|^\[[ xX]\] +`)
	crowdedDash = regexp.MustCompile(`^-(\p{Lu}\p{Ll}|\[[ xX]\])`)
	hashes      = regexp.MustCompile(`^#{1,6}(?: |$)`)
	rule        = regexp.MustCompile(`^(?:[-*_=] *){3,}$`)
	ornament    = regexp.MustCompile(`</?\w+>|:[a-z0-9_+-]+:|\([^)]*\)`)
)

// row is one line, as a reader takes it.
type row struct {
	indent int
	text   string
	// level is a heading's; 0 for any other line.
	level int
	item  bool
}

func readRow(line string) row {
	var r row
	for _, letter := range line {
		if !unicode.IsSpace(letter) {
			break
		}
		r.indent++
		if letter == '\t' {
			r.indent += 3
		}
	}
	r.text = strings.Join(strings.Fields(line), " ")
	if rule.MatchString(r.text) {
		return row{}
	}
	r.level = strings.Count(hashes.FindString(r.text), "#")
	r.text = crowdedDash.ReplaceAllString(r.text, "- $1")
	mark := bullet.FindString(r.text)
	r.text, r.item = r.text[len(mark):], mark != ""
	return r
}

// words is the row without marks, numbers, emoji or a remark in brackets.
func (r row) words() string {
	return strings.Join(strings.FieldsFunc(ornament.ReplaceAllString(r.text, " "), func(letter rune) bool { return !unicode.IsLetter(letter) }), " ")
}

// rows goes by lines, since Markdown takes a list that was pasted or indented for a paragraph or for code.
func rows(body string) (all []row) {
	fenced := map[int]bool{}
	_ = ast.Walk(parse([]byte(body)), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		if node.Kind() == ast.KindFencedCodeBlock {
			for _, line := range node.Lines().Sliced(0, node.Lines().Len()) {
				fenced[line.Stop] = true
			}
		}
		return ast.WalkContinue, nil
	})
	end := 0
	for line := range strings.Lines(body) {
		end += len(line)
		r := readRow(line)
		if fenced[end] || strings.HasPrefix(r.text, "```") || strings.HasPrefix(r.text, "~~~") {
			r = row{}
		}
		all = append(all, r)
	}
	return all
}

// Items returns the list items under each heading, or line of its own, whose words match.
// A nested item is one of its own; under an item that ends in a colon, it completes that one.
func Items(body string, heading *regexp.Regexp) (items []string) {
	all := rows(body)
	for at := 0; at < len(all); at++ {
		if (all[at].item && !all[at].isLabel()) || !heading.MatchString(all[at].words()) {
			continue
		}
		listed, length := section(all[at], all[at+1:])
		at += length
		for _, item := range flatten(listed) {
			if !slices.Contains(items, item) {
				items = append(items, item)
			}
		}
	}
	return items
}

// section gathers the items that follow a title, and counts the rows that belong to it.
func section(title row, rest []row) (items []row, length int) {
	inList, afterBlank := false, false
	// A section that opens with a lesser heading is made of groups. In any other, a heading starts something else.
	first := slices.IndexFunc(rest, func(r row) bool { return r.text != "" })
	grouped := first >= 0 && rest[first].level > 0
	for i, r := range rest {
		switch {
		case r.text == "":
		case title.closedBy(r), r.level > 0 && !grouped:
			return items, i
		case r.level > 0:
			inList = false
		case r.item:
			items, inList = append(items, r), true
		case inList && r.continues(items[len(items)-1], afterBlank):
			items[len(items)-1].text += " " + r.text
		case inList:
			return items, i
		}
		afterBlank = r.text == ""
	}
	return items, len(rest)
}

func (r row) closedBy(later row) bool {
	level := r.level
	if level == 0 {
		level = belowHeadings
	}
	return (later.level > 0 && later.level <= level) || (r.item && later.indent <= r.indent)
}

// continues tells an item's next line from a label that starts something else.
func (r row) continues(item row, afterBlank bool) bool {
	return r.indent > item.indent || (!afterBlank && !r.isLabel())
}

func (r row) isLabel() bool {
	return r.endsInColon() || strings.HasPrefix(r.text, "**") || strings.HasPrefix(r.text, "<")
}

func (r row) endsInColon() bool { return strings.HasSuffix(strings.TrimRight(r.text, "*_"), ":") }

func flatten(items []row) (texts []string) {
	var openers []row
	for i, item := range items {
		openers = slices.DeleteFunc(openers, func(opener row) bool { return opener.indent >= item.indent })
		if len(openers) > 0 {
			item.text = openers[len(openers)-1].text + " " + item.text
		}
		hasChildren := i+1 < len(items) && items[i+1].indent > item.indent
		if hasChildren && item.endsInColon() {
			openers = append(openers, item)
		} else {
			texts = append(texts, item.text)
		}
	}
	return texts
}
