package parsed

import (
	"slices"
	"strings"
	"testing"

	"proofmill/internal/lang/syntax"
)

func texts(b *Brackets, spans ...Span) (all []string) {
	for _, span := range spans {
		all = append(all, b.Of(span).String())
	}
	return all
}

func TestBracketsHideWhatIsInsideThem(t *testing.T) {
	b := Pair(syntax.Split("f(a, [b, c]), Map<K, V> m,, ( d"))
	if got := texts(b, b.Split(b.From(0), ",")...); !slices.Equal(got, []string{"f ( a , [ b , c ] )", "Map < K", "V > m", "( d"}) {
		t.Errorf("Split gives %q", got)
	}
	if got := texts(b, b.SplitTyped(b.From(0))...); len(got) != 3 || got[1] != "Map < K , V > m" {
		t.Errorf("SplitTyped gives %q", got)
	}
	if b.Has(b.From(0), "c") || !b.Has(b.From(0), "d") || b.Opener(b.After(1)-1) != 1 || b.Of(b.Inside(4)).String() != "b , c" {
		t.Error("a bracket has the wrong partner")
	}
}

func TestASignIsAnOperatorOnlyAfterAnOperand(t *testing.T) {
	grammar := &Grammar{Prefixes: []string{"give"}}
	for text, want := range map[string]string{"a*b + c": "* +", "give -a": "", "a.give - b": "-", "f(-a) < *b": "<", "a = b, -c": "", "(a +)": ""} {
		file := Read(syntax.Split(text), func(r *Reader) { r.Complete(grammar) })
		var got []string
		for _, operator := range file.Operators {
			got = append(got, file.Tokens[operator.Token].Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q has the operators %q, want %q", text, got, want)
		}
	}
}

func TestExcludedTokensAreNeitherOperatorsNorLiterals(t *testing.T) {
	file := Read(syntax.Split("List<3> a < 4"), func(r *Reader) {
		r.Exclude(Span{1, r.TypeArgumentsEnd(1)})
		r.Exclude(Span{5, r.TypeArgumentsEnd(5)})
		r.Complete(&Grammar{})
	})
	if !slices.Equal(file.Operators, []Operator{{5, Ordering}}) || !slices.Equal(file.Literals, []Literal{{6, Number}}) {
		t.Errorf("%+v and %+v", file.Operators, file.Literals)
	}
}

func TestASignatureBelongsToTheFirstStatement(t *testing.T) {
	file := Read(syntax.Split("x ; f ( ) { a ; b ; }"), func(r *Reader) {
		r.Statements = []Statement{{Span: Span{8, 10}}, {Span: Span{0, 2}}, {Span: Span{6, 8}}}
		r.Functions = []Function{{Span: Span{2, 11}, Body: 5}}
		r.Sort()
	})
	owners := file.Owners()
	for token, want := range map[int]Owner{0: {0, -1}, 2: {1, 0}, 6: {1, 0}, 8: {2, 0}, 10: {-1, 0}} {
		if owners[token] != want {
			t.Errorf("token %d is in %+v, want %+v", token, owners[token], want)
		}
	}
}

func TestAParserIsStoppedAtItsLimits(t *testing.T) {
	tokens := syntax.Split(strings.Repeat("a ", 5000))
	var recurse func(*Reader)
	recurse = func(r *Reader) {
		r.Enter()
		defer r.Leave()
		r.Add(Statement{Span: At(0)})
		recurse(r)
	}
	searchAgainAndAgain := func(r *Reader) {
		for i := range tokens {
			r.Find(r.From(i), "b")
		}
	}
	for name, parse := range map[string]func(*Reader){"depth": recurse, "work": searchAgainAndAgain} {
		if file := Read(tokens, parse); !file.TooComplex || len(file.Statements) > 0 || file.Has(file.From(0), "b") {
			t.Errorf("%s: too complex is %v, with %d statements", name, file.TooComplex, len(file.Statements))
		}
	}
}
