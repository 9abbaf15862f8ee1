package calls

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/parsed"
)

// Harness is how one language's functions are watched and called.
type Harness struct {
	// Describe says what a named function is to its callers.
	Describe func(s *alter.Source, function parsed.Function) Callable
	// Names lists the tokens that declare the file's public names, other than its functions.
	Names func(s *alter.Source) []int
	// Exposure says who may use a file's public names.
	Exposure func(s *alter.Source) Exposure
	// Hook makes a function record its calls and take inputs. It is given the splices that count the function's steps.
	Hook func(s *alter.Source, c Callable, id int, steps []alter.Splice) []alter.Splice
	// StepCall counts a statement, with %d for its number.
	StepCall string
	// Guard is a statement that keeps a test which crashes from ending the others, where that is needed.
	Guard string
	// Runtime returns what a file needs for its hooks and steps, and any other files. It may read the tree's files.
	Runtime func(s *alter.Source, read func(file string) string) ([]alter.Splice, map[string]string)
	// Reaches is false of a function in which the runtime is not in scope. It may be nil.
	Reaches func(s *alter.Source, function parsed.Function) bool
	// Write writes a value whose items are written already. It returns "" for a scalar that is written as in most languages.
	Write func(v Value, items []string) string
	// BuiltIn has the words of the language's own types. Words for types that can stand for each other have one value.
	BuiltIn map[string]string
	// Scope stands between a type and a function that needs no receiver.
	Scope string
	// Nulls are the language's words for no value.
	Nulls []string
	// EmptyMayBeNull is set where every list and map may be null, as a way of being empty.
	EmptyMayBeNull bool
	// Wildcards are the pairs of tokens with which a file passes on another's names without listing them.
	Wildcards [][2]string
	// StepsStayInFile is set where a call cannot see the steps that it takes in another file.
	StepsStayInFile bool
	// KeysAreWords is set where code reads a map's entries as fields.
	KeysAreWords bool
}

// Exposure is how far a file's public names reach.
type Exposure int

const (
	// Hidden names cannot be used from outside the project.
	Hidden Exposure = iota
	// Importable names may be meant only for the project's other files.
	Importable
	// Published names are declared for others to use.
	Published
)

// Callable is a function as its callers see it.
type Callable struct {
	parsed.Function
	// Owner is the type that it belongs to, if any.
	Owner  string
	Public bool
	// Receiver is set if its first argument is the value that it is called on.
	Receiver bool
	// Constructs is set for a constructor, whose Name is its Owner's.
	Constructs bool
	// Arguments leave out the receiver.
	Arguments []Argument
	// Returns has the type of each result, where callers must keep to it.
	Returns []string
	// MayOverride is set if its owner may inherit a function of its name, which callers would get in its place.
	MayOverride bool
	// Overload tells it from the others of its name.
	Overload string
	// Obstacle says why it cannot be called, as a clause. It is empty if it can.
	Obstacle string
}

// Argument is a parameter as a caller sees it.
type Argument struct {
	Name string
	// Type is empty where callers need not keep to a type.
	Type string
	// Optional is set if it may be left out, and Rest if it takes any number of values.
	Optional, Rest bool
	// Prefix stands before its value in a call, unless that is a string.
	Prefix string
}

// Excludes reports whether one type can surely not stand for another. Of any but the language's own, only its compiler could say.
func (h *Harness) Excludes(now, before string) bool {
	plain := func(written string) (form string) {
		for _, token := range strings.Fields(written) {
			meaning, isBuiltIn := h.BuiltIn[token]
			if !isBuiltIn {
				return ""
			}
			form += meaning + " "
		}
		return form
	}
	now, before = plain(now), plain(before)
	return now != "" && before != "" && now != before
}

// Synonyms makes a Harness's BuiltIn from groups of words that are joined by "=".
func Synonyms(groups string) map[string]string {
	meanings := map[string]string{}
	for _, group := range strings.Fields(groups) {
		for word := range strings.SplitSeq(group, "=") {
			meanings[word] = group
		}
	}
	return meanings
}

// Title is the function's name, after its owner's.
func (h *Harness) Title(c Callable) string {
	switch {
	case c.Constructs:
		return "new " + c.Name
	case c.Owner == "":
		return c.Name
	}
	return c.Owner + cmp.Or(h.Scope, ".") + c.Name
}

// Call writes a call as in its language.
func (h *Harness) Call(c Callable, arguments Value) string {
	callee, values := h.Title(c), h.brief(arguments).Items
	if c.Receiver && len(values) > 0 {
		callee, values = h.Format(values[0])+"."+c.Name, values[1:]
	}
	var written []string
	for i, value := range values {
		text := h.Format(value)
		if i < len(c.Arguments) && value.Kind != String {
			text = c.Arguments[i].Prefix + text
		}
		if value.Type != Keywords || len(value.Items) > 0 {
			written = append(written, text)
		}
	}
	return callee + "(" + strings.Join(written, ", ") + ")"
}

// Format writes a value as in its language.
func (h *Harness) Format(v Value) string {
	if v.Kind == Object && len(v.Items) == 2 && v.Items[0].Text == "" {
		return cmp.Or(h.Format(v.Items[1]), v.Type+"()") // an empty buffer prints as nothing
	}
	var items []string
	for i, item := range v.Items {
		if v.hasFields() && i%2 == 0 {
			items = append(items, item.Text)
		} else {
			items = append(items, h.Format(item))
		}
	}
	if text := h.Write(v, items); text != "" {
		return text
	}
	switch v.Kind {
	case Null:
		return cmp.Or(v.Text, h.Nulls[0])
	case String:
		return strconv.Quote(v.Text)
	case Char:
		return "'" + strings.Trim(strconv.Quote(v.Text), `"`) + "'"
	case Error:
		return strings.TrimSuffix(v.Type+": "+v.Text, ": ")
	default:
		return v.Text
	}
}

// Pairs joins keys and values, for a Harness's Write. A pair with no key is its value.
func Pairs(items []string, between string) string {
	var pairs []string
	for pair := range slices.Chunk(items, 2) {
		if pair[0] == "" {
			pair = pair[1:]
		}
		pairs = append(pairs, strings.Join(pair, between))
	}
	return strings.Join(pairs, ", ")
}

// AtEntry makes a call before all else in a function. It returns nothing for a function with no statement.
func AtEntry(s *alter.Source, function parsed.Function, call string) []alter.Splice {
	for _, first := range s.StatementsIn(parsed.Span{Start: function.Body + 1, End: function.End}) {
		return s.CallBefore(s, first, call)
	}
	return nil
}

// Blocks lists the opening braces around a token, from the outermost.
func Blocks(s *alter.Source, token int) (blocks []int) {
	for i := 0; i < token; {
		if end := s.After(i); end <= token {
			i = end
			continue
		}
		if s.Tokens.Is(i, "{") {
			blocks = append(blocks, i)
		}
		i++
	}
	return blocks
}

// Heading is what stands between a token and the brace or semicolon before it, such as a function's modifiers.
func Heading(s *alter.Source, token int) parsed.Span {
	start := token
	for start > 0 && !s.Tokens.Is(start-1, "{", "}", ";") {
		start = s.Opener(start - 1)
	}
	return parsed.Span{Start: start, End: token}
}

// IsNested reports whether a function is written inside another.
func IsNested(s *alter.Source, function parsed.Function) bool {
	return function.Start > 0 && s.Owners[function.Start-1].Function >= 0 && s.Functions[s.Owners[function.Start-1].Function].Holds(function.Start)
}
