package testresult

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// separators are what runners and people put between a test's name and its suite's.
var separators = regexp.MustCompile(`(?:::|[\s_/>›.#:])+`)

// Canonical writes a test's name with one space in place of each separator.
func Canonical(name string) string {
	return strings.TrimSpace(separators.ReplaceAllString(name, " "))
}

// Index finds tests by the names that people and agents give them.
type Index struct {
	tests []Test
	named map[string][]int
}

// NewIndex indexes the named tests among these.
func NewIndex(tests []Test) Index {
	index := Index{tests: tests, named: map[string][]int{}}
	for i, t := range tests {
		if !t.Real() {
			continue
		}
		for _, name := range t.spellings() {
			index.named[name] = append(index.named[name], i)
		}
	}
	return index
}

// spellings are the test's own name and its parents', each with or without what stands before it.
func (t Test) spellings() []string {
	parts := make([]string, len(t.Path))
	for i, part := range t.Path {
		parts[i] = Canonical(part)
	}
	last := len(parts) - 1
	bare := append(slices.Clone(parts[:last]), Canonical(WithoutParameters(t.Path[last])))
	prefixes := t.prefixes()
	var names []string
	for end := 1; end <= len(parts)+1; end++ {
		chain := bare
		if end <= len(parts) {
			chain = parts[:end]
		}
		for start := range chain {
			names = append(names, strings.Join(chain[start:], " "))
		}
		for _, prefix := range prefixes {
			names = append(names, prefix+" "+strings.Join(chain, " "))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// prefixes are the ways to write a test's suite: any tail of its name or of its file's.
func (t Test) prefixes() []string {
	var prefixes []string
	for _, full := range []string{t.Suite, t.File, strings.TrimSuffix(t.File, path.Ext(t.File))} {
		for rest := full; rest != ""; {
			prefixes = append(prefixes, Canonical(rest))
			cut := strings.IndexAny(rest, "/.")
			if cut < 0 {
				break
			}
			rest = rest[cut+1:]
		}
	}
	slices.Sort(prefixes)
	return slices.Compact(prefixes)
}

// Find returns the tests that a name stands for: one test, or all under a parent.
func (x Index) Find(name string) []Test {
	var found, exact []Test
	for _, i := range x.named[Canonical(name)] {
		t := x.tests[i]
		found = append(found, t)
		if t.isSpelled(name) {
			exact = append(exact, t)
		}
	}
	// "a > b" and "a_b" may be two tests.
	if len(exact) > 0 {
		return exact
	}
	return found
}

// isSpelled reports whether a name is the test's to the letter. A table's rows answer to the
// table's name, or a plain test of that name in another file would hide them.
func (t Test) isSpelled(name string) bool {
	own := func(spelling string) bool { return spelling == name || WithoutParameters(spelling) == name }
	return own(t.ID()) || own(t.Name()) || slices.ContainsFunc(t.Path, own) || strings.HasPrefix(t.Name(), name+"/")
}

var qualifiers = regexp.MustCompile(`::| > | › |/`)

// SplitName splits a name into its parents' and its own.
func SplitName(name string) []string { return qualifiers.Split(name, -1) }

// WithoutParameters returns the name that a parameterised case shares with its siblings.
func WithoutParameters(name string) string {
	before, _, found := strings.Cut(name, "[")
	if found && before != "" && strings.HasSuffix(name, "]") {
		return before
	}
	return name
}

// Nearest returns the names of up to limit tests that look most like a name.
func Nearest(tests []Test, name string, limit int) []string {
	wanted := pairsIn(name)
	likeness := map[string]float64{}
	for _, t := range Filter(tests, Test.Real) {
		pairs := pairsIn(t.Name())
		shared := 0
		for pair := range pairs {
			if wanted[pair] {
				shared++
			}
		}
		likeness[t.Name()] = float64(shared) / float64(1+len(pairs)+len(wanted))
	}
	names := slices.SortedFunc(maps.Keys(likeness), func(a, b string) int {
		return cmp.Or(cmp.Compare(likeness[b], likeness[a]), cmp.Compare(a, b))
	})
	return names[:min(len(names), limit)]
}

// pairsIn is the set of neighbouring bytes in a name, whatever its case and separators.
func pairsIn(name string) map[string]bool {
	name = strings.ToLower(Canonical(name))
	pairs := map[string]bool{}
	for i := 1; i < len(name); i++ {
		pairs[name[i-1:i+1]] = true
	}
	return pairs
}
