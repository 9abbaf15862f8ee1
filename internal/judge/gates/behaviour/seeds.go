package behaviour

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox"
)

// maxRecordings allows for two builds that fail.
const maxRecordings = 3

// record learns the calls that the old tests make on the base, and that all the tests make on the change.
func (s *search) record(ctx context.Context, tests testcmd.Selection) (err error) {
	base, head := s.sides[onBase], s.sides[onHead]
	if s.red.tree, err = s.RedTree(ctx); err != nil {
		return err
	}
	base.tree, head.tree, base.tests, head.tests = s.Base, s.Judged, tests, tests
	base.tests.Files = slices.DeleteFunc(slices.Clone(tests.Files), func(file string) bool { return s.Before[file].Blob == "" })
	var logs [2]calls.Log
	var runs [2]*testrun.Run
	for range maxRecordings {
		base.limits, head.limits = testrun.Limits{}, testrun.Limits{}
		if logs, runs, err = s.recordOnce(ctx); err != nil {
			return err
		}
		if s.broken = s.hooksBroke(runs[onHead]); !s.broken || !s.dropUnbuilt(runs[onHead]) {
			break
		}
	}
	s.recorded = runs[onHead]
	lenders := map[*side][]calls.Seed{}
	needsEntries := sync.OnceValue(s.needsEntries) // the entry points come last
	for id, t := range s.targets {
		if t.called && (!t.entry || needsEntries()) {
			s.addSeeds(id, s.seedsOf(id, logs[onHead]), s.seedsOf(id, logs[onBase]), lenders)
		}
	}
	s.red.tests, s.red.limits = testsOf(lenders[s.red], runs[onHead], tests), head.limits
	base.tests, head.tests = testsOf(lenders[base], runs[onBase], base.tests), testsOf(lenders[head], runs[onHead], tests)
	return nil
}

func (s *search) recordOnce(ctx context.Context) (logs [2]calls.Log, runs [2]*testrun.Run, err error) {
	for _, by := range []*side{s.sides[onBase], s.red, s.sides[onHead]} {
		if err := by.watch(ctx, s.code, s.targets); err != nil {
			return logs, runs, err
		}
	}
	var group errgroup.Group
	for version, by := range s.sides {
		group.Go(func() (err error) {
			logs[version], runs[version], err = by.run(ctx, "recording their calls", calls.Plan(nil, nil, 0), 0)
			return err
		})
	}
	err = group.Wait()
	return logs, runs, err
}

// seedsOf lists one function's calls from the simplest, which make the clearest rows.
// It leaves out a call that holds a secret, which could not be redacted once it was varied.
func (s *search) seedsOf(function int, log calls.Log) []calls.Seed {
	isSecret := func(v calls.Value) bool { return v.Kind == calls.String && s.Bench.Redacted(v.Text) != v.Text }
	seeds := slices.DeleteFunc(slices.Clone(log.Seeds), func(seed calls.Seed) bool { return seed.Function != function })
	calls.Sort(seeds)
	return slices.DeleteFunc(seeds[:min(len(seeds), maxRecorded)], func(seed calls.Seed) bool { return seed.Arguments.Has(isSecret) })
}

// maxRecorded bounds the calls of one function that are kept.
const maxRecorded = 3000

// addSeeds makes a function's recorded calls its first trials, and varies some. It notes the calls from inside which each side can make them.
func (s *search) addSeeds(id int, seeds, onBaseToo []calls.Seed, lenders map[*side][]calls.Seed) {
	base, head := s.sides[onBase], s.sides[onHead]
	if len(seeds) == 0 {
		return
	}
	twins, isOld := twinsOf(seeds, onBaseToo), s.onlyByOldTests(seeds, onBaseToo)
	seeds = slices.CompactFunc(seeds, func(a, b calls.Seed) bool { return a.Key() == b.Key() })
	if lenders[head] = append(lenders[head], firstOfNamedTest(seeds)); len(onBaseToo) > 0 {
		s.onBase[lender(calls.Input{Function: id})], lenders[base] = "", append(lenders[base], firstOfNamedTest(onBaseToo))
	} else {
		lenders[s.red] = append(lenders[s.red], firstOfNamedTest(seeds))
	}
	fromNew, fromOld := slices.DeleteFunc(slices.Clone(seeds), isOld), slices.DeleteFunc(seeds, func(seed calls.Seed) bool { return !isOld(seed) })
	var parents []calls.Input
	most := s.effort * maxVaried
	if s.targets[id].entry { // few of whose calls may reach the change
		most *= 4
	}
	for i, seed := range calls.Interleave(fromNew, spread(fromOld)) {
		twin := twins[seed.Key()]
		switch bound := seed.Arguments.IsBound(); {
		case i >= most, bound && twin != nil && i >= most/4: // each needs its own test to run again
			continue
		case bound && twin != nil:
			s.onBase[lender(seed.Input)], lenders[base], lenders[head] = twin.Anchor, append(lenders[base], *twin), append(lenders[head], seed)
		case bound:
			lenders[s.red], lenders[head] = append(lenders[s.red], seed), append(lenders[head], seed)
		}
		s.add(map[bool]origin{true: oldTest, false: newTest}[twin != nil && isOld(seed)], seed.Input)
		if i < s.effort*maxSeeds && !s.targets[id].entry && !usesFiles(seed.Arguments) {
			s.added[seed.Key()].varied, parents = true, append(parents, seed.Input)
		}
	}
	s.known[id] = s.targets[id].vocabulary(s.targets)
	varied := calls.Vary(parents, s.known[id], s.effort*maxVaried)
	s.targets[id].isVaried = len(varied) > 0
	s.targets[id].isFree = slices.ContainsFunc(varied, func(in calls.Input) bool { return !in.Arguments.IsBound() })
	if s.targets[id].mayHaveRow(s.row) {
		s.add(madeUp, varied...)
	}
}

// firstOfNamedTest prefers a call whose test is known, since that test can then run alone.
func firstOfNamedTest(seeds []calls.Seed) calls.Seed {
	return seeds[max(0, slices.IndexFunc(seeds, func(seed calls.Seed) bool { return seed.Test != "" }))]
}

// onlyByOldTests returns a test for the calls that are made no more often than on the base, and not from a test that was edited.
func (s *search) onlyByOldTests(seeds, onBaseToo []calls.Seed) func(calls.Seed) bool {
	spare := map[string]int{}
	for _, seed := range onBaseToo {
		spare[seed.Likeness()]++
	}
	for _, seed := range seeds {
		spare[seed.Likeness()]--
	}
	edited := slices.DeleteFunc(slices.Clone(s.TestChanges), func(c git.Change) bool { return lang.OnlyAdds(s.Text(c.Old), s.Text(c.New)) })
	return func(seed calls.Seed) bool {
		isEdited := func(c git.Change) bool { return seed.Place == "" || pathset.Within(c.Path, seed.Place) }
		return spare[seed.Likeness()] >= 0 && !slices.ContainsFunc(edited, isEdited)
	}
}

// twinsOf finds, by each call's key, the same call on the base. Arguments that show nothing of themselves are the same only at the same place in a test.
func twinsOf(seeds, onBaseToo []calls.Seed) map[string]*calls.Seed {
	alike := map[string][]calls.Seed{}
	for _, seed := range onBaseToo {
		alike[seed.Likeness()] = append(alike[seed.Likeness()], seed)
	}
	twins := map[string]*calls.Seed{}
	for _, seed := range seeds {
		// Of the calls that have one key, the first is the one that is made.
		key := seed.Key()
		if _, known := twins[key]; known {
			continue
		}
		others, isOpaque := alike[seed.Likeness()], seed.Arguments.IsOpaque()
		at := slices.IndexFunc(others, func(other calls.Seed) bool {
			return (!isOpaque || other.Anchor == seed.Anchor) && calls.Same(seed.Arguments, other.Arguments)
		})
		if twins[key] = nil; at >= 0 {
			twins[key] = &others[at]
		}
	}
	return twins
}

// spread puts first some seeds from all over a list, and then the rest.
func spread(seeds []calls.Seed) []calls.Seed {
	return calls.Interleave(slices.Collect(slices.Chunk(seeds, max(1, 2*len(seeds)/maxSeeds)))...)
}

// usesFiles is true of arguments that name a place in the sandbox. A piece of such a path could have the code delete the repository's cache.
func usesFiles(arguments calls.Value) bool {
	return arguments.Has(func(v calls.Value) bool { return v.Kind == calls.String && sandbox.IsWritable(v.Text) })
}
