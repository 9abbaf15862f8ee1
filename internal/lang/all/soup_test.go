package all_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"proofmill/internal/lang/all"
)

// Changing bytes seldom makes keywords meet in a new order, which is what trips a parser.
var soup = append(strings.Fields(`( ) ( ) [ ] { } { } < > >> , ; : . = == => -> ? ! @ # * + - / .. || ++ $ \ ' " a a A 1 "s" 'c' f"{ }" `+"` `${ }`"+`
	if else for while do try catch case default switch match return function class interface enum type as import export async new
	def lambda with assert in fn impl mod let const use pub where loop void final record super it test assertEquals assert_eq __future__`), "\n", "\n", "\n    ")

func TestNoOrderOfTokensTripsAParser(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var text strings.Builder
		for range 1 + random.IntN(14) {
			text.WriteString(soup[random.IntN(len(soup))] + " "[:random.IntN(2)])
		}
		for _, extension := range []string{".js", ".ts", ".py", ".rs", ".java"} {
			readWithoutPanic(t, "a"+extension, text.String())
			readWithoutPanic(t, "a"+extension, inFunction[extension][0]+text.String()+inFunction[extension][1])
		}
	}
}

func readWithoutPanic(t *testing.T, file, text string) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%s with %q: %v", file, text, cause)
		}
	}()
	readEveryWay(file, text)
	alterEveryWay(all.Languages.Of(file).Dialect().Read(file, text, 0))
}
