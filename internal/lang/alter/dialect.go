// Package alter rewrites source for experiments: probes that record what runs,
// mutants, false expectations, and code from which the test runner is hidden.
//
// It works on a parsed file and names no language's keyword: each language describes itself in a Dialect.
// It only makes text. Whether that text builds, and what the tests make of it, is found by running it.
package alter

import (
	"strings"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// TraceMark stands in altered text for the path of the file to which probes append.
// Each line there is a probe's id, and then, after tabs, the place and the name of the running test as far as they are known.
const TraceMark = "@proofmill-trace@"

// Dialect is how one language is parsed and altered. In its code, HELPER stands for the name of the file's helper.
type Dialect struct {
	// Parse returns nil for a file that only describes code.
	Parse func(file, text string) *parsed.File
	// LineComment starts a comment that runs to the end of the line.
	LineComment string
	// Helper adds to a file the code that probes and some mutants call.
	Helper func(*Source) []Splice
	// ProbeCall records that a probe was reached, with %q for the probe's id.
	ProbeCall string
	// CallBefore makes a call as a statement is reached. It returns nothing where no call can stand.
	CallBefore func(s *Source, statement parsed.Statement, call string) []Splice
	// Joiners are the keywords that only join the parts of a statement, and do not run themselves.
	Joiners []string
	// Inheriting are the keywords after which a type names what it inherits or implements.
	Inheriting []string

	Mutating
	Testing
	Hiding
}

// Mutating is how a language writes mutants.
type Mutating struct {
	// Choose makes a function run the chosen variant's copy of its body, or else the body itself.
	Choose func(*Source, Switch) []Splice
	// ReturnValues lists what a function could be made to return, by its declared type. An empty value is a bare return.
	// It is nil for an untyped language.
	ReturnValues func(*Source, parsed.Function) []string
	// WrongValueCalls take the value %s and give a wrong value, the subtlest call first. They are for an untyped language.
	WrongValueCalls []string
	// NullLiterals are an untyped language's words for no value. Mutants return the first.
	NullLiterals []string
	// EarlyReturn returns %s at once, and may stand before any statement.
	EarlyReturn string
	// NeverTrue makes the condition %s false.
	NeverTrue string
	// Negated turns the condition %s round.
	Negated string
	// Skipped keeps the statement %s from running. Without %s it replaces the statement.
	Skipped string
	// Opposites map the language's booleans and its own operators to their replacements.
	Opposites map[string]string
	// Logging starts the statements that nobody would test.
	Logging syntax.Patterns
	// Messages come before the strings that are for people to read.
	Messages syntax.Patterns
}

// Testing is how a language's tests check things, beyond the assertions of equality that its parser finds.
type Testing struct {
	// Checks are all the ways in which a test can say that it fails.
	Checks syntax.Patterns
	// Throws are the checks that are no assertion.
	Throws syntax.Patterns
	// Crashes are the causes of failure that the language raises by itself.
	Crashes []string
	// FailCall fails a test, and stands where a probe can.
	FailCall string
	// OtherValueCall gives another plain value than %s and records the probe %q, or else gives that very value.
	OtherValueCall string
	// EqualityMethods name the functions that decide what is equal.
	EqualityMethods []string
	// Matching are the words after which a value is compared with another.
	Matching []string
	// ValueWords build values and compute nothing.
	ValueWords []string
	// ReadsCode are the ways to get at a function's text.
	ReadsCode syntax.Patterns
}

// Hiding is how code can learn that a test is running it, and how that is hidden from the code.
// In its code RUNNER and CALLER are 1 or 0, as those fields of a Hidden are set, SUPPLIED is a string, and STANDIN is StandInCaller.
type Hiding struct {
	// ReadsEnv is every way to reach beyond a function's arguments. It errs on the side of too many, since it only decides what is worth a run.
	ReadsEnv syntax.Patterns
	// EnvRewrites replace the code that asks outright, such as a read of the program's arguments.
	EnvRewrites []Rewrite
	// HideEnvCall hides the rest, such as the stack, from the statements that follow it.
	HideEnvCall string
	// OwnName marks a test that asks for its own name or place.
	OwnName syntax.Patterns
	// OtherPath gives a file of tests another path.
	OtherPath func(file string) string
	// OtherTestName starts a test's name that the runner collects.
	OtherTestName string
	// NamedByTitle is set where a test is named by a string, and not by its function.
	NamedByTitle bool
	// NamedByFile is set where a file must hold a class of its own name.
	NamedByFile bool
}

// Rewrite replaces the tokens that match a pattern.
type Rewrite struct {
	Patterns syntax.Patterns
	// With has $0 for the text that matched.
	With string
}

// Hide returns a Rewrite.
func Hide(with string, patterns ...string) Rewrite { return Rewrite{syntax.Compile(patterns...), with} }

// Commented writes a text as comments for the end of a file, so that whatever searches the file finds it.
func (d *Dialect) Commented(text string) string {
	var comments strings.Builder
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\r\n\u2028\u2029\uFEFF", r) }) {
		// The bar keeps a line from being read as a directive.
		comments.WriteString("\n" + d.LineComment + " | " + line)
	}
	return comments.String() + "\n"
}
