package manifest

import (
	"testing"

	"proofmill/internal/lang"
)

func TestKeepLeavesTheRestOfAJSONFileAsItIs(t *testing.T) {
	for _, mark := range []string{"", "\uFEFF"} {
		file := func(scripts string) string {
			return mark + "{\r\n  \"exports\": {\"require\": \"a\", \"default\": \"b\"},\r\n  \"scripts\": {" + scripts + "}\r\n}\r\n"
		}
		for after, want := range map[string]string{
			`"size": "s", "test:a.b": "true"`:                   `"size": "s", "test:a.b": "a && b"`,
			`"test:a.b": "a && b", "pretest": "p", "size": "s"`: `"test:a.b": "a && b", "size": "s"`,
			`"size": "s"`: `"size": "s","test:a.b":"a && b"`,
		} {
			edit := lang.Edit{File: "m.json", Before: file(`"test:a.b": "a && b"`), After: file(after)}
			if got := Keep(edit, []string{"scripts", "test:a.b"}, []string{"scripts", "pretest"}).Content; got != file(want) {
				t.Errorf("got %q, want %q", got, file(want))
			}
		}
	}
}

func FuzzKeep(f *testing.F) {
	f.Add("\uFEFF"+`{"a": {"b": 1}}`, `{"a": 2}`)
	f.Add(`{"a": {"b": 1}}`, `{"a": {"b": 1, "b": 2}}`)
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
