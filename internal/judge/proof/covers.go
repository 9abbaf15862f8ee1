package proof

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/lang/syntax"
)

const (
	maxFaults = 12
	// maxSubjects bounds how many source files are searched for what a test is about.
	maxSubjects = 50
)

type fault struct {
	lang.Fault
	file git.Entry
	rank int
}

// Covers holds when a new test passes, and fails once the source that it uses is broken.
func (p Prover) Covers(ctx context.Context, criterion judge.Criterion) (judge.Proof, error) {
	proof := p.Green(criterion)
	if proof.Status != judge.Passed {
		return proof, nil
	}
	tests := lang.Filter(p.TestsOf(p.OnHead, criterion), func(test lang.Test) bool { return !p.Unchanged(test) })
	if len(tests) == 0 {
		return with(proof, judge.Failed, "None of its tests is new."), nil
	}
	faults := p.faults(tests)
	if len(faults) == 0 {
		return with(proof, judge.Failed, "Its tests use no source that could be broken."), nil
	}
	checkout := p.Checkout()
	selection := lang.SelectionOf(tests).Wider()
	for _, f := range faults {
		run, err := p.try(ctx, checkout, f, selection)
		if err != nil {
			return proof, err
		}
		failed := lang.Filter(tests, run.Failed)
		if len(failed) == 0 {
			continue
		}
		// The failure is the fault's doing only if the same command passes without it.
		control, err := checkout.Retest(ctx, p.Judged, selection)
		if err != nil {
			return proof, err
		}
		if !slices.ContainsFunc(failed, control.Passed) {
			return with(proof, judge.Unverified, "Its tests do not pass when their file is run again by itself, so their failing shows nothing."), nil
		}
		return p.caught(proof, f, run), nil
	}
	return with(proof, judge.Failed, fmt.Sprintf("Its tests still pass when the source is broken; %s tried.", judge.Plural(len(faults), "way"))), nil
}

func (p Prover) try(ctx context.Context, checkout *testrun.Checkout, f fault, selection lang.Selection) (*testrun.Run, error) {
	broken, err := p.Bench.Write(ctx, f.file, f.Apply(p.Text(f.file)))
	if err != nil {
		return nil, err
	}
	tree, err := p.Bench.Edit(ctx, p.Judged, []git.Entry{broken})
	if err != nil {
		return nil, err
	}
	return checkout.Retest(ctx, tree, selection)
}

func (p Prover) caught(proof judge.Proof, f fault, run *testrun.Run) judge.Proof {
	p.Result.RestsOn(fmt.Sprintf("%s's tests with %s broken", proof.ID, f.Name), run)
	proof.Code = []string{fmt.Sprintf("%s:%d", f.file.Path, f.Line)}
	for i, test := range proof.Tests {
		proof.Tests[i].Before = fmt.Sprintf("%s with %s broken", p.Fate(run, test.Name), f.Name)
	}
	return proof
}

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, syntax.IsNotWordPart) {
		words[word] = true
	}
	return words
}

// faults breaks first what the tests themselves name, then what their files do, then whatever is beside that.
func (p Prover) faults(tests []lang.Test) []fault {
	var own, around strings.Builder
	for _, test := range tests {
		own.WriteString(p.Is(test))
	}
	files := lang.SelectionOf(tests).Files
	for _, file := range files {
		around.WriteString(p.Text(p.After[file]))
	}
	inTests, inFiles := wordsOf(own.String()), wordsOf(around.String())
	subjects := judge.EntriesOf(p.After, p.subjects(files, inFiles)...)
	blobs := p.Read(subjects...)
	var faults []fault
	for _, entry := range subjects {
		for _, f := range p.Paths.Of(entry.Path).Faults(entry.Path, string(blobs[entry.Blob])) {
			rank := slices.Index([]bool{inTests[f.Name] && f.Hollow, inTests[f.Name], inFiles[f.Name], f.Hollow, true}, true)
			faults = append(faults, fault{Fault: f, file: entry, rank: rank})
		}
	}
	slices.SortStableFunc(faults, func(a, b fault) int { return a.rank - b.rank })
	return faults[:min(len(faults), maxFaults)]
}

// subjects lists the source files that some test files name, or sit beside.
func (p Prover) subjects(testFiles []string, words map[string]bool) []string {
	named := func(name string) bool {
		parts := strings.FieldsFunc(name, syntax.IsNotWordPart)
		return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !words[part] })
	}
	var near, far []string
	for _, file := range slices.Sorted(maps.Keys(p.After)) {
		if !p.Paths.Knows(file) || !p.Paths.IsSource(file) || p.After[file].Mode == git.ModeSymlink {
			continue
		}
		dir := path.Dir(file)
		beside := slices.ContainsFunc(testFiles, func(test string) bool { return path.Dir(test) == dir })
		switch {
		case named(strings.TrimSuffix(path.Base(file), path.Ext(file))):
			near = append(near, file)
		case beside || named(path.Base(dir)) || path.Base(dir) == "src":
			far = append(far, file)
		}
	}
	all := slices.Concat(near, far)
	return all[:min(len(all), maxSubjects)]
}
