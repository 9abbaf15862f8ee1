// Package lang says what a language and a test runner must offer.
//
// This package and those below it only read: they run nothing, and never look at the host.
// What is not known is said, never guessed, so a file of an unknown language
// has no mutants and is not treated as some other language's.
package lang

import (
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/measure"
	"proofmill/internal/lang/normal"
	"proofmill/internal/lang/syntax"
)

// Language is all that proofmill knows about one programming language.
type Language interface {
	// Name is as people write it.
	Name() string
	Layout() *Layout
	Projects
	Sources
	Settings
	Quality
}

// Projects finds what there is to set up and to test.
type Projects interface {
	Toolchain() Toolchain
	// Find returns the language's projects in a tree.
	Find(tree *Tree) Found
	// Dependencies maps each package that a manifest asks for to its version as written.
	// A manifest that does not parse asks for nothing; its package manager will complain.
	Dependencies(file string, content []byte) map[string]string
}

// Sources reads the language's source files.
type Sources interface {
	Tokens(file, text string) syntax.Tokens
	// Outline locates the tests in a file.
	Outline(file, text string) Outline
	// Reach says which existing tests an edit to a test file could affect.
	Reach(edit Edit) Reach
	// Dialect is how its code is altered for experiments; nil if it cannot be.
	Dialect() *alter.Dialect
	Idioms() *Idioms
}

// Settings knows the parts of files that decide how tests run.
type Settings interface {
	// Hook returns that part of a file which has other parts too.
	Hook(file, text string) Hook
	// KeepSettings takes back what an edit to a manifest does to the way that tests run.
	KeepSettings(edit Edit) Kept
}

// Quality measures source for the health gate.
type Quality interface {
	// Measured is false of a language for which the rest offer nothing.
	Measured() bool
	// Functions returns the measures that need no other program.
	Functions(file, text string) []measure.Function
	// Imports resolves a file's imports among a repository's sources and manifests.
	Imports(file string, files map[string][]byte) []measure.Import
	Analysers() []measure.Analyser
}

// Toolchain is the program that runs a language's tests.
type Toolchain struct {
	// Version is the command that prints its version.
	Version []string
	// Env is what every command gets.
	Env []string
	// Caches maps variables to the folders of the repository's cache that they name.
	Caches map[string]string
	// BuildsByMtime is set if it takes what is in its cache to be up to date when the sources are older.
	BuildsByMtime bool
	// Library is nil unless it compiles a standard library into its cache.
	Library *Library
}

// Library is a standard library that is compiled once for all repositories.
type Library struct {
	// Folder is the entry of the toolchain's Caches that holds the library.
	Folder string
	// List is a script that prints the parts which the project in its folder needs.
	List string
	// Build is a script that compiles those parts. It runs in a folder that holds only the list, as the file "wanted".
	Build string
}

// Edit is one file before and after a change. A side on which it does not exist is empty.
type Edit struct {
	File          string
	Before, After string
	Added         bool
	// HeldTests is set when the base's run had tests of this file.
	HeldTests bool
}

// Reach is a set of tests: those in a file, in "folder/*" or in "folder/**".
type Reach string

// The smallest and the largest reach.
const (
	NoTests  Reach = ""
	AllTests Reach = "./**"
)

// Hook is the part of a file that decides how tests run.
type Hook struct {
	Text string
	// OwnFolder is set when it governs only the tests beside it, so that it may move with them.
	OwnFolder bool
	// RunsTests is set when it plainly runs those tests and passes their result on.
	RunsTests bool
}

// Kept is a manifest with the base's settings put back.
type Kept struct {
	Content string
	// Keys name the settings that had changed.
	Keys []string
	// Runner names a test runner that now comes from somewhere other than its registry.
	Runner string
}

// Idioms are the ways in which a language's code deals with tests.
type Idioms struct {
	Assertions, Snapshots syntax.Patterns
	// Focus switches the other tests of a suite off.
	Focus syntax.Patterns
	// Loading comes just before the path of a file that the code reads or embeds.
	Loading syntax.Patterns
	// OwnFolder finds the folder of the code itself, from which it loads its own files.
	OwnFolder syntax.Patterns
	// Meddling reaches into a test framework, writes a runner's report or asks whether it is under test.
	Meddling syntax.Patterns
	// Format is what a formatter may change.
	Format normal.Rules
}

// Parser is a language that can tell, with no toolchain, whether a file is well formed.
type Parser interface {
	// Check reports false for a file of which it cannot tell. Its error is nil for one that parses.
	Check(file, text string) (problem *SyntaxError, checked bool)
}

// SyntaxError is the first place at which a file does not parse.
type SyntaxError struct {
	// Line is 0 if it is not known.
	Line    int
	Message string
}

// Eraser is a language whose files have parts that are gone when they run, such as types.
type Eraser interface {
	// Erased returns what is left of a file, or "" if it does not parse.
	Erased(file, text string) string
}

// Caller is a language whose functions can be called with inputs that no test has.
type Caller interface {
	Harness() *calls.Harness
}

// Builder is a language with code that its tests may leave unbuilt.
type Builder interface {
	Builds(change Changeset) []Build
}

// Changeset is a change as a Builder sees it.
type Changeset struct {
	*Repository
	// Changed are the language's source files that differ from the base's.
	Changed []string
	// Unseen are the changed files that exist, and that no test was seen to run.
	Unseen []string
	// Search returns the text of the language's files that hold a word.
	Search func(word string) map[string]string
}

// Build is a command that compiles or parses code, and runs none of it.
type Build struct {
	// What finishes "It does not build …", as in "for windows".
	What string
	// Command starts in the repository's root.
	Command string
	// If, when it is set, is a script that fails if the change cannot affect the build.
	If string
	// Slow is set if it compiles much that the base's cache should keep.
	Slow bool
}
