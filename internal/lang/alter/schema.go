package alter

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/parsed"
)

// ChosenMark stands in altered text for the path of the file that holds the number of the chosen variant.
const ChosenMark = "@proofmill-chosen@"

// Variant is a mutant in a schema: a copy of a function's body, which runs in place of the body while its number is chosen.
type Variant struct {
	Mutant
	// Number is positive, and tells the variant from those of every file.
	Number int
}

// VariantProbe names the probe with which a variant starts.
func VariantProbe(number int) string { return "variant:" + strconv.Itoa(number) }

// Switch is a function with its variants.
type Switch struct {
	parsed.Function
	Variants []Variant
}

// outermostFunctions lists the functions that are in no other. Only those are copied, so switches never nest.
func (s *Source) outermostFunctions() (outermost []parsed.Function) {
	for _, function := range s.Functions {
		if len(outermost) == 0 || function.Start >= outermost[len(outermost)-1].End {
			outermost = append(outermost, function)
		}
	}
	return outermost
}

// copied returns the index, among the outermost functions, of the function whose body holds a mutant.
func (s *Source) copied(m Mutant) (int, bool) {
	functions := s.outermost()
	i, _ := slices.BinarySearchFunc(functions, m.Token, func(f parsed.Function, token int) int { return f.End - 1 - token })
	return i, i < len(functions) && functions[i].Body < m.Token
}

// VariantSize is about how many bytes a mutant's variant adds to the file. It is zero if the mutant can have no variant.
func (s *Source) VariantSize(m Mutant) int {
	i, inBody := s.copied(m)
	if !inBody {
		return 0
	}
	return len(s.TextOf(s.outermost()[i].Span))
}

// Schema compiles many mutants in at once. The body as it is written becomes one more branch beside their copies,
// so tests that pass with nothing chosen show that copying alone breaks nothing.
func (s *Source) Schema(variants []Variant) (splices []Splice) {
	byFunction := map[int][]Variant{}
	for _, variant := range variants {
		if i, inBody := s.copied(variant.Mutant); inBody {
			byFunction[i] = append(byFunction[i], variant)
		}
	}
	for _, i := range slices.Sorted(maps.Keys(byFunction)) {
		splices = append(splices, s.Choose(s, Switch{s.outermost()[i], byFunction[i]})...)
	}
	return splices
}

// Copy returns the text between two offsets, with some splices made in it.
func (s *Source) Copy(start, end int, splices []Splice) string {
	var within []Splice
	for _, splice := range splices {
		if start <= splice.Start && splice.End <= end {
			splice.Start, splice.End = splice.Start-start, splice.End-start
			within = append(within, splice)
		}
	}
	return Apply(s.Text[start:end], within)
}

// VariantStart is the call of a variant's probe.
func (s *Source) VariantStart(v Variant) string {
	return fmt.Sprintf(s.nameHelper(s.ProbeCall), VariantProbe(v.Number))
}

const (
	variantLabel = " proofmill-variant "
	writtenLabel = " proofmill-written "
)

// VariantLabel is the comment line that heads a variant's copy.
func (s *Source) VariantLabel(v Variant) string {
	return "\n" + s.LineComment + variantLabel + strconv.Itoa(v.Number) + "\n"
}

// WrittenLabel is the comment line that heads a body as it is written.
func (s *Source) WrittenLabel(function Switch) string {
	return "\n" + s.LineComment + writtenLabel + function.Numbers() + "\n"
}

// Numbers lists the numbers of the variants, with spaces between them.
func (sw Switch) Numbers() string {
	numbers := make([]string, len(sw.Variants))
	for i, variant := range sw.Variants {
		numbers[i] = strconv.Itoa(variant.Number)
	}
	return strings.Join(numbers, " ")
}

// Blame says which variants some lines of a schema's text belong to: those whose own copy holds a line,
// and those that stand beside a body, as it is written, that does.
func Blame(text string, lines []int) (own, beside []int) {
	var numbers []int
	written, number := false, 0
	for line := range strings.Lines(text) {
		number++
		if _, list, is := strings.Cut(line, variantLabel); is {
			numbers, written = numbersIn(list), false
		} else if _, list, is := strings.Cut(line, writtenLabel); is {
			numbers, written = numbersIn(list), true
		}
		switch {
		case !slices.Contains(lines, number):
		case written:
			beside = append(beside, numbers...)
		default:
			own = append(own, numbers...)
		}
	}
	return own, beside
}

func numbersIn(list string) (numbers []int) {
	for word := range strings.FieldsSeq(list) {
		if number, err := strconv.Atoi(word); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// ChooseInBraces is Dialect.Choose for a language with braces. The preamble starts each body, and the condition has %d for a variant's number.
func ChooseInBraces(preamble, condition string) func(*Source, Switch) []Splice {
	return func(s *Source, function Switch) []Splice {
		start, last := s.Tokens[function.Body].End(), s.Tokens[function.End-1]
		branch, otherwise, end := "if %s {%s%s; %s\n} else ", "{", last.Offset
		isBlock := s.Tokens.Is(function.Body, "{")
		if !isBlock {
			branch, otherwise, end = "%s ? (%s%s, %s\n) : ", "", last.End()
		}
		var code strings.Builder
		code.WriteString(preamble)
		for _, variant := range function.Variants {
			chosen := fmt.Sprintf(s.nameHelper(condition), variant.Number)
			fmt.Fprintf(&code, branch, chosen, s.VariantLabel(variant), s.VariantStart(variant), s.Copy(start, max(start, end), variant.Splices))
		}
		splices := []Splice{{Start: start, End: start, With: code.String() + otherwise + s.WrittenLabel(function)}}
		if isBlock {
			splices = append(splices, Splice{Start: end, End: end, With: "}"})
		}
		return splices
	}
}
