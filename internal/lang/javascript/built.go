package javascript

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/testresult"
)

// traceBuilt marks the tests that ran from a build's output, and gives each the file that it is written in.
func traceBuilt(tests []testresult.Test, files []string) {
	byStem := map[string][]string{}
	for _, file := range files {
		if slices.Contains(layout.Extensions, path.Ext(file)) {
			byStem[stem(file)] = append(byStem[stem(file)], file)
		}
	}
	for i := range tests {
		t := &tests[i]
		namesakes := byStem[stem(t.File)]
		if t.File != "" && !slices.Contains(namesakes, t.File) && slices.Contains(layout.Extensions, path.Ext(t.File)) {
			t.Built, t.File = true, closest(t.File, namesakes)
		}
	}
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// closest returns the source that shares the most folders with a built file, or that file if no one does.
func closest(built string, sources []string) string {
	folders := strings.Split(path.Dir(built), "/")
	best, most := built, -1
	for _, source := range sources {
		shared := 0
		for folder := range strings.SplitSeq(path.Dir(source), "/") {
			if slices.Contains(folders, folder) {
				shared++
			}
		}
		if shared > most {
			best, most = source, shared
		} else if shared == most {
			best = built
		}
	}
	return best
}
