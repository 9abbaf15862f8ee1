package suite

import (
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testresult"
)

// Covered returns the tests that an entry stands for: a test, a parent test, a file or a glob.
func Covered(paths lang.Paths, run *testrun.Run, entry string) []testresult.Test {
	if found := run.Find(entry); len(found) > 0 && !strings.Contains(entry, "*") {
		return found
	}
	patterns := []string{entry, paths.SnapshotOwner(entry)}
	named := func(name string) bool {
		// A name's brackets hold a case's values, and are no class of characters.
		return name == entry || strings.Contains(entry, "*") && doublestar.MatchUnvalidated(literalBrackets.Replace(entry), name)
	}
	files := map[string]bool{}
	return testresult.Filter(run.Tests, func(test testresult.Test) bool {
		if _, known := files[test.File]; !known {
			files[test.File] = test.File != "" && config.Matches(patterns, test.File)
		}
		return test.Real() && (files[test.File] || named(test.Name()) || slices.ContainsFunc(test.Path, named))
	})
}

var literalBrackets = strings.NewReplacer("[", `\[`, "]", `\]`)

// CountCovered returns how many of the base's tests each entry covers.
func CountCovered(ctx context.Context, bench *testrun.Workbench, changes []judge.TestChange) ([]int, error) {
	base, err := bench.Baseline(ctx)
	if err != nil {
		return nil, err
	}
	counts := make([]int, len(changes))
	for i, change := range changes {
		covered := Covered(bench.Paths(), base.Run, change.Test)
		counts[i] = len(testresult.Filter(covered, func(test testresult.Test) bool { return !test.Parent }))
	}
	return counts, nil
}
