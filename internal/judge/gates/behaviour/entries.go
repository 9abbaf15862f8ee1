package behaviour

import (
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/uses"
)

// At the least effort: the source files that are searched for entry points, the entry points that are watched, and those that are varied.
const (
	maxEntryFiles    = 40
	maxEntries       = 16
	maxEntriesVaried = 3
)

// addEntries watches the public functions that some tests call most. Names cannot show that a parser's entry point leads to a changed helper,
// through a table or an interface, so each is tried with the tests' own calls, and counts only if it is seen to run the change.
func (s *search) addEntries(testFiles []string) {
	if !slices.ContainsFunc(s.targets, func(t *target) bool { return t.affected && (!t.Public || t.Receiver || !t.canBeCalled()) }) {
		return
	}
	named := s.wordsIn(testFiles)
	var found []*target
	for _, in := range s.entryFiles(named) {
		for _, index := range in.indexes {
			c := in.callables[index]
			// A test calls some methods without naming them, such as an operator's.
			isUsed := named[c.Name] > 0 && (c.Owner == "" || c.Receiver || named[c.Owner] > 0) || s.Touches(in.Path) && named[c.Owner] > 0
			if !c.Public || len(c.Arguments) == 0 || !isUsed || isAmong(s.targets, in, c) {
				continue
			}
			if t := s.code.newTarget(in, index); t.canBeCalled() {
				t.called, t.entry, found = true, true, append(found, t)
			}
		}
	}
	s.targets = append(s.targets, best(found, s.effort*maxEntries, func(t *target) int {
		if t.Receiver || t.Constructs {
			return named[t.Name] + min(1, named[t.Owner])
		}
		return 2 * named[t.Name]
	})...)
}

// wordsIn counts the words of some files.
func (s *search) wordsIn(files []string) map[string]int {
	counts := map[string]int{}
	for _, file := range files {
		for _, token := range s.Paths.Of(file).Tokens(file, s.Text(s.After[file])) {
			if token.Kind == syntax.Word {
				counts[token.Text]++
			}
		}
	}
	return counts
}

// entryFiles reads the changed files, those whose names the tests use, and then the nearest.
func (s *search) entryFiles(named map[string]int) (files []*file) {
	first := s.targets[0].in
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.After)), func(name string) bool {
		return path.Ext(name) != path.Ext(first.Path) || !s.code.canCall(name) || first.harness.StepsStayInFile && !s.Touches(name)
	})
	names = best(names, s.effort*maxEntryFiles, func(name string) int {
		score := sharedFolders(name, first.Path)
		if named[uses.ModuleName(name)] > 0 {
			score += 2
		}
		if s.Touches(name) {
			score += 100
		}
		return score
	})
	for _, name := range names {
		if in := s.code.read(s.After[name]); in != nil {
			files = append(files, in)
		}
	}
	return files
}

func sharedFolders(a, b string) (count int) {
	first, second := strings.Split(path.Dir(a), "/"), strings.Split(path.Dir(b), "/")
	for count < min(len(first), len(second)) && first[count] == second[count] {
		count++
	}
	return count
}

// needsEntries is false if each changed function takes inputs of its own.
func (s *search) needsEntries() bool {
	return slices.ContainsFunc(s.targets, func(t *target) bool { return t.affected && !t.isFree })
}

// bestEntries lists the entry points that run most of the change.
func (s *search) bestEntries() (ids []int) {
	reach := map[int]int{}
	for id, t := range s.targets {
		for _, each := range s.of(id) {
			if t.entry {
				reach[id] = max(reach[id], 1+s.changesRun(each))
			}
		}
	}
	return best(slices.Sorted(maps.Keys(reach)), s.effort*maxEntriesVaried, func(id int) int { return reach[id] })
}
