package python

import (
	"bytes"
	"strings"

	"gopkg.in/ini.v1"
)

// settings is a setup.cfg or a tox.ini. A file that does not parse holds nothing.
type settings struct{ file *ini.File }

func readINI(content []byte) settings {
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
	return settings{file}
}

func (s settings) text(section, key string) string {
	return strings.TrimSpace(s.file.Section(section).Key(key).Value())
}

// lines returns a value that lists one thing on each line.
func (s settings) lines(section, key string) []string {
	var lines []string
	for line := range strings.Lines(s.text(section, key)) {
		line, _, _ = strings.Cut(line, " #")
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func (s settings) keys(section string) []string { return s.file.Section(section).KeyStrings() }
