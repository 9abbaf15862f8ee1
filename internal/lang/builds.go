package lang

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
