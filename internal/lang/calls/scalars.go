package calls

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxMagnitude keeps a made-up number from being a size that takes long or fills the memory.
const maxMagnitude = 1e6

// Scalars lists other texts for a scalar, the most telling first.
func (known Vocabulary) Scalars(v Value) []string {
	var texts []string
	switch v.Kind {
	case Bool:
		texts = []string{"true", "false"}
	case Int, Float:
		texts = known.numbers(v)
	case String:
		texts = known.strings(v.Text)
	case Char:
		texts = []string{" ", "0", "a", "Z", "é"}
		for _, constant := range known.Strings {
			if len(constant) == 1 {
				texts = append(texts, constant)
			}
		}
	default:
	}
	seen := map[string]bool{v.Text: true}
	return slices.DeleteFunc(texts, func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

func (known Vocabulary) numbers(v Value) (texts []string) {
	n, _ := strconv.ParseFloat(v.Text, 64) // what does not parse is varied as zero is
	var boundaries []float64
	for _, constant := range known.Numbers {
		boundaries = append(boundaries, constant, constant+1, constant-1)
	}
	near := []float64{n + 1, n - 1, -n, 2, 2 * n, math.Trunc(n / 2), -2, 3, 10, 100, 10 * n, 1000}
	if v.Kind == Float {
		near = append([]float64{0.5, -0.5, n + 0.5, 2.5, n / 10}, near...)
	}
	for _, number := range append([]float64{0, -1, 1}, Interleave(near, boundaries)...) {
		if math.Abs(number) > max(maxMagnitude, math.Abs(n)+1) || math.IsInf(number, 0) || math.IsNaN(number) || v.Kind == Int && number != math.Trunc(number) {
			continue
		}
		text := strconv.FormatFloat(number, 'f', -1, 64)
		if number == 0 {
			text = "0"
		}
		texts = append(texts, text)
	}
	return texts
}

var digits = regexp.MustCompile(`[0-9]+`)

func (known Vocabulary) strings(s string) []string {
	runes := []rune(s)
	n := len(runes)
	plain := []string{"", " "}
	if n > 0 {
		plain = append(plain,
			string(runes[:1]), s+" ", " "+s, strings.ToUpper(s), strings.ToLower(s), s+s, string(runes[1:]), string(runes[:n-1]),
			string(runes[n-1:]), string(runes[:n/2]), string(runes[n/2:]), "é"+string(runes[1:]), s+"\n", s+" "+s,
		)
	}
	plain = append(plain, "a", "0", s+"1")
	var numeric, constant []string
	for _, at := range digits.FindAllStringIndex(s, 3) {
		for _, number := range known.numbers(Value{Kind: Int, Text: s[at[0]:at[1]]})[:6] {
			numeric = append(numeric, s[:at[0]]+number+s[at[1]:])
		}
	}
	for _, c := range known.Strings {
		constant = append(constant, c, s+c, c+s, string(runes[:n/2])+c+string(runes[n/2:]))
	}
	return Interleave(plain, pieces(s), numeric, constant)
}

// maxSeparators bounds the kinds of separator at which one string is taken apart.
const maxSeparators = 3

// pieces takes a string apart at what seems to separate its parts, and drops, repeats and reorders them.
func pieces(s string) (texts []string) {
	var separators []string
	for _, r := range s {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !slices.Contains(separators, string(r)) && len(separators) < maxSeparators {
			separators = append(separators, string(r))
		}
	}
	var lists [][]string
	for _, separator := range separators {
		parts := strings.Split(s, separator)
		if len(parts) < 2 { // it stood for a byte that is not text
			continue
		}
		first, last := parts[0], parts[len(parts)-1]
		slices.Reverse(parts)
		lists = append(lists, []string{
			first, s + separator + last, strings.Join(parts, separator), first + separator, separator + last, separator,
			strings.Replace(s, separator, separator+separator, 1), s + separator, separator + s, last,
			strings.Replace(s, separator, " "+separator+" ", 1),
		})
	}
	return Interleave(lists...)
}
