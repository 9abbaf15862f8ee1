package parsed

import (
	"cmp"
	"slices"

	"proofmill/internal/lang/syntax"
)

// No file that a person or a bundler wrote comes near these limits. Without them a crafted one takes gigabytes of stack, or quadratic time.
const (
	maxDepth      = 500
	stepsPerToken = 50
	spareSteps    = 100_000
)

// tooComplex is the panic with which a Reader gives up, as go/parser does.
type tooComplex struct{}

// Reader is what a language's parser fills a File with.
type Reader struct {
	*File
	depth int
	// excluded marks the tokens that are neither operators nor literals, whatever they look like.
	excluded []bool
}

// Read runs a parser on some tokens, which must hold no comments.
func Read(tokens syntax.Tokens, parse func(*Reader)) (file *File) {
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case tooComplex{}:
			file = TooComplex(tokens)
		default:
			panic(cause)
		}
	}()
	r := &Reader{File: &File{Brackets: Pair(tokens)}, excluded: make([]bool, len(tokens))}
	steps := spareSteps + stepsPerToken*len(tokens)
	r.onStep = func() {
		if steps--; steps < 0 {
			panic(tooComplex{})
		}
	}
	parse(r)
	r.onStep = nil
	return r.File
}

// Enter must start each function of a parser that can call itself, and Leave must end it.
func (r *Reader) Enter() {
	if r.depth++; r.depth > maxDepth {
		panic(tooComplex{})
	}
}

// Leave undoes Enter.
func (r *Reader) Leave() { r.depth-- }

// Add notes a statement.
func (r *Reader) Add(statement Statement) {
	if !statement.Empty() {
		r.Statements = append(r.Statements, statement)
	}
}

// Exclude notes that a span computes nothing: it is an import, a type or an annotation.
func (r *Reader) Exclude(span Span) {
	for i := max(span.Start, 0); i < min(span.End, len(r.excluded)); i++ {
		r.onStep()
		r.excluded[i] = true
	}
}

// IsExcluded reports whether Exclude has been given a token.
func (r *Reader) IsExcluded(token int) bool { return r.excluded[token] }

// Sort puts statements and functions in order, an outer one before those inside it.
func (r *Reader) Sort() {
	order := func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) }
	slices.SortStableFunc(r.Statements, func(a, b Statement) int { return order(a.Span, b.Span) })
	slices.SortStableFunc(r.Functions, func(a, b Function) int { return order(a.Span, b.Span) })
}
