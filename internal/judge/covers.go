package judge

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/lang/mutate"
	"proofmill/internal/lang/suite"
)

const (
	maxMutants = 12
	// maxSubjects bounds how many source files are searched for what a test is about.
	maxSubjects = 50
)

type mutant struct {
	mutate.Mutant
	file string
	rank int
}

// proveCovers takes a proof whose tests pass, and breaks the source until a new one of them fails.
func (t *trial) proveCovers(ctx context.Context, proof Proof, r *Result) Proof {
	if proof.Status != Passed {
		return proof
	}
	tests := suite.Filter(t.testsOf(t.outcome(ctx), proof.Criterion), func(test suite.Test) bool { return !t.unchanged(ctx, test) })
	if len(tests) == 0 {
		proof.Status, proof.Note = Failed, "None of its tests is new."
		return proof
	}
	mutants := t.mutants(ctx, tests)
	for _, m := range mutants {
		tree := t.edit(ctx, t.runnerSettings(ctx).judged, []git.Entry{t.write(ctx, t.head[m.file], m.Text())})
		run := t.observe(t.rig("mutants", tree).Test(ctx, suite.Selection{Files: selectionOf(tests).Files}))
		if slices.ContainsFunc(tests, func(test suite.Test) bool { return run.byID[test.ID()].Status == suite.Failed }) {
			r.restsOn(fmt.Sprintf("%s's tests with %s broken", proof.ID, m.Name), run.Run)
			return t.noticed(ctx, proof, m, run)
		}
	}
	proof.Status, proof.Note = Failed, fmt.Sprintf("Its tests still pass when the source is broken; %s tried.", plural(len(mutants), "way"))
	if len(mutants) == 0 {
		proof.Note = "Its tests use no source that could be broken."
	}
	return proof
}

func (t *trial) noticed(ctx context.Context, proof Proof, m mutant, run *observed) Proof {
	proof.Code = []string{fmt.Sprintf("%s:%d", m.file, m.Line)}
	for i, test := range proof.Tests {
		proof.Tests[i].Before = t.fared(ctx, run, test.Name) + " with " + m.Name + " broken"
	}
	return proof
}

var identifier = regexp.MustCompile(`[\pL\pN_]+`)

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for _, word := range identifier.FindAllString(text, -1) {
		words[word] = true
	}
	return words
}

// mutants breaks first what the tests themselves name, then what their files do, then whatever is beside that.
func (t *trial) mutants(ctx context.Context, tests []suite.Test) []mutant {
	var own, around strings.Builder
	for _, test := range tests {
		definition, _ := t.source(ctx, t.head[test.File]).Define(test)
		own.WriteString(definition)
	}
	files := selectionOf(tests).Files
	for _, file := range files {
		around.WriteString(t.text(ctx, t.head[file]))
	}
	ownWords, aroundWords := wordsOf(own.String()), wordsOf(around.String())
	var mutants []mutant
	subjects := entriesOf(t.head, t.subjects(files, aroundWords))
	blobs := t.read(ctx, subjects...)
	for _, entry := range subjects {
		for _, m := range mutate.Of(entry.Path, string(blobs[entry.Blob])) {
			rank := slices.Index([]bool{ownWords[m.Name] && m.Hollow, ownWords[m.Name], aroundWords[m.Name], m.Hollow, true}, true)
			mutants = append(mutants, mutant{Mutant: m, file: entry.Path, rank: rank})
		}
	}
	slices.SortStableFunc(mutants, func(a, b mutant) int { return a.rank - b.rank })
	return mutants[:min(len(mutants), maxMutants)]
}

// subjects lists the source files that some test files name, or sit beside.
func (t *trial) subjects(testFiles []string, words map[string]bool) []string {
	named := func(name string) bool {
		parts := identifier.FindAllString(name, -1)
		return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !words[part] })
	}
	var near, far []string
	for _, file := range slices.Sorted(maps.Keys(t.head)) {
		if !t.paths.IsSource(file) || !isCode(file) || t.head[file].Mode == git.ModeSymlink {
			continue
		}
		switch beside := slices.ContainsFunc(testFiles, func(test string) bool { return path.Dir(test) == path.Dir(file) }); {
		case named(strings.TrimSuffix(path.Base(file), path.Ext(file))):
			near = append(near, file)
		case beside || named(path.Base(path.Dir(file))) || path.Base(path.Dir(file)) == "src":
			far = append(far, file)
		}
	}
	all := append(near, far...)
	return all[:min(len(all), maxSubjects)]
}

// entriesOf returns paths as a tree has them; one that it lacks is a deletion.
func entriesOf(files map[string]git.Entry, paths []string) []git.Entry {
	entries := make([]git.Entry, len(paths))
	for i, file := range paths {
		entries[i] = files[file]
		entries[i].Path = file
	}
	return entries
}
