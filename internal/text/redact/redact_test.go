package redact_test

import (
	"strings"
	"testing"

	"proofmill/internal/text/redact"
)

func TestString(t *testing.T) {
	r := redact.New("open sesame", "open sesame please\n", "x", "")
	body := strings.Repeat("a1", 18)
	for text, want := range map[string]string{
		"say open sesame please.":          "say [redacted].",
		"?q=open+sesame b3BlbiBzZXNhbWU=":  "?q=[redacted] [redacted]=",
		"token ghs_" + body + ".":          "token [redacted].",
		`{"k":"a\nsk-` + body + `"}`:       `{"k":"a\n[redacted]"}`,
		"https://me:p@ss@example.com/a@b":  "https://me:[redacted]@example.com/a@b",
		"x marks task-" + body:             "x marks task-" + body,
		"http://localhost:80/users/@alice": "http://localhost:80/users/@alice",
		"a\n-----BEGIN RSA PRIVATE KEY-----\nMIIE+/=\n-----END RSA PRIVATE KEY-----\nb": "a\n[redacted]\nb",
	} {
		if got := r.String(text); got != want {
			t.Errorf("String(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNilRedactorKnowsThePatterns(t *testing.T) {
	if got := (*redact.Redactor)(nil).String("npm_" + strings.Repeat("a", 36)); got != "[redacted]" {
		t.Errorf("got %q", got)
	}
}
