// Package lab runs experiments on altered copies of a change, to learn what its tests can notice.
//
// What an alteration did is known only beside a control: the same selection, in
// the same checkout, passing without the alteration. The control also bounds the experiment's time and memory.
package lab

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/testcmd"
)

// Lab is one checkout in which experiments follow one another. It is for one goroutine at a time.
type Lab struct {
	*suite.Suite
	*Changes
	// Reuse lets a runner's process serve one experiment after another. See testrun.Run.ReusedProcess.
	Reuse    bool
	checkout *testrun.Checkout
	// isolated gives each experiment a checkout of its own, set up after it was altered.
	isolated bool
	costs    costs
	schema   schema
	// measured has the tests and files that measure has run.
	measured map[string]bool
	cache    map[[sha256.Size]byte]Outcome
}

// New returns a lab, which lasts as long as the pass.
func New(ctx context.Context, pass *judge.Pass) (*Lab, error) {
	s, err := suite.Of(ctx, pass)
	if err != nil {
		return nil, err
	}
	changes, err := Changed.Of(ctx, pass)
	return &Lab{
		Suite: s, Changes: changes, checkout: pass.Checkout(), schema: schema{variants: map[int]placedVariant{}},
		measured: map[string]bool{}, cache: map[[sha256.Size]byte]Outcome{},
	}, err
}

// Fork returns a lab for another goroutine, in a checkout of its own. It starts with this lab's schema and costs, and needs a control of its own.
func (l *Lab) Fork() *Lab {
	fork := *l
	fork.checkout, fork.costs, fork.schema.variants = l.Checkout(), slices.Clone(l.costs), maps.Clone(l.schema.variants)
	fork.measured, fork.cache = maps.Clone(l.measured), map[[sha256.Size]byte]Outcome{}
	return &fork
}

// Texts maps paths to what an experiment puts in them.
type Texts map[string]string

// Altered returns one file with some splices. Its true text follows in comments, so a test that searches the file sees no difference.
func Altered(source *alter.Source, splices []alter.Splice) Texts {
	return Texts{source.Path: source.Apply(splices) + source.Commented(source.Text)}
}

// Outcome is an experiment's run.
type Outcome struct {
	*testrun.Run
	// Reached has the probes that were reached, by id.
	Reached map[string][]Hit
}

// Hit is the test that was running when a probe was reached, as far as the probe could tell.
type Hit struct {
	// Place is the test's file or folder, or is empty.
	Place string
	// Name is the test's name, or is empty.
	Name string
}

// Entered reports whether a variant's copy of its function ran.
func (o Outcome) Entered(number int) bool { return o.Reached[alter.VariantProbe(number)] != nil }

// HasWaitingRunner reports whether the next experiment will be quick, since its runner need not start.
func (l *Lab) HasWaitingRunner() bool { return l.checkout.HasWaitingRunner() }

// Try runs a selection on a tree with some files altered. It runs each experiment once.
func (l *Lab) Try(ctx context.Context, tree string, texts Texts, selection testcmd.Selection) (Outcome, error) {
	return l.TryVersion(ctx, Version{Tree: tree, Texts: texts}, selection)
}

// Version is the code that an experiment runs.
type Version struct {
	Tree string
	// Texts replace some of the tree's files.
	Texts Texts
	// Chosen is the number of the variant that runs, if the tree is the schema. Zero chooses none.
	Chosen int
}

// Plain is the version with no mutant in it.
func (v Version) Plain() Version { return Version{Tree: v.Tree} }

func (l *Lab) experimentOn(version Version, selection testcmd.Selection, limits testrun.Limits) testrun.Experiment {
	experiment := testrun.Experiment{Tree: version.Tree, Files: version.Texts, Tests: selection, Reuse: l.Reuse, Limits: limits}
	if version.Tree == l.schema.tree {
		experiment.Given, experiment.SameCode = map[string]string{chosen: strconv.Itoa(version.Chosen)}, true
	}
	return experiment
}

// TryVersion is Try for any version.
func (l *Lab) TryVersion(ctx context.Context, version Version, selection testcmd.Selection) (Outcome, error) {
	plain, err := json.Marshal([]any{version, selection, l.isolated, l.Reuse})
	if err != nil {
		return Outcome{}, err
	}
	key := sha256.Sum256(plain)
	if outcome, cached := l.cache[key]; cached {
		return outcome, nil
	}
	outcome, err := l.Retry(ctx, version, selection)
	if err == nil {
		l.cache[key] = outcome
	}
	return outcome, err
}

// Retry runs an experiment whether or not it has run before.
func (l *Lab) Retry(ctx context.Context, version Version, selection testcmd.Selection) (Outcome, error) {
	experiment := l.experimentOn(version, selection, l.costs.limitsFor(selection))
	outcome, err := l.run(ctx, experiment)
	if err != nil || !outcome.OutOfMemory {
		return outcome, err
	}
	if err := l.measure(ctx, experiment); err != nil {
		return Outcome{}, err
	}
	// A small rise is only the difference between two runs.
	if wider := l.costs.limitsFor(selection); wider.Memory > experiment.Limits.Memory+spareMemory/2 {
		experiment.Limits = wider
		return l.run(ctx, experiment)
	}
	return outcome, nil
}

// measure runs an experiment's tests with only a comment added to its files, once.
// A control may have run other tests, or have had less to compile, and a mutant must not be killed for that.
func (l *Lab) measure(ctx context.Context, experiment testrun.Experiment) error {
	key := fmt.Sprintf("%#v %q", experiment.Tests, slices.Sorted(maps.Keys(experiment.Files)))
	if l.measured[key] {
		return nil
	}
	l.measured[key] = true
	commented := Texts{}
	for name := range experiment.Files {
		if dialect := l.Paths.Of(name).Dialect(); dialect != nil {
			commented[name] = l.Text(l.After[name]) + dialect.Commented("unaltered")
		}
	}
	limits := testrun.Limits{Time: experiment.Limits.Time, Memory: testrun.MeasureOnly}
	plain, err := l.run(ctx, testrun.Experiment{Tree: l.Judged, Files: commented, Tests: experiment.Tests, Limits: limits})
	if err == nil {
		l.costs.note(experiment.Tests, cost{memory: plain.PeakMemory})
	}
	return err
}

// The names of the values to which probes append, and from which a schema reads its choice.
const (
	trace  = "trace"
	chosen = "chosen"
)

var valueFiles = strings.NewReplacer(alter.TraceMark, testrun.ValueFile(trace), alter.ChosenMark, testrun.ValueFile(chosen))

func withValueFiles(texts Texts) Texts {
	files := Texts{}
	for name, text := range texts {
		files[name] = valueFiles.Replace(text)
	}
	return files
}

func (l *Lab) run(ctx context.Context, experiment testrun.Experiment) (Outcome, error) {
	if l.isolated {
		if err := l.checkout.Close(); err != nil {
			return Outcome{}, err
		}
		l.checkout = l.Checkout()
	}
	experiment.Files, experiment.Collect, experiment.SetUp = withValueFiles(experiment.Files), []string{trace}, l.isolated
	seen, err := l.checkout.Try(ctx, experiment)
	return Outcome{Run: seen.Run, Reached: readTrace(seen)}, err
}

// readTrace gives each place from the repository's root, which the probes saw at another path.
func readTrace(observed testrun.Observation) map[string][]Hit {
	reached := map[string][]Hit{}
	seen := map[string]bool{}
	for line := range strings.Lines(observed.Values[trace]) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) != 3 || seen[line] {
			continue
		}
		seen[line] = true
		reached[fields[0]] = append(reached[fields[0]], Hit{Place: observed.Relative(fields[1]), Name: fields[2]})
	}
	return reached
}
