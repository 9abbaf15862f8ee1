package behaviour

import (
	"slices"
	"strings"

	"proofmill/internal/lang/calls"
)

// standsFor reports whether every call of an earlier function may still fit this one.
func (e export) standsFor(before export) bool {
	for i := range min(len(e.Arguments), len(before.Arguments)) {
		if e.in.harness.Excludes(e.Arguments[i].Type, before.Arguments[i].Type) {
			return false
		}
	}
	// A caller may ignore a first result.
	sameResults := slices.EqualFunc(e.Returns, before.Returns, func(now, before string) bool { return !e.in.harness.Excludes(now, before) })
	return takes(e.Arguments, before.Arguments) && (sameResults || len(before.Returns) == 0)
}

// takes reports whether some parameters take every number of arguments that others did.
func takes(now, before []calls.Argument) bool {
	for i, argument := range now {
		switch {
		case argument.Rest && argument.Type == "":
			return true
		case i >= len(before):
			if !argument.Optional && !argument.Rest {
				return false
			}
		case before[i].Optional && !argument.Optional:
			return false
		}
	}
	// A language that ignores spare arguments has none that are required.
	return len(now) >= len(before) || !slices.ContainsFunc(before, func(a calls.Argument) bool { return !a.Optional })
}

func (e export) signature() string {
	if !e.isFunction {
		return "is public"
	}
	var arguments []string
	for i, argument := range e.Arguments {
		written := argument.Name
		if argument.Optional {
			written = "[" + written + "]"
		}
		if argument.Type != "" {
			written += ": " + e.typeOf(i)
		}
		arguments = append(arguments, written)
	}
	signature := "takes (" + strings.Join(arguments, ", ") + ")"
	if len(e.Returns) > 0 {
		signature += " and returns " + e.in.TextOf(e.Results)
	}
	return signature
}

// typeOf is an argument's type as the source has it. The parameters may start with a receiver.
func (e export) typeOf(argument int) string {
	return e.in.TextOf(e.Parameters[len(e.Parameters)-len(e.Arguments)+argument].Type)
}
