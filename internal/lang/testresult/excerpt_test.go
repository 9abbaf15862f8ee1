package testresult

import (
	"strings"
	"testing"
)

func TestAnExcerptHoldsTheCause(t *testing.T) {
	const rustWarning = "warning: unused variable\n --> src/a.rs:1:5\n  |\n1 | let a = 1;\n\n"
	noise := strings.Repeat("Compiling something\n", 400)
	for output, want := range map[string]string{
		rustWarning + "error[E0425]: no `b`\n":                                                          "error[E0425]",
		strings.Repeat(rustWarning, 200) + "error: no `b`\n" + strings.Repeat(rustWarning, 200):         "error: no `b`",
		"(node:7) [DEP0040] DeprecationWarning: old\n(Use `node --trace-deprecation`)\nTypeError: no b": "TypeError: no b",
		"a.py:3: UserWarning: old\n  warn('old')\nImportError: no b":                                    "ImportError: no b",
		"[WARNING] old\n[ERROR] no b\n" + noise:                                                         "[ERROR] no b",
		"warning: this is all\n":                                                                        "warning: this is all",
	} {
		failed := BrokenIn("a", "", output)
		for _, got := range []string{Excerpt(output, 500), failed.Output, failed.Headline()} {
			if !strings.HasPrefix(got, want) {
				t.Errorf("want %q first, got %.200q", want, got)
			}
		}
	}
	if got := Excerpt(noise+"error: no b\n"+noise+"gave up", 500); !strings.Contains(got, "error: no b") || !strings.HasSuffix(got, "gave up") {
		t.Errorf("got %q", got)
	}
}

func FuzzAnExcerptKeepsItsLimit(f *testing.F) {
	f.Add("warning: a\n  b\n"+strings.Repeat("x\n", 60)+"error: c\n"+strings.Repeat("y", 99), uint8(40))
	f.Fuzz(func(t *testing.T, output string, more uint8) {
		if limit := 30 + int(more); len(Excerpt(output, limit)) > limit {
			t.Errorf("%q is over %d", Excerpt(output, limit), limit)
		}
	})
}

func TestCausePassesOverErrorsThatOnlyPointAtOthers(t *testing.T) {
	for output, want := range map[string]string{
		"  error: subprocess-exited-with-error\n  Trying\n      Exception: Can not find valid pkg-config name.\nerror: other\n": "Exception: Can not find valid pkg-config name.",
		"npm error code E404\nnpm error\nnpm error 404 Not Found - GET left-pad\n":                                              "npm error 404 Not Found - GET left-pad",
		"[WARN] slow\n[ERR_PNPM_FETCH_404] GET a: Not Found\n":                                                                  "[ERR_PNPM_FETCH_404] GET a: Not Found",
		"nothing to see\n": "",
	} {
		if got := Cause(output); got != want {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}
