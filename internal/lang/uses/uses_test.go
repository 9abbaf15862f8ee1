package uses_test

import (
	"strings"
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/uses"
)

var paths = lang.Paths{Set: all.Languages}

func TestWhatLoadsAPage(t *testing.T) {
	for _, tc := range []struct {
		source, text, page string
		loads              bool
	}{
		{"mail/mail.go", "package mail\n//go:embed letters/*.md\nvar f FS", "mail/letters/hi.md", true},
		{"mail/mail.go", "package mail\n//go:embed letters\nvar f FS", "docs/letters/hi.md", false},
		{"app.py", `open(f"prompts/{name}.md")`, "prompts/plan.md", true},
		{"app.py", `NAMES = ["README.md"]`, "README.md", false},
		{"app.py", `URL = "https://example.com/docs/use.md"`, "docs/use.md", false},
		{"src/app.js", "import help from './help.md?raw';", "src/help.md", true},
		{"src/app.js", "fs.readFileSync(`content/${slug}.md`)", "content/post.md", true},
		{"src/app.js", "route('/docs'); // see docs/use.md", "docs/use.md", false},
		{"src/lib.rs", `const HELP: &str = include_str!("../README.md");`, "README.md", true},
		{"src/lib.rs", `#![doc = include_str!("../README.md")]`, "README.md", false},
	} {
		if got := uses.Read(paths, tc.source, tc.text).Loads(tc.page); got != tc.loads {
			t.Errorf("%s loads %s: %v", tc.text, tc.page, got)
		}
	}
}

func FuzzUses(f *testing.F) {
	f.Add("import { a } from './b'; open(`x/${y}.md`, '", "b.js")
	f.Fuzz(func(t *testing.T, text, file string) {
		for _, name := range []string{"a.js", "a.py", "a.go", "a.rs", "A.java"} {
			source := uses.Read(paths, name, text)
			source.Loads(file)
			if line := source.Takes("a", file, map[string][]byte{file: nil}); line < 0 || line > strings.Count(text, "\n")+1 {
				t.Errorf("%s has no line %d", name, line)
			}
		}
	})
}
