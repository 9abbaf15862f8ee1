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
	"proofmill/internal/judge/strength"
	"proofmill/internal/lang"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

const (
	maxMutants = 12
	// maxSubjects bounds how many source files are searched for what a test is about.
	maxSubjects = 50
)

// Covers holds when a new test passes, and fails by its own assertion once the source that it uses is made wrong.
func (p Prover) Covers(ctx context.Context, criterion judge.Criterion) (judge.Proof, error) {
	proof := p.Green(criterion)
	if proof.Status != judge.Passed {
		return proof, nil
	}
	tests := testresult.Filter(p.TestsOf(p.OnHead, criterion), func(test testresult.Test) bool { return !p.Unchanged(test) && test.Status == testresult.Passed })
	if len(tests) == 0 {
		return with(proof, judge.Failed, "None of its tests is new."), nil
	}
	mutants := p.mutants(tests)
	if len(mutants) == 0 {
		return with(proof, judge.Failed, "Its tests use no source that could be broken."), nil
	}
	finding, err := strength.OfCovering(ctx, p.Pass, tests, mutants)
	if err != nil || finding.Doubts() {
		return p.weighed(proof, finding), err
	}
	proof.Code = []string{fmt.Sprintf("%s:%d", finding.At.Path, finding.At.Line)}
	for i := range proof.Tests {
		proof.Tests[i].Before = "failed " + finding.Note
	}
	return p.weighed(proof, finding), nil
}

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, syntax.IsNotWordPart) {
		words[word] = true
	}
	return words
}

// mutants breaks first what the tests themselves name, then what their files do, then whatever is beside that.
func (p Prover) mutants(tests []testresult.Test) []strength.Mutant {
	var own, around strings.Builder
	for _, test := range tests {
		own.WriteString(p.Is(test))
	}
	files := testcmd.SelectionOf(tests).Files
	for _, file := range files {
		around.WriteString(p.Text(p.After[file]))
	}
	inTests, inFiles := wordsOf(own.String()), wordsOf(around.String())
	subjects := judge.EntriesOf(p.After, p.subjects(files, inFiles)...)
	blobs := p.Read(subjects...)
	var ranked [5][]strength.Mutant
	add := func(name string, whole bool, mutants ...strength.Mutant) {
		rank := slices.Index([]bool{inTests[name] && whole, inTests[name], inFiles[name], whole, true}, true)
		ranked[rank] = append(ranked[rank], mutants...)
	}
	for _, entry := range subjects {
		text := string(blobs[entry.Blob])
		source := p.Paths.Of(entry.Path).Dialect().Read(entry.Path, text, 0)
		if source == nil {
			continue
		}
		// Breaking a test would prove nothing about it.
		inline := p.Paths.InlineTests(entry.Path, text)
		isCode := func(line int) bool { return !lang.InlineAt(inline, line) }
		for i, function := range source.Functions {
			if isCode(source.Line(function.Start)) {
				add(function.Name, true, strength.WrongResults(source, i)...)
			}
		}
		for _, small := range source.Mutants(isCode) {
			if small.Kind != alter.WrongReturn {
				add(source.NameAround(small.Token), false, strength.SmallMutant(source, small))
			}
		}
	}
	all := slices.Concat(ranked[:]...)
	return all[:min(len(all), maxMutants)]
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
