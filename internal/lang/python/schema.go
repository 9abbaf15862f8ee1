package python

import (
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/syntax"
)

// choose is alter.Dialect's Choose. Each branch stands one space deeper than the body did.
func choose(s *alter.Source, function alter.Switch) []alter.Splice {
	first := function.Body + 1
	for first < function.End && (s.Tokens.IsKind(first, syntax.String) || s.Tokens.Is(first, "global", "nonlocal")) {
		first = lineEnd(s.Brackets, s.Text, first)
	}
	if first >= function.End || !s.Tokens.StartsLine(first) {
		return nil
	}
	var deeper []alter.Splice
	for i := first; i < function.End; i++ {
		if s.Tokens.StartsLine(i) {
			deeper = append(deeper, s.Insert(i, " "))
		}
	}
	start, end := s.Tokens[first].Offset, s.Tokens[function.End-1].End()
	margin := s.Text[start-indentOf(s.Text, s.Tokens[first]) : start]
	var code strings.Builder
	fmt.Fprintf(&code, "if %s.asks(%q): pass", s.HelperName(), function.Numbers())
	for _, variant := range function.Variants {
		fmt.Fprintf(&code, "%s%selif %s.chosen == \"%d\":\n", s.VariantLabel(variant), margin, s.HelperName(), variant.Number)
		fmt.Fprintf(&code, "%s %s\n%s%s", margin, s.VariantStart(variant), margin, s.Copy(start, end, slices.Concat(deeper, variant.Splices)))
	}
	code.WriteString(s.WrittenLabel(function) + margin + "else:\n" + margin)
	return append([]alter.Splice{s.Insert(first, code.String())}, deeper...)
}
