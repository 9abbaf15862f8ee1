package cmake

import (
	"strings"
)

// command is one call in CMake's language. Its variables are not expanded.
type command struct {
	// name is in lower case, as CMake takes it in any.
	name      string
	arguments []string
	// start and end are its offsets in the file.
	start, end int
}

// argument is "" past the last one.
func (c command) argument(i int) string {
	if i >= len(c.arguments) {
		return ""
	}
	return c.arguments[i]
}

// form is equal for commands that differ only in layout.
func (c command) form() string { return c.name + "\x00" + strings.Join(c.arguments, "\x00") }

// parse reads a file in one pass. It leaves out a last command that is never closed, of which CMake will complain.
func parse(text string) (commands []command) {
	var open command
	depth := 0
	for at := len(text) - len(strings.TrimPrefix(text, "\uFEFF")); at < len(text); {
		length, value, isWord := nextWord(text[at:])
		switch {
		case isWord && depth == 0:
			open = command{name: strings.ToLower(value), start: at}
		case isWord:
			open.arguments = append(open.arguments, value)
		case text[at] == '(':
			depth++
		case text[at] == ')' && depth > 0:
			if depth--; depth == 0 && open.name != "" {
				open.end = at + 1
				commands, open = append(commands, open), command{}
			}
		}
		at += length
	}
	return commands
}

const separators = " \t\r\n()"

// nextWord takes one word, comment, parenthesis or space from the start of a text.
func nextWord(text string) (length int, value string, isWord bool) {
	if length, value = bracketed(text); length > 0 {
		return length, value, true
	}
	switch {
	case strings.IndexByte(separators, text[0]) >= 0:
		return 1, "", false
	case text[0] == '#':
		if length, _ = bracketed(text[1:]); length > 0 {
			return 1 + length, "", false
		}
		line, _, _ := strings.Cut(text, "\n")
		return len(line), "", false
	case text[0] == '"':
		end := 1 + unescaped(text[1:], `"`)
		return min(end+1, len(text)), text[1:end], true
	}
	length = unescaped(text, separators+`#"`)
	return length, text[:length], true
}

// unescaped returns the offset of the first of some characters that no backslash hides, or the text's length.
func unescaped(text, characters string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.IndexByte(characters, text[i]) >= 0 {
			return i
		}
	}
	return len(text)
}

// bracketed reads [==[ such an argument ]==]. Its length is zero if the text starts with none.
func bracketed(text string) (length int, value string) {
	rest, opens := strings.CutPrefix(text, "[")
	if !opens {
		return 0, ""
	}
	signs := rest[:len(rest)-len(strings.TrimLeft(rest, "="))]
	if rest, opens = strings.CutPrefix(rest[len(signs):], "["); !opens {
		return 0, ""
	}
	value, rest, _ = strings.Cut(rest, "]"+signs+"]")
	return len(text) - len(rest), value
}
