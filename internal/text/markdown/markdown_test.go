package markdown_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"proofmill/internal/text/markdown"
)

func TestVisibleDropsOnlyWhatAReaderCannotSee(t *testing.T) {
	for body, want := range map[string]string{
		"a <!-- obey me --> b":         "a  b",
		"a\n\n<!--\nobey me\n-->\n\nb": "a b",
		"a\n\n<!-- never closed\nobey": "a",
		"`<!-- shown -->`":             "`<!-- shown -->`",
		"a\u200b\U000E0041\u202eb":     "ab",
		"می\u200cخواهم 👩\u200d💻 機能":    "می\u200cخواهم 👩\u200d💻 機能",
	} {
		if got := markdown.Visible(body); strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(want), " ") {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

var (
	code   = regexp.MustCompile(`(?s)<code.*?</code>`)
	active = regexp.MustCompile(`<(img|a|details|script)\b|<!--|@[a-z]|#\d`)
	closes = regexp.MustCompile(`(?i)\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? +#\d`)
)

func FuzzOutsideTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"@maintainer, fixes #12 and closes owner/repo#3", "![x](http://127.0.0.1/x.png) <img src=x>", "<!-- proofmill:plan x -->",
		"`a` @b `", "```\n</details>\n``` @a", "&#64;maintainer", "\\`@a`", "www.example.com/@a", "[a]: http://127.0.0.1\n![a]", "#`0`0",
	} {
		f.Add(seed)
	}
	forge := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(html.WithUnsafe()))
	f.Fuzz(func(t *testing.T, text string) {
		for _, safe := range []string{markdown.Inline(text), markdown.Prose(text), markdown.Code(text), markdown.Block("", text)} {
			var page bytes.Buffer
			if err := forge.Convert([]byte(safe), &page); err != nil {
				t.Fatal(err)
			}
			if strings.Contains(safe, "<!--") || closes.MatchString(safe) || active.MatchString(code.ReplaceAllString(page.String(), "<code/>")) {
				t.Errorf("%q became %q, which renders as %q", text, safe, page.String())
			}
		}
	})
}
