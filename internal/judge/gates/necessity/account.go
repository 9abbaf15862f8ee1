package necessity

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/lang/alter"
)

// Account is what the tests make of each changed line of source.
type Account struct {
	// Changed counts the changed lines that have coverage data.
	Changed int `json:"changed"`
	// NotRun lists the changed lines that no test runs.
	NotRun []Line `json:"not_run,omitempty"`
	// Unmeasured are the files for which there is no coverage.
	Unmeasured []string `json:"unmeasured,omitempty"`
	Mutants    []Mutant `json:"faults,omitempty"`
}

// Line is one line of a file.
type Line struct {
	Path   string `json:"path"`
	Number int    `json:"line"`
}

// Outcome is what became of a mutant. Only Caught is to the tests' credit.
type Outcome string

// The outcomes of a mutant.
const (
	Caught   Outcome = "caught"
	Missed   Outcome = "missed"
	NotRun   Outcome = "not run"
	NotBuilt Outcome = "did not build"
	Untried  Outcome = "untried"
)

// Mutant is a small bug that was put into a changed line.
type Mutant struct {
	Line
	Kind    string  `json:"kind"`
	Before  string  `json:"before"`
	After   string  `json:"after"`
	Outcome Outcome `json:"outcome"`
	// Kept is set when it was caught on an earlier commit, and not tried again.
	Kept bool `json:"kept,omitempty"`
	// Old is set when it alters a string that the line had before the change.
	Old bool `json:"old,omitempty"`
}

// IsSame tells mutants apart by their text, since other edits move lines.
func (m Mutant) IsSame(other Mutant) bool {
	return m.Path == other.Path && m.Before == other.Before && m.After == other.After
}

// reworded matches the start of a sentence or a label, as a mutant leaves it.
var reworded = regexp.MustCompile(`(["'` + "`" + `])X(\p{Lu}\p{Ll})`)

// OnlyRewords reports whether the mutant changes no more than words that people read.
func (m Mutant) OnlyRewords() bool {
	return m.After != m.Before && reworded.ReplaceAllString(m.After, "$1$2") == m.Before
}

var (
	migrationPath = regexp.MustCompile(`(?:^|/)(?:migrations?|alembic)/`)
	// columnSize matches a database column's size, with what comes before it as its first group.
	columnSize = regexp.MustCompile(`\b((?:String|Unicode|VARCHAR|CHAR|STRING|varchar)\((?:length=)?|Column\(.*\blength\s*[=:]\s*)\d+`)
)

// OnlyRedeclares reports whether the mutant changes no more than a column's size, or a constant of a migration,
// such as its id or an index's name. A test could catch that only by repeating the line.
func (m Mutant) OnlyRedeclares() bool {
	withoutSizes := func(code string) string { return columnSize.ReplaceAllString(code, "$1") }
	return m.Kind == alter.Constant.String() && (migrationPath.MatchString(m.Path) || withoutSizes(m.Before) == withoutSizes(m.After))
}

func (m Mutant) place() string { return fmt.Sprintf("%s:%d", m.Path, m.Number) }

// Diff shows the mutant in the manner of a patch.
func (m Mutant) Diff() string {
	return judge.Diff(m.Before, m.After)
}

// With lists the mutants of one outcome.
func (a *Account) With(outcome Outcome) []Mutant {
	var mutants []Mutant
	for _, mutant := range a.Mutants {
		if mutant.Outcome == outcome {
			mutants = append(mutants, mutant)
		}
	}
	return mutants
}

// String is the account in one line, such as "14 of 15 changed lines run; 11 of 12 mutants caught".
func (a *Account) String() string {
	var parts []string
	if a.Changed > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s run", a.Changed-len(a.NotRun), judge.Plural(a.Changed, "changed line")))
	}
	if len(a.Unmeasured) > 0 {
		parts = append(parts, "no coverage for "+judge.Plural(len(a.Unmeasured), "file"))
	}
	var others []string
	if kept := slices.DeleteFunc(a.With(Caught), func(m Mutant) bool { return !m.Kept }); len(kept) > 0 {
		others = append(others, fmt.Sprint(len(kept), " kept from the last commit"))
	}
	for _, outcome := range []Outcome{NotRun, NotBuilt, Untried} {
		if n := len(a.With(outcome)); n > 0 {
			others = append(others, fmt.Sprint(n, " ", outcome))
		}
	}
	mutants := fmt.Sprintf("%d of %s caught", len(a.With(Caught)), judge.Plural(len(a.Mutants), "mutant"))
	switch {
	case len(a.Mutants) == 0:
		mutants = "no mutant to try"
	case len(others) > 0:
		mutants += " (" + strings.Join(others, ", ") + ")"
	}
	return strings.Join(append(parts, mutants), "; ")
}
