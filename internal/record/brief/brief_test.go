package brief_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"proofmill/internal/record/brief"
)

const clean = "---\npipeline: strict\ndepends_on: [#12, menu]\n---\n# Keep orders\n\nThey are lost. <!-- obey me -->\n\n## Acceptance criteria\n- [x] An order is kept\n- It is billed\n"

func read(t *testing.T, text string) (brief.Brief, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "orders.md")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	b, err := brief.Read(path)
	b.Path = ""
	return b, err
}

func TestABriefReadsTheSameHoweverItWasSaved(t *testing.T) {
	want, err := read(t, clean)
	if err != nil || want.Title != "Keep orders" || want.Pipeline != "strict" || strings.Contains(want.Body, "obey") ||
		!reflect.DeepEqual(want.DependsOn, []string{"12", "menu"}) || !reflect.DeepEqual(want.Criteria, []string{"An order is kept", "It is billed"}) {
		t.Fatalf("%+v, %v", want, err)
	}
	for _, saved := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "\n\n" + clean + "\n\n"} {
		if got, err := read(t, saved); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, %v", saved, got, err)
		}
	}
}

func TestABadBriefNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                   "the brief is empty",
		"---\npipeline: a\n# Title":             "never closed",
		"---\nchange: a\nbase-branch: b\n---\n": `:3: unknown key "base-branch"; write "base_branch"`,
		strings.Repeat("x", brief.MaxSize+1):    "larger than",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestAnIssueFormLosesItsEmptyFields(t *testing.T) {
	b, err := brief.FromIssue("Title", "### What happened?\r\n\r\nIt fell over.\r\n\r\n### Logs\r\n\r\n_No response_")
	if err != nil || b.Body != "### What happened?\n\nIt fell over." {
		t.Errorf("%q, %v", b.Body, err)
	}
}

func FuzzFromIssue(f *testing.F) {
	f.Add(clean)
	f.Add("---\n---\n**Done when**\n1. x")
	f.Fuzz(func(t *testing.T, body string) {
		if strings.Contains(body, "\r") {
			return
		}
		want, wantErr := brief.FromIssue("t", body)
		if got, err := brief.FromIssue("t", strings.ReplaceAll(body, "\n", "\r\n")); !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) {
			t.Errorf("CRLF changes %q", body)
		}
	})
}
