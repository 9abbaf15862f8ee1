package feedback

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/record/run"
)

// HeldOutNames are the names of a round's held-out tests and files, which other agents' words must not bring to the builder.
type HeldOutNames []string

// HeldOutOf errs towards hiding a name.
func HeldOutOf(ctx context.Context, bench *testrun.Workbench, round *run.Round) (HeldOutNames, error) {
	if len(round.HeldOut)+len(round.HeldOutTests) == 0 {
		return nil, nil
	}
	names := HeldOutNames(slices.Concat(slices.Collect(maps.Values(round.HeldOutTests))...))
	for _, file := range round.HeldOut {
		names = append(names, path.Base(file))
	}
	outlines := map[string]lang.Outline{}
	for _, entry := range round.TesterFiles {
		edit, err := bench.EditOf(ctx, git.Change{Path: entry.Path, New: entry})
		if err != nil {
			return nil, err
		}
		outlines[entry.Path] = bench.Paths().Of(entry.Path).Outline(entry.Path, edit.After)
	}
	for _, proof := range round.Proofs {
		for _, test := range proof.Tests {
			if mayBeHeldOut(test, round, outlines) {
				names = append(names, test)
			}
		}
	}
	return names, nil
}

func mayBeHeldOut(test string, round *run.Round, outlines map[string]lang.Outline) bool {
	var visible, possible bool
	for file, outline := range outlines {
		// Some runners name a test after its file.
		stem, _, _ := strings.Cut(path.Base(file), ".")
		named := outline.Mentions(test) || test == stem || strings.HasPrefix(test, file)
		switch whole := slices.Contains(round.HeldOut, file); {
		case whole && named, slices.Contains(round.HeldOutTests[file], outline.DefineNamed(test).Name):
			return true
		case whole:
			possible = possible || outline.MayDefine(test) || !outline.HoldsTests
		case named:
			visible = true
		}
	}
	return possible && !visible
}

var sentence = regexp.MustCompile(`(?s).*?(?:[.!?] +|\n|$)`)

// Scrub drops each sentence that holds one of the names.
func (names HeldOutNames) Scrub(text string) string {
	const mark = "\x00"
	for _, name := range names {
		if name != "" {
			text = strings.ReplaceAll(text, name, mark)
		}
	}
	return strings.TrimSpace(sentence.ReplaceAllStringFunc(text, func(words string) string {
		if strings.Contains(words, mark) {
			return words[len(strings.TrimRight(words, "\n")):]
		}
		return words
	}))
}

// Visible returns each criterion's other tests.
func (names HeldOutNames) Visible(proofs []envelope.CriterionTests) (visible []envelope.CriterionTests) {
	for _, proof := range proofs {
		proof.Tests = slices.DeleteFunc(slices.Clone(proof.Tests), func(test string) bool { return slices.Contains(names, test) })
		if len(proof.Tests) > 0 {
			visible = append(visible, proof)
		}
	}
	return visible
}
