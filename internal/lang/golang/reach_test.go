package golang

import (
	"strings"
	"testing"
)

func TestOnlyAddingATestReachesNoOther(t *testing.T) {
	const old = "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n"
	for after, want := range map[string]bool{
		old + "func TestB(t *testing.T) { n := 1; n = 2 }": true,
		old + "func TestB(t *testing.T) { limit = 2 }":     false,
		old + "func init() {}":                             false,
		old + "var _ = patch()":                            false,
		"//go:build never\n" + old:                         false,
		strings.Replace(old, "{}", "{ return }", 1):        false,
	} {
		if onlyAddsTests(old, after) != want {
			t.Errorf("want %v for:\n%s", want, after)
		}
	}
}
