package manifest

import (
	"testing"

	"proofmill/internal/lang"
)

func FuzzKeep(f *testing.F) {
	f.Add("\uFEFF"+`{"a": {"b": 1}}`, `{"a": 2}`)
	f.Add("[a]\nb = 1\n", "c = 2\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, file := range []string{"m.json", "m.toml"} {
			edit := lang.Edit{File: file, Before: before, After: after}
			edit.After = Keep(edit, []string{"a", "b"}).Content
			if again := Keep(edit, []string{"a", "b"}); len(again.Keys) > 0 {
				t.Errorf("%s: %q is still changed in %s", file, again.Keys, edit.After)
			}
		}
	})
}
