package behaviour

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/lang/uses"
)

// maxTestFiles is how many files of tests lend their inputs, at the least effort.
const maxTestFiles = 4

// failingScore favours a file with a test that fails on the base, which the change may be there to mend.
const failingScore = 10

// chooseTests takes the files of tests that are likeliest to reach the targets: those that the change touches,
// those that fail on the base, those that name a target, then those that name its file. If none is touched or names either, the nearest join in.
func (s *search) chooseTests(ctx context.Context) ([]string, error) {
	var names, modules []string
	for _, t := range s.targets {
		names, modules = append(names, t.Name), append(modules, uses.ModuleName(t.in.Path))
	}
	files, err := s.Bench.Repo.FilesWith(ctx, s.Head, slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, modules)))), s.Paths.Extensions())
	if err != nil {
		return nil, err
	}
	held := s.FilesWithTests()
	for _, change := range s.TestChanges {
		if now := s.After[change.Path]; now.Blob != "" && (s.Paths.IsNamedAsTest(change.Path) || s.Outline(now).HoldsTests) {
			held[change.Path], files = true, append(files, change.Path)
		}
	}
	files = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(files))), func(file string) bool { return !held[file] })
	if len(files) == 0 {
		files = slices.DeleteFunc(slices.Sorted(maps.Keys(held)), func(file string) bool { return s.After[file].Blob == "" || s.nearness(file) == 0 })
	}
	failing := map[string]bool{}
	for _, test := range s.OnBase.Failures() {
		if test.Kind != testresult.Broken && s.After[test.File].Blob != "" {
			failing[test.File], files = true, append(files, test.File)
		}
	}
	files = best(slices.Compact(slices.Sorted(slices.Values(files))), maxSearched, s.nearness)
	s.callWhatTestsName(files)
	return best(files, s.effort*maxTestFiles, func(file string) int {
		return s.nearness(file) + s.naming(file) + map[bool]int{true: failingScore}[failing[file]]
	}), nil
}

// best keeps those of some items that score highest, and otherwise their order.
func best[T comparable](items []T, count int, score func(T) int) []T {
	scores := map[T]int{}
	for _, item := range items {
		scores[item] = score(item)
	}
	items = slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return scores[b] - scores[a] })
	return items[:min(len(items), count)]
}

// maxSearched bounds the files of tests that are read.
const maxSearched = 200

// nearness scores a file of tests without reading it.
func (s *search) nearness(file string) (score int) {
	if s.Touches(file) {
		score += 1000
	}
	for _, t := range s.targets {
		if path.Dir(file) == path.Dir(t.in.Path) || strings.Contains(path.Base(file), uses.ModuleName(t.in.Path)) {
			score += 3
		}
	}
	return score
}

// naming scores a file of tests by the targets that it names.
func (s *search) naming(file string) (score int) {
	text := s.Text(s.After[file])
	for _, t := range s.targets {
		if mentions(text, t.Name) {
			score += 2
		}
	}
	return score
}

// callWhatTestsName lets a changed private function be called if a test names it.
func (s *search) callWhatTestsName(files []string) {
	for _, t := range s.targets {
		names := func(file string) bool { return s.Paths.IsTest(file) && mentions(s.Text(s.After[file]), t.Name) }
		if t.changed && !t.Public && t.canBeCalled() && countCalled(s.targets) < s.effort*maxTargets && slices.ContainsFunc(files, names) {
			t.called = true
		}
	}
}

// testsOf narrows a selection to the tests that made some calls, as far as their harness could tell.
func testsOf(seeds []calls.Seed, recorded *testrun.Run, all testcmd.Selection) testcmd.Selection {
	var hits []lab.Hit
	for _, seed := range seeds {
		hits = append(hits, lab.Hit{Place: seed.Place, Name: seed.Test})
	}
	slices.SortFunc(hits, func(a, b lab.Hit) int { return cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(a.Name, b.Name)) })
	return lab.Control{Outcome: lab.Outcome{Run: recorded}, Selection: all}.Making(slices.Compact(hits))
}
