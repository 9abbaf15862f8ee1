package alter

import (
	"cmp"
	"slices"
	"strings"

	"proofmill/internal/lang/parsed"
)

// Splice replaces the bytes from Start to End.
type Splice struct {
	Start, End int
	With       string
	// Closes is set on the second half of a pair, so that pairs nest.
	Closes bool
}

// Apply returns a text with some splices made. A splice that overlaps an earlier one is left out.
func Apply(text string, splices []Splice) string {
	var opening, closing []Splice
	for _, splice := range splices {
		if splice.Closes {
			closing = append(closing, splice)
		} else {
			opening = append(opening, splice)
		}
	}
	slices.Reverse(closing)
	splices = slices.Concat(closing, opening)
	slices.SortStableFunc(splices, func(a, b Splice) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var altered strings.Builder
	done := 0
	for _, splice := range splices {
		if splice.Start >= done {
			altered.WriteString(text[done:splice.Start] + splice.With)
			done = splice.End
		}
	}
	return altered.String() + text[done:]
}

// nameHelper puts the helper's name into a dialect's code. It must not be given text of the source.
func (s *Source) nameHelper(code string) string {
	return strings.ReplaceAll(code, "HELPER", s.HelperName())
}

// Apply returns the altered file, with its helper if a splice uses that.
func (s *Source) Apply(splices []Splice) string {
	name := s.HelperName()
	if s.Helper != nil && slices.ContainsFunc(splices, func(splice Splice) bool { return strings.Contains(splice.With, name) }) {
		splices = slices.Concat(s.Helper(s), splices)
	}
	return Apply(s.Text, splices)
}

// Insert puts code before a token.
func (s *Source) Insert(token int, code string) Splice {
	return Splice{Start: s.Tokens[token].Offset, End: s.Tokens[token].Offset, With: code}
}

// Append puts code at the end of the file.
func (s *Source) Append(code string) Splice {
	return Splice{Start: len(s.Text), End: len(s.Text), With: "\n" + code + "\n"}
}

// Replace puts code in place of a span.
func (s *Source) Replace(span parsed.Span, code string) Splice {
	return Splice{Start: s.Tokens[span.Start].Offset, End: s.Tokens[span.End-1].End(), With: code}
}

// Wrap puts code around a span.
func (s *Source) Wrap(span parsed.Span, before, after string) []Splice {
	if span.Empty() {
		return nil
	}
	end := s.Tokens[span.End-1].End()
	return []Splice{s.Insert(span.Start, before), {Start: end, End: end, With: after, Closes: true}}
}

// fill puts a dialect's format in place of a span, which stays where the format has %s.
func (s *Source) fill(span parsed.Span, format string) []Splice {
	before, after, keeps := strings.Cut(s.nameHelper(format), "%s")
	if !keeps {
		return []Splice{s.Replace(span, before)}
	}
	return s.Wrap(span, before, after)
}
