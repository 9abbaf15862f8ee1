package behaviour

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox"
)

// At the least effort: the tests whose literals are varied, and the copies that are made of them all.
const (
	maxCopiedTests = 3
	maxCopies      = 60
)

// varyLiterals gets other objects in the only sound way: it runs copies of the tests that build them, each with one literal changed.
// It costs more runs, so by default it is only for a function that has no other argument to vary.
func (s *search) varyLiterals(ctx context.Context) error {
	wanted := map[int]bool{}
	for _, t := range s.trials {
		if target := s.targets[t.Function]; t.Arguments.IsBound() && !target.entry && target.mayHaveRow(s.row) && (s.effort > 1 || !target.isVaried) {
			wanted[t.Function] = true
		}
	}
	tests := s.testsNaming(wanted, s.recorded)
	if len(tests) == 0 {
		return nil
	}
	// The untouched base is best, since a new test may not build there, or may end its process.
	if old := slices.DeleteFunc(slices.Clone(tests), func(t writtenTest) bool { return !s.isOld(t) }); len(old) > 0 {
		tests = old
	} else {
		s.sides[onBase].tree = s.red.tree
	}
	tests = best(tests, s.effort*maxCopiedTests, func(t writtenTest) int { return t.start - t.end })
	for _, allowed := range []risks{{negatives: true, emptyLists: true}, {emptyLists: true}, {}} {
		s.addCopies(tests, allowed)
		logs, runs, err := s.recordOnce(ctx)
		if err != nil {
			return err
		}
		if !s.hooksBroke(runs[onHead]) {
			s.addCallsOfCopies(wanted, logs)
			return s.compare(ctx, 0)
		}
	}
	return nil
}

// risks are the literals that a compiler may refuse.
type risks struct{ negatives, emptyLists bool }

func (s *search) isOld(t writtenTest) bool {
	return strings.Contains(s.Text(s.Before[t.in.Path]), t.text())
}

func (s *search) selecting(files []string) testcmd.Selection {
	if !s.Selects() {
		return testcmd.Everything()
	}
	return testcmd.Selection{Files: files}
}

func (s *search) addCallsOfCopies(wanted map[int]bool, logs [2]calls.Log) {
	// The copies shift the calls from inside which the earlier trials were made.
	for _, t := range s.trials {
		t.due, t.rounds = [2]bool{}, [2]int{confirmations, confirmations}
	}
	clear(s.onBase)
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		seeds := s.seedsOf(id, logs[onHead])
		twins := twinsOf(seeds, s.seedsOf(id, logs[onBase]))
		for _, seed := range seeds {
			if twin := twins[seed.Key()]; twin != nil && s.added[seed.Key()] == nil {
				s.onBase[lender(seed.Input)] = twin.Anchor
				s.add(madeUp, seed.Input)
			}
		}
	}
}

// writtenTest is a test that names a function, as it stands in its file.
type writtenTest struct {
	in         *file
	name       string
	start, end int
	function   int
}

// testsNaming lists the recorded tests that name some functions. It leaves out those that stand in a source file.
func (s *search) testsNaming(functions map[int]bool, recorded *testrun.Run) (found []writtenTest) {
	for _, test := range recorded.Tests {
		entry := s.After[test.File]
		if len(functions) == 0 || entry.Blob == "" || !s.Paths.IsTest(test.File) {
			continue
		}
		definition, in := s.Outline(entry).Define(test.Path), s.code.read(entry)
		for _, id := range slices.Sorted(maps.Keys(functions)) {
			if t, ok := locate(in, definition, id); ok && s.isIn(t) && !slices.ContainsFunc(found, t.isAt) {
				found = append(found, t)
			}
		}
	}
	return found
}

// isIn is true of a test that names its function. Where no test of the file does, as for an operator, its type will do.
func (s *search) isIn(t writtenTest) bool {
	target, text := s.targets[t.function], t.text()
	return mentions(text, target.Name) || !mentions(t.in.Text, target.Name) && target.Owner != "" && mentions(text, target.Owner)
}

func locate(in *file, definition lang.Definition, function int) (writtenTest, bool) {
	if in == nil {
		return writtenTest{}, false
	}
	start := strings.Index(in.Text, definition.Text)
	return writtenTest{in, definition.Name, start, start + len(definition.Text), function}, start >= 0
}

func (t writtenTest) text() string { return t.in.Text[t.start:t.end] }

func (t writtenTest) isAt(other writtenTest) bool { return t.in == other.in && t.start == other.start }

// addCopies has both sides run some tests' files, with the copies after each test.
func (s *search) addCopies(tests []writtenTest, allowed risks) {
	mayVary := func(text string) bool { return s.Bench.Redacted(text) == text && !sandbox.IsWritable(text) }
	base, head := s.sides[onBase], s.sides[onHead]
	base.copies, head.copies = map[string]string{}, map[string]string{}
	for _, t := range tests {
		changes, copies, name := t.changes(s.known[t.function], allowed, mayVary), t.text(), t.in.Path
		for n, change := range changes[:min(len(changes), s.effort*maxCopies/len(tests))] {
			copies += "\n" + t.copyWith(change, n)
		}
		for _, by := range s.sides {
			text := t.in.Text
			if by.tree == s.Base {
				text = s.Text(s.Before[name])
			}
			by.copies[name] = strings.Replace(cmp.Or(by.copies[name], text), t.text(), copies, 1)
			by.tests = s.selecting(slices.Sorted(maps.Keys(by.copies)))
		}
	}
}

func (t writtenTest) tokens() parsed.Span {
	at := func(offset int) int {
		i, _ := slices.BinarySearchFunc(t.in.Tokens, offset, func(token syntax.Token, offset int) int { return token.Offset - offset })
		return i
	}
	return parsed.Span{Start: at(t.start), End: at(t.end)}
}

// changes lists the ways to change one literal, the most telling first.
func (t writtenTest) changes(known calls.Vocabulary, allowed risks, mayVary func(text string) bool) []alter.Splice {
	span := t.tokens()
	var lists [][]alter.Splice
	for i := span.Start; i < span.End && allowed.emptyLists; i++ {
		if opensList(t.in.Tokens, i) && !t.in.Inside(i).Empty() {
			lists = append(lists, []alter.Splice{t.in.Replace(t.in.Inside(i), "")})
		}
	}
	for _, literal := range t.in.LiteralsIn(span) {
		value := valueOf(t.in, literal)
		if literal.Kind == parsed.Character || value.Text == t.name || isFormat.MatchString(value.Text) || !mayVary(value.Text) {
			continue
		}
		var list []alter.Splice
		for _, text := range known.Scalars(value) {
			if code := rewritten(t.in, literal, value, text); code != "" && (allowed.negatives || !strings.HasPrefix(code, "(-")) {
				list = append(list, t.in.Replace(parsed.At(literal.Token), code))
			}
		}
		lists = append(lists, list)
	}
	return calls.Interleave(lists...)
}

// isFormat finds a failure's message, which go vet refuses once it no longer fits its arguments.
var isFormat = regexp.MustCompile(`%[-+#0-9.]*[vsdqTxwf]`)

// opensList is true of the bracket in f([…]), vec![…], []T{…} and T[] {…}.
func opensList(tokens syntax.Tokens, i int) bool {
	return tokens.Is(i, "[") && tokens.Is(i-1, "(", ",", "=", ":", "!") || tokens.Is(i, "{") && (tokens.Is(i-1, "]") || tokens.Is(i-2, "]") && tokens.IsKind(i-1, syntax.Word))
}

// rewritten writes another value as a literal is written. It is empty for an unusual form, such as a raw string or a hexadecimal number.
func rewritten(in *file, literal parsed.Literal, was calls.Value, now string) string {
	written := in.Tokens[literal.Token].Text
	switch was.Kind {
	case calls.Bool:
		return in.Opposites[written]
	case calls.String:
		return map[bool]string{true: strconv.Quote(now)}[strings.IndexAny(written, `"'`) == 0]
	default:
		if strings.Trim(was.Text, "0123456789.") != "" {
			return ""
		}
		if was.Kind == calls.Float && !strings.Contains(now, ".") {
			now += ".0"
		}
		if now += strings.TrimPrefix(written, was.Text); strings.HasPrefix(now, "-") {
			return "(" + now + ")"
		}
		return now
	}
}

// copyWith writes the test under another name, with one change.
func (t writtenTest) copyWith(change alter.Splice, number int) string {
	span, splices := t.tokens(), []alter.Splice{change}
	if at := slices.IndexFunc(t.in.Of(span), func(token syntax.Token) bool { return token.Value() == t.name }); at >= 0 {
		name := t.in.Tokens[span.Start+at].Text
		splices = append(splices, t.in.Replace(parsed.At(span.Start+at), strings.Replace(name, t.name, t.name+"_varied"+strconv.Itoa(number), 1)))
	}
	if at := slices.IndexFunc(t.in.Functions, func(f parsed.Function) bool { return span.Holds(f.Start) }); at >= 0 && t.in.harness.Guard != "" {
		splices = append(splices, calls.AtEntry(t.in.Source, t.in.Functions[at], t.in.harness.Guard)...)
	}
	return alter.Apply(t.in.Text[:t.end], splices)[t.start:]
}
