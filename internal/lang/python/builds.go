package python

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
)

// maxCompiled keeps a command line within what the kernel takes.
const maxCompiled = 400

// Builds implements lang.Builder. Only the project's own interpreter knows which syntax it takes.
func (Language) Builds(change lang.Changeset) (builds []lang.Build) {
	files := slices.DeleteFunc(slices.Clone(change.Unseen), func(file string) bool { return strings.Contains(file, "{{") || lang.IsAuxiliary(path.Dir(file)) })
	for some := range slices.Chunk(files, maxCompiled) {
		builds = append(builds, lang.Build{What: "as Python", Command: "python3 -m compileall -q " + testcmd.Site{Dir: "."}.Arguments(some)})
	}
	return builds
}
