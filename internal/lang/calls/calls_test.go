package calls

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func text(s string) Value    { return Value{Kind: String, Text: s} }
func number(s string) Value  { return Value{Kind: Int, Text: s} }
func list(v ...Value) Value  { return Value{Kind: List, Items: v} }
func table(v ...Value) Value { return Value{Kind: Map, Items: v} }

var object = Value{Kind: Object, Type: "Cart", Text: "0", Items: []Value{text("size"), number("2")}}

func varied(known Vocabulary, arguments ...Value) (values []Value) {
	for _, in := range Vary([]Input{{Arguments: list(arguments...)}}, known, 150) {
		values = append(values, in.Arguments)
	}
	return values
}

func TestInputsAreVariedToTheEdgesOfTheirTypes(t *testing.T) {
	got := varied(Vocabulary{Numbers: []float64{40}, Strings: []string{"#"}, Nulls: map[int]string{1: "None"}}, text("a,b"), number("7"), list(number("1"), number("2")))
	for position, wanted := range [][]Value{
		{text(""), text("b,a"), text("a,b,b"), text("a"), text("#")},
		{number("0"), number("-1"), number("8"), number("41"), number("2"), {Kind: Null, Text: "None"}},
		{list(), list(number("2"), number("1")), list(number("1"), number("1"))},
	} {
		for _, want := range wanted {
			if !slices.ContainsFunc(got, func(v Value) bool { return Same(v.Items[position], want) }) {
				t.Errorf("argument %d is never %+v", position, want)
			}
		}
	}
	for _, v := range got {
		if v.Items[0].Kind != String || v.Items[2].Kind != List {
			t.Errorf("%+v left its types", v)
		}
	}
}

func TestTheSearchIsSeeded(t *testing.T) {
	if first := varied(Vocabulary{}, text("ab"), number("3")); len(first) != 150 || !reflect.DeepEqual(first, varied(Vocabulary{}, text("ab"), number("3"))) {
		t.Errorf("two searches differ, or one is short: %d inputs", len(first))
	}
}

func TestObjectsAndTheKeysThatCodeReadsAreKept(t *testing.T) {
	known := Vocabulary{Keys: map[string]bool{"host": true}}
	in := Input{Arguments: list(object, table(text("host"), text("example"), text("other"), text("long value")))}
	dropped := false
	for _, made := range slices.Concat(Vary([]Input{in}, known, 150), Shrink(in, known, 50)) {
		_, hasHost := made.Arguments.Items[1].field("host")
		_, hasOther := made.Arguments.Items[1].field("other")
		if dropped = dropped || !hasOther; !hasHost || !reflect.DeepEqual(made.Arguments.Items[0], object) {
			t.Fatalf("%+v", made)
		}
	}
	if !dropped {
		t.Error("no input lacks the key that the code never names")
	}
}

func TestShrinkingGivesOnlySimplerInputs(t *testing.T) {
	in := Input{Arguments: list(text("the quick brown fox"), list(number("100"), number("20"), number("3")))}
	simpler := Shrink(in, Vocabulary{}, 50)
	if len(simpler) < 20 || slices.ContainsFunc(simpler, func(other Input) bool { return other.Arguments.Size() >= in.Arguments.Size() }) {
		t.Errorf("%+v", simpler)
	}
}

func TestRecombiningPutsAConstantBetweenAnyTwoTokens(t *testing.T) {
	parents := []Input{{Arguments: list(object, list(text("${a/b}")))}}
	made := Recombine(parents, Vocabulary{Strings: []string{"'"}}, 400, 1)
	has := func(want string) bool {
		return slices.ContainsFunc(made, func(in Input) bool { return Same(in.Arguments, list(object, list(text(want)))) })
	}
	if !has("${a/'b}") || !has("${a/}") || !reflect.DeepEqual(made, Recombine(parents, Vocabulary{Strings: []string{"'"}}, 400, 1)) {
		t.Errorf("an edit is missing from %d inputs, or the search is not seeded", len(made))
	}
}

var plain = &Harness{Write: func(v Value, items []string) string {
	return map[Kind]string{Object: v.Type + "{" + Pairs(items[:len(items)/2*2], ": ") + "}", List: "[" + strings.Join(items, ", ") + "]"}[v.Kind]
}, Nulls: []string{"null"}}

func TestOfLongValuesThePartThatDiffersIsShown(t *testing.T) {
	long := strings.Repeat("x", 200)
	tree := func(op string) Value {
		return object.withItems(text("source"), text(long), text("nodes"), list(object, object.withItems(text("op"), text(op))))
	}
	for want, pair := range map[string][2]Value{
		`[1] | [2]`: {list(number("1")), list(number("2"))},
		`….nodes = [Cart{size: 2}, Cart{op: "*"}] | ….nodes = [Cart{size: 2}, Cart{op: "-"}]`: {tree("*"), tree("-")},
		`…` + long[:20] + `a" | …` + long[:20] + `b"`:                                         {text(long + "a"), text(long + "b")},
	} {
		if before, after := plain.Contrast(pair[0], pair[1]); before+" | "+after != want {
			t.Errorf("want %s, got %s | %s", want, before, after)
		}
	}
}

func TestALargeObjectLeavesRoomForTheOtherArguments(t *testing.T) {
	large := object.withItems(text("log"), text(strings.Repeat("x", 400)), text("size"), number("2"))
	add := Callable{Receiver: true}
	add.Name = "add"
	if got := plain.Call(add, list(large, number("0"))); got != "Cart{size: 2, …}.add(0)" {
		t.Error(got)
	}
}

func TestNoNamedArgumentsLeaveNoTrace(t *testing.T) {
	if got := plain.Call(Callable{}, list(number("1"), Value{Kind: Map, Type: Keywords})); got != "(1)" {
		t.Error(got)
	}
}

func TestANamedArgumentMayBeNullWhereTheCodeAllowsIt(t *testing.T) {
	named := func(v Value) Value { return Value{Kind: Map, Type: Keywords, Items: []Value{text("key"), v}} }
	got := varied(Vocabulary{NullsByName: map[string]string{"key": "None"}}, named(text("a")))
	if !slices.ContainsFunc(got, func(v Value) bool { return Same(v, list(named(Value{Kind: Null, Text: "None"}))) }) {
		t.Error("it is never None")
	}
}

func TestAFieldThatOnlyOneVersionHasIsNoDifference(t *testing.T) {
	if wider := object.withItems(text("cache"), list(), text("size"), number("2")); !Same(object, wider) || Same(object, object.withItem(1, number("3"))) {
		t.Error("objects are not compared by the fields that they share")
	}
}

func TestWhatOneSideHadNoRoomToDescribeIsNoDifference(t *testing.T) {
	if cut := (Value{Kind: Object}); !Same(list(cut, list()), list(list(number("1")), cut)) || Same(cut, Value{Kind: Null}) {
		t.Error("a value that was cut short is not like just those that have parts")
	}
	if Same(Value{Kind: Object, Type: "chan int"}, object) {
		t.Error("an object that shows no fields passes for one of another type")
	}
}

func TestACallThatNeverEndsHasDied(t *testing.T) {
	null := Value{Kind: Null}.Encode()
	done := strings.Join([]string{"returned", "1", "3", "2", "0,2", list().Encode(), null, list().Encode()}, "\t")
	log := ReadLog("start\t1\n" + done + "\nstart\t2\nunmade\t2\nstart\t3\nretur")
	got := []Ending{log.Outcomes[1][0].Ending, log.Outcomes[2][0].Ending, log.Outcomes[3][0].Ending}
	if !slices.Equal(got, []Ending{Returned, Unmade, Died}) || !log.Interrupted || log.Outcomes[1][0].Last != 2 {
		t.Errorf("%+v", log)
	}
}

func FuzzLog(f *testing.F) {
	f.Add(list(text("a1,\xff"), number("1e999"), table(text("k"), list()), object).Encode())
	f.Add("r..2 s..0 f.4e614e.0")
	f.Fuzz(func(t *testing.T, line string) {
		ReadLog(line)
		for _, seed := range ReadLog("seed\t0\t\t\ta\t" + line).Seeds {
			if again, err := newDecoder().decode(seed.Arguments.Encode()); err != nil || !reflect.DeepEqual(again, seed.Arguments) {
				t.Fatalf("%+v came back as %+v, %v", seed, again, err)
			}
			Edges(seed.Arguments.Public())
			Shrink(seed.Input, Vocabulary{}, 5)
			for _, made := range slices.Concat(Vary([]Input{seed.Input}, Vocabulary{}, 5), Recombine([]Input{seed.Input}, Vocabulary{}, 5, 1)) {
				plain.Contrast(seed.Arguments, made.Arguments)
				plain.Call(Callable{}, made.Arguments)
			}
		}
	})
}

func TestOneTestsDataMeetsAnothersOptions(t *testing.T) {
	parent, data := Input{Arguments: list(object, list(number("1")), text("comma"))}, list(Value{Kind: Null})
	other := Value{Kind: Object, Type: "Cart", Text: "1"}
	got := Cross([]Input{parent}, []Input{parent, {Arguments: list(other, data, number("2"))}}, 10)
	if want := []Input{{Arguments: list(object, data, text("comma"))}}; !reflect.DeepEqual(got, want) {
		t.Errorf("only plain data of the same type is lent: %+v", got)
	}
}

func TestALogsEqualObjectsShareTheirMemory(t *testing.T) {
	object := Value{Kind: Object, Items: []Value{{Kind: String, Text: "size"}, {Kind: Int, Text: "1"}}}
	log := ""
	for _, text := range []string{"a", "b"} {
		log += "seed\t0\t\t\tanchor\t" + Value{Kind: List, Items: []Value{object, {Kind: String, Text: text}}}.Encode() + "\n"
	}
	seeds := ReadLog(log).Seeds
	first, second := seeds[0].Arguments.Items, seeds[1].Arguments.Items
	if &first[0].Items[0] != &second[0].Items[0] || !reflect.DeepEqual(first[0], object) || first[1].Text+second[1].Text != "ab" {
		t.Errorf("got %v", seeds)
	}
}

func TestAnObjectThatPrintsAsNothingIsNamed(t *testing.T) {
	writer := Value{Kind: Object, Type: "Writer", Items: []Value{{Kind: String}, {Kind: Printed}}}
	if got := plain.Format(writer); got != "Writer()" {
		t.Error(got)
	}
}
