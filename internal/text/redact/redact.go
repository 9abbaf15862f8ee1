// Package redact takes secrets out of text that people will read.
//
// It is a second line of defence: the first is that a sandbox holds no secret.
package redact

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	mark = "[redacted]"
	// minLength keeps a placeholder such as "x" from blanking out ordinary text.
	minLength = 6
)

// A rule runs only on text that holds its hint, which is much cheaper to look for.
type rule struct {
	hint        string
	pattern     func() *regexp.Regexp
	replacement string
}

func newRule(hint, pattern, replacement string) rule {
	return rule{hint, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }), replacement}
}

// No pattern takes in a quote, so that redacted JSON is still JSON.
var rules = []rule{
	newRule("PRIVATE KEY", `-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[A-Za-z0-9+/=\s:,]|\\[nr]|-\b)*(?:-----END [A-Z ]*PRIVATE KEY-----)?`, mark),
	newRule("gh", `gh[pousr]_[A-Za-z0-9_.-]{29,}[A-Za-z0-9_-]`, mark),
	newRule("github_pat_", `github_pat_\w{30,}`, mark),
	newRule("sk-", `(^|[^A-Za-z0-9_-]|\\[nt])sk-[A-Za-z0-9_-]{20,}`, "${1}"+mark),
	newRule("AIza", `AIza[A-Za-z0-9_-]{35}`, mark),
	newRule("IA", `\bA[KS]IA[A-Z0-9]{16}\b`, mark),
	newRule("npm_", `npm_[A-Za-z0-9]{36}`, mark),
	newRule("pmrun_", `pmrun_[A-Z2-7]{26,}`, mark),
	newRule("eyJ", `eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{10,}`, mark),
	newRule("://", `(://[^\s/:@"\\]*:)[^\s/"\\]+@`, "${1}"+mark+"@"),
}

// Redactor is safe for concurrent use. A nil one knows only the patterns.
type Redactor struct {
	secrets []string
	known   *strings.Replacer
}

// New returns a Redactor for these values, plain or encoded, and for anything shaped like a token.
func New(secrets ...string) *Redactor {
	var forms []string
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if len(secret) >= minLength {
			forms = append(forms, secret, url.QueryEscape(secret), base64.RawStdEncoding.EncodeToString([]byte(secret)))
		}
	}
	// Longest first, or a secret that starts with another would keep its end.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, mark)
	}
	return &Redactor{secrets: secrets, known: strings.NewReplacer(pairs...)}
}

// With returns a Redactor that knows these values too.
func (r *Redactor) With(secrets ...string) *Redactor {
	if r == nil {
		return New(secrets...)
	}
	return New(slices.Concat(r.secrets, secrets)...)
}

// String returns s with each secret replaced.
func (r *Redactor) String(s string) string {
	if r != nil {
		s = r.known.Replace(s)
	}
	for _, rule := range rules {
		if strings.Contains(s, rule.hint) {
			s = rule.pattern().ReplaceAllString(s, rule.replacement)
		}
	}
	return s
}
