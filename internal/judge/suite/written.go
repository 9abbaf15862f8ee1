package suite

import (
	"path"
	"slices"
	"strings"
	"sync"

	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testresult"
)

// writing is how a test is written, whatever its file, its name and its layout.
type writing struct {
	// code is the test's definition, or its whole file where that does not write its name out.
	code string
	// cases is the rest of its name, which tells apart the tests that share that code.
	cases string
}

// writings remembers what was read of tests. It is safe for concurrent use.
type writings struct {
	// forms has the normal form of each definition, by its formKey.
	forms     sync.Map
	indexOnce sync.Once
	// left has the base's tests in changed files.
	left map[writing][]testresult.Test
}

type formKey struct {
	file git.Entry
	name string
}

func (s *Suite) writingOf(test testresult.Test, files map[string]git.Entry) writing {
	entry := files[test.File]
	var definition lang.Definition
	if test.Real() {
		definition = s.Outline(entry).Define(test.Path)
	}
	key := formKey{entry, definition.Name}
	code, known := s.forms.Load(key)
	if !known {
		text := definition.Code
		if text == "" {
			text = s.Text(entry)
		}
		code = lang.Nameless(s.Paths.Form(test.File, text), definition.Name).String()
		s.forms.Store(key, code)
	}
	w := writing{code: code.(string)}
	if test.Real() {
		whole := strings.Join(test.Path, "\x00")
		if w.cases = whole; definition.Name != "" {
			w.cases = whole[max(strings.Index("\x00"+whole, "\x00"+definition.Name), 0)+len(definition.Name):]
		}
	}
	return w
}

// Formers lists the base's tests that a test of the head may be: the one with its ID,
// or else those that were moved or renamed and are written as it is.
func (s *Suite) Formers(test testresult.Test) []testresult.Test {
	if old, existed := s.OnBase.Get(test); existed {
		return []testresult.Test{old}
	}
	if !s.Touches(test.File) {
		return nil
	}
	s.indexOnce.Do(s.indexLeft)
	return testresult.Filter(s.left[s.writingOf(test, s.After)], func(old testresult.Test) bool { return !s.isCopied(old, test) })
}

// isCopied is true of an old test that still stands where it did, apart from a new one that is written as it is.
func (s *Suite) isCopied(old, now testresult.Test) bool {
	if old.File == now.File {
		stands := s.Outline(s.After[old.File]).Define(old.Path)
		return stands.Name != "" && stands.Name != s.Outline(s.After[now.File]).Define(now.Path).Name
	}
	return s.writingOf(old, s.Before) == s.writingOf(old, s.After)
}

// Alike lists the base's tests in changed files that are written as one of them is.
func (s *Suite) Alike(old testresult.Test) []testresult.Test {
	s.indexOnce.Do(s.indexLeft)
	return s.left[s.writingOf(old, s.Before)]
}

func (s *Suite) indexLeft() {
	s.left = map[writing][]testresult.Test{}
	for _, test := range s.OnBase.Tests {
		if !s.Touches(test.File) {
			continue
		}
		if w := s.writingOf(test, s.Before); w.code != "" {
			s.left[w] = append(s.left[w], test)
		}
	}
}

// WrittenAlike reports whether a test of the head is written as one of the base, but for its name and its layout.
func (s *Suite) WrittenAlike(old, now testresult.Test) bool {
	return s.writingOf(old, s.Before).code == s.writingOf(now, s.After).code
}

// Renames returns the names that a test of the head uses in place of those of a test of the base, if no more has changed.
func (s *Suite) Renames(old, now testresult.Test) (map[string]string, bool) {
	return lang.Renames(s.writingOf(old, s.Before).code, s.writingOf(now, s.After).code)
}

// Unchanged reports whether a test of the head is written as it was on the base, wherever it stood.
func (s *Suite) Unchanged(test testresult.Test) bool {
	formers := s.Formers(test)
	if len(formers) == 0 {
		return false
	}
	old := formers[0]
	switch {
	case !test.Real():
		return true
	case test.File == "":
		mentions := func(c git.Change) bool { return c.Old.Blob != "" && s.Outline(c.Old).Mentions(test.Name()) }
		return !slices.ContainsFunc(s.Changed(s.Paths.IsTest), mentions)
	case s.Before[old.File].Blob == s.After[test.File].Blob, s.WrittenAlike(old, test):
		return true
	}
	return s.Was(old) == "" && s.Is(test) == "" && lang.OnlyAdds(s.Text(s.Before[old.File]), s.Text(s.After[test.File]))
}

// Position is the stretch of a test's code that stands on one line, counted in tokens of its normal form.
type Position struct{ From, To int }

// Overlaps is true of two lines that hold some of the same code.
func (p Position) Overlaps(other Position) bool { return p.From < other.To && other.From < p.To }

// PositionOf finds a line of a file in a test's code, so that it can be found again once that is reformatted.
func (s *Suite) PositionOf(test testresult.Test, file git.Entry, line int) Position {
	outline := s.Outline(file)
	text := outline.Define(test.Path).Code
	if text == "" {
		text = outline.Text
	}
	before, _, found := strings.Cut(outline.Text, strings.TrimSuffix(text, "\n"))
	if !found {
		return Position{}
	}
	form := s.Paths.Form(test.File, text)
	upTo := func(line int) int {
		i, _ := slices.BinarySearchFunc(form, line, func(t syntax.Token, line int) int { return t.Line - line })
		return i
	}
	line -= strings.Count(before, "\n")
	return Position{upTo(line), upTo(line + 1)}
}

// Names lists the ways in which a runner's output may refer to a test, the longest first.
func Names(test testresult.Test) []string {
	base := path.Base(test.File)
	return []string{test.File, strings.Join(test.Path, "::"), test.Path[len(test.Path)-1], base, strings.TrimSuffix(base, path.Ext(base))}
}
