package rust

import (
	"slices"
	"strings"
	"testing"

	"proofmill/internal/lang"
)

const (
	oldFile = "//! Sums.\n#![no_std]\n/// Adds.\npub fn sum() -> u8 { 1 }\nmod inner {\n    fn a<'a>() -> char { '{' }\n}\n" +
		"#[cfg(test)]\nuse a::{b, c};\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn old() {}\n}\nconst S: &str = \"#[test] fn quoted() {}\";\n"
	newFile = "//! Sums.\n#![no_std]\n/// ```\n/// assert!(sum() == 2);\n/// ```\npub fn sum() -> u8 { 2 }\nmod inner {\n    fn a<'a>() -> char { '{' }\n" +
		"    #[tokio::test(start_paused = true)]\n    async fn beside() {}\n}\n" +
		"#[cfg(all(unix, test))]\nmod tests {\n    #[test]\n    fn newer() {}\n}\n#[cfg(any(test, unix))]\nfn shared() {}\n"
)

func gists(text string) (found []string) {
	for _, test := range (Language{}).Inline(text) {
		found = append(found, test.Gist)
	}
	slices.Sort(found)
	return found
}

func TestInlineTestsAreFoundByTheirLines(t *testing.T) {
	for _, text := range []string{newFile, "\uFEFF" + strings.ReplaceAll(newFile, "\n", "\r\n")} {
		var lines [][2]int
		for _, test := range (Language{}).Inline(text) {
			lines = append(lines, [2]int{test.FirstLine, test.LastLine})
		}
		if !slices.Equal(lines, [][2]int{{3, 5}, {9, 10}, {12, 16}}) || !slices.Equal(gists(text), gists(newFile)) {
			t.Errorf("lines %v of %q", lines, gists(text))
		}
	}
}

func TestAGraftHasOneVersionsCodeAndTheOthersTests(t *testing.T) {
	paths := lang.Paths{Set: lang.Set{Known: []lang.Language{Language{}}, Other: Language{}}}
	for _, pair := range [][2]string{{oldFile, newFile}, {newFile, oldFile}} {
		code, tests := pair[0], pair[1]
		got := Language{}.Graft(code, tests)
		if !paths.KeepsCode(lang.Edit{File: "a.rs", Before: code, After: got}) || !slices.Equal(gists(got), gists(tests)) {
			t.Errorf("grafted:\n%s", got)
		}
		if paths.KeepsCode(lang.Edit{File: "a.rs", Before: code, After: tests}) {
			t.Error("a change of code is taken for one of tests")
		}
	}
}

func FuzzGraft(f *testing.F) {
	f.Add(oldFile, newFile)
	f.Add("/// ```\n//! ```\n/// a\n#[test] fn a() {}", "#[")
	f.Fuzz(func(t *testing.T, code, tests string) {
		Language{}.Graft(code, tests)
		if same := (Language{}).Graft(code, code); same != code {
			t.Errorf("its own tests change it to %q", same)
		}
		for _, test := range (Language{}).Inline(code) {
			if test.Start >= test.End || test.End > len(code) {
				t.Errorf("%+v", test)
			}
		}
	})
}
