package convention_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/workflow/convention"
)

func TestASubjectGetsATypeOnlyWhereOneIsWanted(t *testing.T) {
	for _, tc := range []struct {
		style         convention.Style
		subject, want string
	}{
		{convention.Style{}, "Add a flag", "Add a flag"},
		{convention.Style{Conventional: true}, "Add a flag", "fix: add a flag"},
		{convention.Style{Conventional: true}, "GitHub links work", "fix: GitHub links work"},
		{convention.Style{Conventional: true}, "feat(cli)!: add a flag", "feat(cli)!: add a flag"},
		{convention.Style{Pattern: `^(fix|feat): `}, "Add a flag", "fix: add a flag"},
		{convention.Style{Pattern: `^[A-Z]`, Conventional: true}, "Add a flag", "Add a flag"},
	} {
		if got := tc.style.WithType(tc.subject, "fix"); got != tc.want {
			t.Errorf("%+v: got %q, want %q", tc.style, got, tc.want)
		}
	}
	if !convention.IsConventional([]string{"fix: a", "docs(x): b", "Initial commit"}) || convention.IsConventional([]string{"fix: a", "net: b", "Add c"}) {
		t.Error("two commits in three make a custom, and fewer do not")
	}
}

func TestABoxIsTickedOnlyIfCodeCheckedAllThatItSays(t *testing.T) {
	facts := convention.Facts{Passed: []string{"ruff", "mypy"}, TestsPass: true, SignedOff: true}
	for claim, want := range map[string]bool{
		"Tests pass": true, "I have run `ruff` and `mypy`": true, "My commits are signed off ([DCO](https://example.com))": true,
		"I added tests": false, "Tests pass and the docs are updated": false, "Tests do not pass": false, "Tests": false,
		"Tests pass\r\n  on Windows": false, "I ran eslint": false, "I added a changelog entry": false, "I have run it": false, "Bug fix": false,
	} {
		sections := convention.Sections("\ufeff## Checklist\r\n- [X] " + claim)
		if got := sections[0].Filled("7", facts); strings.HasPrefix(got, "- [x]") != want || strings.Contains(got, "[X]") {
			t.Errorf("%q became %q", claim, got)
		}
	}
}

func TestATemplatesExampleClosesNoOtherIssue(t *testing.T) {
	sections := convention.Sections("---\nname: x\n---\n<!-- Thanks -->\n# Description\nFixes #123\nCloses # (issue)\n**How was it tested?**\n")
	if len(sections) != 2 || sections[0].Topic != convention.Change || sections[1].Topic != convention.Tests {
		t.Fatalf("got %+v", sections)
	}
	if got := sections[0].Filled("7", convention.Facts{}); got != "Fixes #7\nCloses #7" {
		t.Errorf("got %q", got)
	}
}

func TestGuidanceIsFoundInsideTheRepository(t *testing.T) {
	imports := convention.Imports("docs/CLAUDE.md", "See @style.md, @../README.md and a@b.c.\n@~/mine.md @/etc/hosts @../../out `@code.md`")
	if want := []string{"docs/style.md", "README.md"}; !slices.Equal(imports, want) {
		t.Errorf("got %q, want %q", imports, want)
	}
	all := []string{"AGENTS.md", "a/AGENTS.md", "a/b/AGENTS.md", "c/AGENTS.md"}
	guides := convention.NearestGuides([]string{"a/b/c/x.go", "a/b/y.go", "d/z.go"}, func(file string) bool { return slices.Contains(all, file) })
	if want := []string{"a/b/AGENTS.md"}; !slices.Equal(guides, want) {
		t.Errorf("got %q, want %q", guides, want)
	}
	folder, examples := convention.Fragments([]string{"changelog.d/.gitkeep", "changelog.d/3.bugfix.md", "news/index.html"})
	if folder != "changelog.d" || !slices.Equal(examples, []string{"3.bugfix.md"}) {
		t.Errorf("got %q with %q", folder, examples)
	}
}

func FuzzText(f *testing.F) {
	f.Add("## A\n- [x] Tests pass\n```\nFixes #1\n\nSigned-off-by: A <a@b.c>\n @../x")
	f.Fuzz(func(t *testing.T, text string) {
		for _, section := range convention.Sections(text) {
			if filled := section.Filled("7", convention.Facts{}); strings.HasPrefix(filled, "- [x] ") {
				t.Errorf("a box is ticked with no fact: %q", filled)
			}
		}
		for _, file := range convention.Imports("CLAUDE.md", text) {
			if !filepath.IsLocal(file) {
				t.Errorf("%q leads out", file)
			}
		}
		convention.Style{Conventional: true}.WithType(text, "fix")
		if rest, _ := convention.SplitTrailers(text); !strings.Contains(text, rest) {
			t.Errorf("%q is not part of the message", rest)
		}
	})
}
