package manifest

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestDeepTOMLHoldsNothingAndTakesLittleStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(8 << 20))
	const n = 100_000
	for _, text := range []string{
		"a = " + strings.Repeat("[", n) + strings.Repeat("]", n),
		"a = " + strings.Repeat("{a=", n) + "1" + strings.Repeat("}", n),
		"a = " + strings.Repeat("[1,\n", n) + strings.Repeat("]", n),
		strings.Repeat("a.", n) + "a = 1",
		"[" + strings.Repeat("1.", n) + "a]",
		`b = ["""x"""", ` + strings.Repeat("[", n) + strings.Repeat("]", n) + `, ""]`,
	} {
		if table := Read("Cargo.toml", []byte(text)); len(table) != 0 {
			t.Errorf("%.20q is read", text)
		}
	}
}

func TestLongTOMLIsRead(t *testing.T) {
	text := "a = [" + strings.Repeat(`{b.c = 1.5, d = "[.{"}, # [`+"\n", 5000) + "]\nname = '''[[['''\n"
	if name := Read("Cargo.toml", []byte(text)).String("name"); name != "[[[" {
		t.Errorf("name = %q", name)
	}
}
