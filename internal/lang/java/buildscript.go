package java

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang"
)

var (
	coordinates = regexp.MustCompile(`["']([\w.-]+:[A-Za-z][\w.-]*)(?::([^"'\n]*))?["']`)
	// plainLine matches the lines of a Gradle script that run no code of their own: a dependency, a module, a version or a comment.
	plainLine = regexp.MustCompile(`^(?://.*|version\s*=?\s*["'][\w.-]+["']|include[\s(]+(?:["'][\w:.-]+["'][\s,)]*)+|` +
		`(?:api|implementation|\w*(?:Api|Implementation|Only|nnotationProcessor))[\s(]+(?:(?:platform|project)\()?` +
		`(?:["'][\w:.+$-]+["']|libs\.[\w.]+)[\s);]*)?$`)
)

func isPOM(file string) bool { return path.Base(file) == pomXML }

func gradleDependencies(content []byte) map[string]string {
	found := map[string]string{}
	for _, m := range coordinates.FindAllSubmatch(content, -1) {
		found[string(m[1])] = string(m[2])
	}
	return found
}

// keepLogic puts a script back whole if any other line changed, since any of them can reach the tests.
func keepLogic(edit lang.Edit) lang.Kept {
	if path.Ext(edit.File) == ".toml" || slices.Equal(logicOf(edit.Before), logicOf(edit.After)) {
		return lang.Kept{Content: edit.After}
	}
	return lang.Kept{Content: edit.Before, Keys: []string{"the build's logic"}}
}

func logicOf(script string) (lines []string) {
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(script, "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		// A comment's mark means nothing inside a longer comment or a string, which such a line could end.
		if line = strings.TrimSpace(line); !plainLine.MatchString(line) || strings.Contains(line, "*/") || strings.Contains(line, `\u`) {
			lines = append(lines, line)
		}
	}
	return lines
}
