package parsed

import (
	"slices"
	"strings"

	"proofmill/internal/lang/syntax"
)

// Brackets is a file's tokens, with each bracket paired. The pieces of a template string enclose the code between them.
type Brackets struct {
	Tokens syntax.Tokens
	// partners has each bracket's other half, and any other token's own index.
	partners []int32
	// onStep is nil unless a Reader is counting its work.
	onStep func()
}

// Pair pairs the brackets of some tokens, which must hold no comments. A bracket with no partner is like any other token.
func Pair(tokens syntax.Tokens) *Brackets {
	b := &Brackets{Tokens: tokens, partners: make([]int32, len(tokens))}
	var open []int
	for i, token := range tokens {
		b.partners[i] = int32(i)
		endsTemplate := token.Resumes && !token.Interrupted && tokens.IsKind(last(open), syntax.String)
		switch {
		case len(open) > 0 && tokens.Nesting(i) < 0, endsTemplate:
			b.partners[last(open)], b.partners[i] = int32(i), int32(last(open))
			open = open[:len(open)-1]
		case tokens.Nesting(i) > 0, token.Interrupted && !token.Resumes:
			open = append(open, i)
		}
	}
	return b
}

// After returns the token that follows a token, or that follows its closing bracket.
func (b *Brackets) After(i int) int {
	if b.onStep != nil {
		b.onStep()
	}
	if i < 0 || i >= len(b.partners) {
		return len(b.partners)
	}
	return max(i, int(b.partners[i])) + 1
}

// Opener returns the bracket that a token closes, or else the token.
func (b *Brackets) Opener(i int) int {
	if i < 0 || i >= len(b.partners) {
		return i
	}
	return min(i, int(b.partners[i]))
}

// Inside returns what stands between a bracket and its partner.
func (b *Brackets) Inside(open int) Span { return Span{min(open+1, len(b.Tokens)), b.After(open) - 1} }

// From is the span from a token to the end of the file.
func (b *Brackets) From(start int) Span { return Span{start, len(b.Tokens)} }

// Find returns the first token of a span, outside brackets, that has one of some texts. It is the span's end if there is none.
func (b *Brackets) Find(within Span, texts ...string) int {
	for i := within.Start; i < within.End; i = b.After(i) {
		if b.Tokens.Is(i, texts...) {
			return i
		}
	}
	return within.End
}

// Has reports whether Find finds a token.
func (b *Brackets) Has(within Span, texts ...string) bool {
	return b.Find(within, texts...) < within.End
}

// Split cuts a span at a separator outside brackets, and leaves out empty parts.
func (b *Brackets) Split(within Span, separator string) []Span {
	var parts []Span
	for start := within.Start; start < within.End; {
		end := b.Find(Span{start, within.End}, separator)
		if end > start {
			parts = append(parts, Span{start, end})
		}
		start = end + 1
	}
	return parts
}

// SplitTyped is Split at commas, for a list of parameters whose types may have commas between angle brackets.
func (b *Brackets) SplitTyped(within Span) []Span {
	var parts []Span
	start, depth := within.Start, 0
	for i := within.Start; i < within.End; i = b.After(i) {
		depth = max(0, depth+AngleNesting(b.Tokens, i))
		if depth == 0 && b.Tokens.Is(i, ",") {
			parts, start = append(parts, Span{start, i}), i+1
		}
	}
	return slices.DeleteFunc(append(parts, Span{start, within.End}), Span.Empty)
}

// AngleNesting counts the angle brackets that a token of a type opens, less those that it closes.
func AngleNesting(tokens syntax.Tokens, i int) int {
	switch {
	case tokens.Is(i, "<"):
		return 1
	case tokens.Is(i, ">", ">>", ">=", ">>="):
		return -strings.Count(tokens[i].Text, ">")
	}
	return 0
}

// Annotation returns the annotation or decorator, such as @a.b(c), that starts at a token. It is empty if none does.
func (b *Brackets) Annotation(at int) Span {
	if !b.Tokens.Is(at, "@") {
		return Span{at, at}
	}
	end := at + 2
	for b.Tokens.Is(end, ".") && b.Tokens.IsKind(end+1, syntax.Word) {
		end += 2
	}
	if b.Tokens.Is(end, "(") {
		end = b.After(end)
	}
	return Span{at, min(end, len(b.Tokens))}
}

// Of returns a span's tokens.
func (b *Brackets) Of(span Span) syntax.Tokens {
	if span.Empty() {
		return nil
	}
	return b.Tokens[span.Start:span.End]
}

func last(stack []int) int {
	if len(stack) == 0 {
		return -1
	}
	return stack[len(stack)-1]
}
