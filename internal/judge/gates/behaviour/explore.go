package behaviour

import (
	"slices"

	"proofmill/internal/lang/calls"
)

// maxRecombined is how many inputs one round makes by editing a function's strings at random, at the least effort.
const maxRecombined = 400

// shrink adds simpler inputs for those that differ.
func (s *search) shrink() {
	for _, f := range s.findings(false) {
		if f.isLarge() {
			s.add(madeUp, calls.Shrink(f.Input, s.known[f.Function], maxVaried/2)...)
		}
	}
}

// explore varies the inputs that took a new path.
func (s *search) explore(round int) {
	entries := s.bestEntries()
	for id, t := range s.targets {
		if !t.mayHaveRow(s.row) || t.entry && !slices.Contains(entries, id) {
			continue
		}
		var parents []calls.Input
		for _, each := range best(s.onNewPaths(id), s.effort*maxSeeds, s.promise) {
			each.varied, parents = true, append(parents, each.Input)
		}
		s.add(madeUp, calls.Vary(parents, s.known[id], s.effort*maxVaried/2)...)
		if len(parents) > 0 {
			s.add(madeUp, calls.Recombine(s.sources(id), s.known[id], s.effort*maxRecombined, round)...)
		}
		if round == 1 {
			s.add(madeUp, s.crossed(id)...)
		}
	}
}

// crossed gives the tests' calls that run most of the change the arguments of all the others.
func (s *search) crossed(function int) []calls.Input {
	const mostParents = 2
	ofTests := slices.DeleteFunc(s.of(function), func(t *trial) bool { return t.origin == madeUp || usesFiles(t.Arguments) })
	var parents, donors []calls.Input
	for _, t := range best(ofTests, mostParents, s.promise) {
		if s.changesRun(t) > 0 && !t.on(onHead).Failed() {
			parents = append(parents, t.Input)
		}
	}
	for _, t := range ofTests {
		donors = append(donors, t.Input)
	}
	return calls.Cross(parents, donors, s.effort*2*maxVaried)
}

// promise is highest for a small input that runs many changed statements.
func (e *evidence) promise(t *trial) int {
	const worth = 40 // of one statement, in characters
	return worth*e.changesRun(t) - t.Arguments.Size()
}

// onNewPaths has the simplest input for each path through the changed code that no varied input takes.
// A test's own call counts only if it runs a changed statement, or if its function has not been varied at all.
func (e *evidence) onNewPaths(function int) (found []*trial) {
	trials, taken := e.of(function), map[string]bool{}
	for _, t := range trials {
		if t.varied || t.origin != madeUp && e.changesRun(t) == 0 && !e.targets[function].entry {
			taken[t.on(onHead).Path] = true
		}
	}
	for _, t := range best(trials, len(trials), func(t *trial) int { return -t.Arguments.Size() }) {
		if head := t.on(onHead); !taken[head.Path] && !head.Failed() && !usesFiles(t.Arguments) {
			taken[head.Path], found = true, append(found, t)
		}
	}
	return found
}

// sources are the inputs whose pieces are recombined: the tests' own, which are well formed, in turn with those that found a path.
func (e *evidence) sources(function int) []calls.Input {
	var ofTests, found []calls.Input
	for _, t := range best(e.of(function), len(e.trials), e.promise) {
		switch {
		case usesFiles(t.Arguments):
		case t.origin != madeUp && len(ofTests) < maxSeeds:
			ofTests = append(ofTests, t.Input)
		case t.origin == madeUp && t.varied && len(found) < maxSeeds/2:
			found = append(found, t.Input)
		}
	}
	return calls.Interleave(ofTests, found)
}
