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

func TestCriteriaAreTakenAsPeopleWriteThem(t *testing.T) {
	two := []string{"It is kept", "It is billed"}
	for body, want := range map[string][]string{
		"## Acceptance criteria\n• It is kept\n•It is billed":                              two,
		"## Acceptance criteria\n\n\t- It is kept\n\t- It is billed":                       two,
		"## Acceptance criteria\n-\u00a0It is kept\n-\u00a0[ ]\u00a0It is billed":          two,
		"## ✅ Acceptance Criteria\n1) It is kept\n2) It is billed":                         two,
		"### 3. :dart: Done when (all of them):\n– It is\n  kept\n– It is billed":          two,
		"Some words.\n**Acceptance\u00a0criteria:**\n* It is kept\n\n* It is billed":       two,
		"Acceptance criteria\n---\nAll of:\n☐ It is kept\n☐ It is billed\n\nNotes:\n- No":  two,
		"## Done when\n- It is kept\n  - It is billed\n## Notes\n- No":                     two,
		"## Done when\n- It is:\n  - kept\n  - billed":                                     {"It is: kept", "It is: billed"},
		"## Done when\n### Orders\n- It is kept\n### Money\n- It is billed\n## Else\n- No": two,
		"## Done when\n-It is kept\n-[ ] It is billed\n### Notes\n- No":                    two,
		"# Criteria\nThey are lost.\n## Steps\n1. No\n- criteria\n  - No":                  nil,
		"- Done when:\n  - It is kept\n  - It is billed\n- No":                             two,
		"## Criteria\n- It is kept\n```\n- No\n```\n## Done when\n- It is billed":          two,
		"<h2>Done when</h2>\n\n- It is kept\n- It is billed\n**Out of scope**\n- No":       two,
		"```\n## Done when\n- No\n```\nThe criteria are open.\n- No":                       nil,
	} {
		if got, err := brief.FromIssue("Title", body); err != nil || !reflect.DeepEqual(got.Criteria, want) {
			t.Errorf("%q: got %q, %v; want %q", body, got.Criteria, err, want)
		}
	}
}

func FuzzFromIssue(f *testing.F) {
	f.Add(clean)
	f.Add("## ✅ Criteria\n\t• a:\n\t\t(b) c\n  d\n```\n- e")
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
