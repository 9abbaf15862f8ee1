package behaviour

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/lang"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/syntax"
)

// file is one version of a source file.
type file struct {
	*alter.Source
	harness *calls.Harness
	// callables are by the function's index in the file. Anonymous functions and tests have none.
	callables map[int]calls.Callable
	// indexes lists the keys of callables in order.
	indexes []int
	// edit is nil unless this is the head's version of a changed file.
	edit *lab.File
}

// changes reports whether a token is on a changed line. A string may be on many.
func (f *file) changes(token int) bool {
	for more := range strings.Count(f.Tokens[token].Text, "\n") + 1 {
		if f.edit != nil && f.edit.Changes(f.Line(token)+more) {
			return true
		}
	}
	return false
}

// numberNamesakes tells apart functions that have one key, such as the methods of an enum's constants.
// If their number differs between the versions, none is matched.
func (f *file) numberNamesakes() {
	namesakes := map[string][]int{}
	for _, i := range f.indexes {
		namesakes[keyOf(f.callables[i])] = append(namesakes[keyOf(f.callables[i])], i)
	}
	for _, indexes := range namesakes {
		for n, i := range indexes {
			if c := f.callables[i]; len(indexes) > 1 {
				c.Overload += fmt.Sprint(" ", n, "/", len(indexes))
				f.callables[i] = c
			}
		}
	}
}

// find returns the function that has a key, if the file exists.
func (f *file) find(key string) (index int, found bool) {
	if f == nil {
		return 0, false
	}
	at := slices.IndexFunc(f.indexes, func(i int) bool { return keyOf(f.callables[i]) == key })
	if at < 0 {
		return 0, false
	}
	return f.indexes[at], true
}

// keyOf is the same for a function in both versions of a file.
func keyOf(c calls.Callable) string { return c.Owner + " " + c.Name + " " + c.Overload }

func holdsWord(tokens syntax.Tokens, words map[string]bool) bool {
	return slices.ContainsFunc(tokens, func(token syntax.Token) bool { return token.Kind == syntax.Word && words[token.Text] })
}

// code reads the source of both versions.
type code struct {
	*judge.Pass
	changed []*lab.File
	files   map[git.Entry]*file
}

func readCode(ctx context.Context, pass *judge.Pass) (*code, error) {
	changes, err := lab.Changed.Of(ctx, pass)
	if err != nil {
		return nil, err
	}
	c := &code{Pass: pass, files: map[git.Entry]*file{}}
	for _, changed := range changes.Files {
		if c.canCall(changed.File) && !changed.TooComplex {
			c.changed = append(c.changed, changed)
		}
	}
	return c, nil
}

func (c *code) canCall(name string) bool {
	_, can := c.Paths.Of(name).(lang.Caller)
	return can && c.Paths.IsSourceCode(name) && !config.Matches(c.Bench.Config.BehaviourDiff.Skip, name)
}

// read returns nil for a file that is not there, or that cannot be parsed.
func (c *code) read(entry git.Entry) *file {
	if known, has := c.files[entry]; has || entry.Blob == "" {
		return known
	}
	language, text := c.Paths.Of(entry.Path), c.Text(entry)
	caller, can := language.(lang.Caller)
	source := language.Dialect().Read(entry.Path, text, 0)
	if c.files[entry] = nil; !can || source == nil || source.TooComplex {
		return nil
	}
	f := &file{Source: source, harness: caller.Harness(), callables: map[int]calls.Callable{}}
	inline := c.Paths.InlineTests(entry.Path, text)
	for i, function := range source.Functions {
		line := source.Line(function.Start)
		isTest := slices.ContainsFunc(inline, func(test lang.InlineTest) bool { return test.FirstLine <= line && line <= test.LastLine })
		if function.Name != "" && !isTest && (f.harness.Reaches == nil || f.harness.Reaches(source, function)) {
			f.callables[i], f.indexes = f.harness.Describe(source, function), append(f.indexes, i)
		}
	}
	if at := slices.IndexFunc(c.changed, func(changed *lab.File) bool { return c.After[changed.File] == entry }); at >= 0 {
		f.edit = c.changed[at]
	}
	f.numberNamesakes()
	c.files[entry] = f
	return f
}

// mentions reports whether a text holds a whole word.
func mentions(text, word string) bool {
	return strings.Contains(text, word) && slices.Contains(strings.FieldsFunc(text, syntax.IsNotWordPart), word)
}
