package behaviour

import (
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/judge/lab"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/parsed"
)

// export is a public name. Only a function has more than a Name.
type export struct {
	calls.Callable
	isFunction bool
	in         *file
	line       int
}

// unshipped matches the folders whose code is read or run, and never imported by a project's users.
var unshipped = regexp.MustCompile(`(^|/)examples/|^(example|benchmarks?|benches|docs?|scripts)/`)

func (f *file) exposure() calls.Exposure {
	if unshipped.MatchString(f.Path) {
		return calls.Hidden
	}
	return f.harness.Exposure(f.Source)
}

func (f *file) exports() (found []export) {
	if f == nil {
		return nil
	}
	named := map[string]bool{}
	for _, i := range f.indexes {
		if c := f.callables[i]; c.Public {
			named[c.Name], found = !c.Constructs, append(found, export{c, true, f, f.Line(c.Start)})
		}
	}
	// A name in the block of another is a member of that one.
	owner, block := "", parsed.Span{}
	names := append(slices.Sorted(slices.Values(f.harness.Names(f.Source))), len(f.Tokens))
	for i, token := range names[:len(names)-1] {
		e := export{in: f, line: f.Line(token)}
		if e.Name = f.Tokens[token].Text; block.Holds(token) {
			e.Owner = owner
		} else {
			owner, block = e.Name, f.Inside(f.Find(parsed.Span{Start: token, End: names[i+1]}, "{", ";", "="))
		}
		if !named[e.Name] {
			named[e.Name], found = true, append(found, e)
		}
	}
	return found
}

// removed lists the public names that are gone, or can no longer be called as before. It reads the source, and runs nothing.
func (c *code) removed() (differences []Difference) {
	now := map[string][]export{}
	for _, changed := range c.changed {
		for _, e := range c.read(c.After[changed.File]).exports() {
			now[e.Name] = append(now[e.Name], e)
		}
	}
	for _, changed := range c.changed {
		old := c.read(c.Before[changed.File])
		if old == nil || old.exposure() == calls.Hidden {
			continue
		}
		exports := old.exports()
		for _, e := range exports {
			// The members of a type that is gone are no news.
			ownerIsGone := len(now[e.Owner]) == 0 && slices.ContainsFunc(exports, func(other export) bool { return other.Name == e.Owner })
			if after := c.fateOf(e, changed, now[e.Name]); after != "" && !ownerIsGone && !c.isInternal(e, old) && len(differences) < maxListed {
				differences = append(differences, Difference{
					Kind: Removed, Call: old.harness.Title(e.Callable), Before: e.signature(), After: after,
					Path: changed.File, Line: c.placeOf(e, changed), function: e.Name, public: true,
				})
			}
		}
	}
	return differences
}

// fateOf is empty for a name that can be used as before, wherever it now stands.
func (c *code) fateOf(e export, changed *lab.File, namesakes []export) string {
	now := c.read(c.After[changed.File])
	stays := slices.ContainsFunc(namesakes, func(other export) bool { return other.in == now })
	// It may have moved, but not to where fewer can reach it.
	namesakes = slices.DeleteFunc(slices.Clone(namesakes), func(other export) bool { return other.in != now && (stays || other.in.exposure() < e.in.exposure()) })
	own := slices.DeleteFunc(slices.Clone(namesakes), func(other export) bool {
		return other.isFunction && other.Owner != e.Owner || e.Constructs && !other.Constructs
	})
	if slices.ContainsFunc(own, func(other export) bool {
		return !e.isFunction || !other.isFunction || other.standsFor(e)
	}) {
		return ""
	}
	if len(own) > 0 {
		return own[0].signature()
	}
	if _, private := now.find(keyOf(e.Callable)); private {
		return "is not public"
	}
	// It may be imported, inherited or aliased.
	if e.MayOverride || len(namesakes) > 0 || now != nil && holdsWord(now.Tokens, map[string]bool{e.Name: true}) || now == nil && changed.After != "" {
		return ""
	}
	if now.wildcards() > e.in.wildcards() {
		return ""
	}
	return "is gone"
}

// wildcards counts the places where a file passes on names that it does not list.
func (f *file) wildcards() (count int) {
	for i := 0; f != nil && i+1 < len(f.Tokens); i++ {
		if slices.Contains(f.harness.Wildcards, [2]string{f.Tokens[i].Text, f.Tokens[i+1].Text}) {
			count++
		}
	}
	return count
}

// isInternal is true of a name that the project's other files used, and that the change takes out of them too.
func (c *code) isInternal(e export, old *file) bool {
	return old.exposure() == calls.Importable && slices.ContainsFunc(c.changed, func(other *lab.File) bool {
		user := c.read(c.Before[other.File])
		return user != nil && user != old && user.exposure() != calls.Published && mentions(other.Before, e.Name)
	})
}

func (c *code) placeOf(e export, changed *lab.File) int {
	now := c.read(c.After[changed.File])
	if i, stays := now.find(keyOf(e.Callable)); stays {
		return now.Line(now.Functions[i].Start)
	}
	return min(e.line, strings.Count(changed.After, "\n"))
}
