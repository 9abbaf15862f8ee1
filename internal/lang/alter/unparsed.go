package alter

import (
	"cmp"
	"fmt"
	"path"
	"strings"
)

// format is the least that is needed to alter code which has no parser here.
type format struct {
	// comment has %s for one line.
	comment string
	// blank is a file that loads and does nothing.
	blank string
}

var (
	script    = format{comment: "# %s"}
	component = format{comment: "<!-- %s -->", blank: "<template><i></i></template>\n"}
	formats   = map[string]format{
		".sh": script, ".bash": script, ".zsh": script, ".ps1": script, ".rb": script,
		".vue": component, ".svelte": component, ".astro": component,
		".sql": {comment: "-- %s"}, ".lua": {comment: "-- %s"},
	}
)

// WithOldCode returns a file that does what it did before, or nothing if it is new, and holds its new text in comments.
// It is for the formats that have no Dialect.
func WithOldCode(file, before, after string) (text string, can bool) {
	kind, can := formats[path.Ext(file)]
	if first, _, _ := strings.Cut(after, "\n"); strings.HasPrefix(first, "#!") && (can || path.Ext(file) == "" && strings.HasSuffix(strings.TrimSpace(first), "sh")) {
		kind, can = format{comment: script.comment, blank: first + "\n"}, true
	}
	if !can || after == "" {
		return "", false
	}
	var written strings.Builder
	written.WriteString(cmp.Or(before, kind.blank) + "\n")
	for line := range strings.Lines(after) {
		fmt.Fprintf(&written, kind.comment+"\n", "| "+strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "-->", "- ->"))
	}
	return written.String(), true
}
