package manifest

import (
	"bytes"
	"strings"

	"gopkg.in/ini.v1"
)

// INI is a setup.cfg or a tox.ini. A file that does not parse holds nothing.
type INI struct{ file *ini.File }

// ReadINI reads a file as Python's configparser does.
func ReadINI(content []byte) INI {
	options := ini.LoadOptions{
		AllowPythonMultilineValues: true, SkipUnrecognizableLines: true, IgnoreInlineComment: true, IgnoreContinuation: true,
		PreserveSurroundedQuote: true,
	}
	// The library ends a value at an empty line, where Python goes on to the next that is indented.
	var dense []byte
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\uFEFF"))) {
		if text := bytes.TrimSpace(line); len(text) > 0 && text[0] != '#' && text[0] != ';' {
			dense = append(append(dense, bytes.TrimRight(line, "\r\n")...), '\n')
		}
	}
	file, err := ini.LoadSources(options, append(dense, '\n'))
	if err != nil {
		file = ini.Empty()
	}
	return INI{file}
}

// Text returns a value.
func (s INI) Text(section, key string) string {
	return strings.TrimSpace(s.file.Section(section).Key(key).Value())
}

// Lines returns a value that lists one thing on each line.
func (s INI) Lines(section, key string) []string {
	var lines []string
	for line := range strings.Lines(s.Text(section, key)) {
		line, _, _ = strings.Cut(line, " #")
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// Keys lists the keys of a section.
func (s INI) Keys(section string) []string { return s.file.Section(section).KeyStrings() }
