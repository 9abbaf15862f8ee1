package lab

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/workspace"
)

// Past these sizes, in bytes, compiling the copies of a function takes longer than compiling it again.
const (
	maxVariant = 16 << 10
	maxSchema  = 512 << 10
)

// maxSchemaBuilds allows for a compiler that reports one class of errors at a time.
const maxSchemaBuilds = 4

// schema is the judged tree with probes and many mutants compiled in, of which an experiment chooses one while it runs.
type schema struct {
	// variants are by their numbers.
	variants map[int]placedVariant
	size     int
	// tree holds texts. It is empty until they have been written.
	tree  string
	texts Texts
}

type placedVariant struct {
	alter.Variant
	file *File
}

// CompileIn asks for a mutant to be in the schema, before the first control. It returns the variant's number, or zero if there can be none.
func (l *Lab) CompileIn(file *File, mutant alter.Mutant) int {
	size := file.Source.VariantSize(mutant)
	if size == 0 || size > maxVariant || l.schema.size+size > maxSchema {
		return 0
	}
	number := len(l.schema.variants) + 1
	l.schema.variants[number] = placedVariant{alter.Variant{Mutant: mutant, Number: number}, file}
	l.schema.size += size
	return number
}

// Choosing returns the version in which a variant runs. It is false if the variant is not in the schema, as one that does not build is not.
func (l *Lab) Choosing(number int) (Version, bool) {
	_, has := l.schema.variants[number]
	return Version{Tree: l.schema.tree, Chosen: number}, has && l.schema.tree != "" && !l.isolated
}

// controlOfSchema takes variants out of the schema until a selection passes on it. What is left out is tried by itself, as any mutant can be.
func (l *Lab) controlOfSchema(ctx context.Context, selection testcmd.Selection, passes func(*testrun.Run) bool) (Control, error) {
	mayReuse := l.Reuse
	for builds := 0; builds < maxSchemaBuilds && len(l.schema.variants) > 0 && !l.isolated; builds++ {
		started := time.Now()
		err := l.writeSchema(ctx)
		if _, failed := errors.AsType[*workspace.SetupError](err); failed {
			break
		}
		if err != nil {
			return Control{}, err
		}
		control, err := l.runControl(ctx, Version{Tree: l.schema.tree}, selection, passes)
		if err != nil || control.Holds {
			control.Traced, control.OnSchema = true, true
			l.costs.note(selection, cost{time.Since(started), control.PeakMemory})
			return control, err
		}
		if !l.schema.dropBlamed(control.Run) {
			if !control.MayStay {
				break
			}
			l.Reuse = false
		}
	}
	clear(l.schema.variants)
	l.Reuse = mayReuse
	return Control{}, nil
}

func (l *Lab) writeSchema(ctx context.Context) (err error) {
	s := &l.schema
	if s.tree != "" {
		return nil
	}
	variants := map[*File][]alter.Variant{}
	for _, number := range slices.Sorted(maps.Keys(s.variants)) {
		placed := s.variants[number]
		variants[placed.file] = append(variants[placed.file], placed.Variant)
	}
	s.texts = l.controlTexts(func(file *File) []alter.Splice { return append(file.Source.Schema(variants[file]), file.probes()...) })
	s.tree, err = l.checkout.Write(ctx, l.Judged, withValueFiles(s.texts))
	return err
}

// dropBlamed takes out the variants at whose lines a failed run points, and reports whether there were any.
func (s *schema) dropBlamed(run *testrun.Run) bool {
	output := run.Output
	for _, failure := range run.Failures() {
		output += "\n" + failure.Output
	}
	var own, beside []int
	for name, text := range s.texts {
		inCopies, inBodies := alter.Blame(text, suite.LinesNamed(output, name))
		own, beside = append(own, inCopies...), append(beside, inBodies...)
	}
	if len(own) == 0 {
		own = beside
	}
	for _, number := range own {
		delete(s.variants, number)
		s.tree = ""
	}
	return len(own) > 0
}
