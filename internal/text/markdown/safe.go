// Package markdown reads what people write on a forge, and makes other
// people's words safe to write there.
//
// Text that passed through Inline, Prose, Code or Block cannot mention a
// person, close an issue, load an image or pass for a marker of the bot's.
package markdown

import (
	"regexp"
	"strings"
)

// gap breaks a mention or a reference without showing.
const gap = "\u200b"

var (
	verbatim   = regexp.MustCompile("`[^`]+`|(?i:https?://|www\\.)[^\\s`<>]*[^\\s`<>.,;:!?)]")
	markup     = regexp.MustCompile(`[\\\x60*\[\]|~$]|\b_|_\b`)
	entity     = regexp.MustCompile(`&(#|\w+;)`)
	mention    = regexp.MustCompile(`@(\w)`)
	reference  = regexp.MustCompile(`(?i)(#|!|\bGH-)(\d)`)
	closing    = regexp.MustCompile(`(?i)\b(clo|fi|reso|reo)((?:se[sd]?|x(?:e[sd])?|lve[sd]?|pen(?:s|ed)?)\b[\s:\x60]*(?:\S*[#!]\d|GH-\d|https?://))`)
	blockStart = regexp.MustCompile(`^(#+( |$)|[-+=]+( |$)|/)`)
	numbered   = regexp.MustCompile(`^(\d+)([.)] )`)
	structure  = regexp.MustCompile(`^ {0,6}(#{1,6} |[-*+] |\d{1,3}[.)] )`)
	backticks  = regexp.MustCompile("`+")
	angles     = strings.NewReplacer("<", "&lt;", ">", "&gt;")
)

// inert defuses what works even inside code: closing keywords, and the start of a marker.
func inert(text string) string {
	return strings.ReplaceAll(closing.ReplaceAllString(text, "$1"+gap+"$2"), "<!--", "<"+gap+"!--")
}

func oneLine(text string) string { return strings.Join(strings.Fields(Printable(text)), " ") }

func unlink(text string) string {
	return reference.ReplaceAllString(mention.ReplaceAllString(text, "@"+gap+"$1"), "$1"+gap+"$2")
}

// Plain makes text safe for a title or a commit message, where Markdown is not read but references are.
func Plain(text string) string { return unlink(inert(Printable(text))) }

// Inline makes text one safe line. Code spans stay code, and addresses become code.
func Inline(text string) string {
	text = inert(oneLine(text))
	var out strings.Builder
	at := 0
	for _, span := range verbatim.FindAllStringIndex(text, -1) {
		out.WriteString(escape(text[at:span[0]]))
		// Two spans that touch would pair their backticks differently.
		if at > 0 && at == span[0] {
			out.WriteString(" ")
		}
		out.WriteString(Code(strings.Trim(text[span[0]:span[1]], "`")))
		at = span[1]
	}
	out.WriteString(escape(text[at:]))
	return numbered.ReplaceAllString(blockStart.ReplaceAllString(out.String(), `\$1`), `$1\$2`)
}

func escape(text string) string {
	text = entity.ReplaceAllString(text, "&amp;$1")
	text = strings.ReplaceAll(markup.ReplaceAllString(text, `\$0`), "\\`", "&grave;")
	return unlink(angles.Replace(text))
}

// Code makes text a code span.
func Code(text string) string {
	text = inert(oneLine(text))
	if text == "" {
		return ""
	}
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := fenceFor(text, 1)
	return fence + " " + text + " " + fence
}

// Cell makes text a code span that can stand in a table.
func Cell(text string) string {
	return strings.ReplaceAll(Code(strings.ReplaceAll(text, `\|`, `\`+gap+`|`)), "|", `\|`)
}

// InlineCell is Inline for a table, where a bar ends the cell even inside code.
func InlineCell(text string) string { return Inline(strings.ReplaceAll(text, "|", "¦")) }

// Block makes text a fenced block.
func Block(language, text string) string {
	text = inert(strings.Trim(Printable(text), "\n"))
	fence := fenceFor(text, 3)
	return fence + language + "\n" + text + "\n" + fence
}

func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// Prose keeps the paragraphs, headings, lists and fenced blocks of text, and makes the rest safe.
func Prose(text string) string {
	var out, fenced []string
	inFence := false
	for line := range strings.SplitSeq(strings.TrimSpace(inert(Printable(text))), "\n") {
		switch isFence := strings.HasPrefix(strings.TrimSpace(line), "```"); {
		case isFence && inFence:
			out, fenced, inFence = append(out, Block("", strings.Join(fenced, "\n"))), nil, false
		case isFence:
			inFence = true
		case inFence:
			fenced = append(fenced, line)
		default:
			prefix := structure.FindString(line)
			out = append(out, prefix+strings.ReplaceAll(Inline(line[len(prefix):]), `\*\*`, "**"))
		}
	}
	if inFence {
		out = append(out, Block("", strings.Join(fenced, "\n")))
	}
	return strings.Join(out, "\n")
}
