package java

import (
	"slices"
	"strings"

	"proofmill/internal/lang/testresult"
)

// openClasses follows the classes that Surefire has started and not ended. It names no method before a class ends.
type openClasses struct{ names []string }

func (o *openClasses) watching(next func([]byte) []byte) func([]byte) []byte {
	return func(raw []byte) []byte {
		line := strings.TrimSpace(testresult.Plain(string(raw)))
		name, starts := strings.CutPrefix(strings.TrimPrefix(line, "[INFO] "), "Running ")
		switch {
		case starts:
			o.names = append(o.names, name)
		case strings.Contains(line, "Tests run: "):
			// Old versions do not say which class has ended.
			o.names = slices.DeleteFunc(o.names, func(name string) bool { return strings.HasSuffix(line, " in "+name) || !strings.Contains(line, " in ") })
		}
		return next(raw)
	}
}

func (o *openClasses) running() []string { return slices.Clone(o.names) }
