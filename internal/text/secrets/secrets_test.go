package secrets

import (
	"strings"
	"testing"
)

// The tokens are in pieces so that this file holds no secret.
const (
	token   = "ghp_" + "8Kq3ZxV7mB2nW9cR4t" + "Y6uJ1pL5sD0fG8hA3e"
	generic = `api_` + `key = "` + "Zx81kQp4Lm" + `W27vTbN5cRy3"`
)

func patch(file, lines string) string {
	return "commit abc\n Subject\n\ndiff --git a/x b/x\n--- a/x\n+++ b/" + file + "\n@@ -1 +7,2 @@\n" + lines + "\n"
}

var histories = []struct {
	name, history string
	// line is 0 where nothing should be found.
	line int
}{
	{"an added token", patch("a.go", "+x\n+"+token), 8},
	{"a removed token", patch("a.go", "-"+token), 0},
	{"an allow comment", patch("a.go", "+"+token+" // gitleaks:allow"), 7},
	{"a file that gitleaks passes over", patch("logo.svg", "+"+token), 7},
	{"a line that looks like a header", patch("a.go", "+++ b/go.sum "+generic), 7},
	{"a guess in a lockfile", patch("yarn.lock", "+"+generic), 0},
	{"UTF-16", patch("a.txt", "+"+strings.Join(strings.Split(token, ""), "\x00")), 7},
	{"a very long line", patch("a.js", "+"+strings.Repeat(" ", 2*chunkSize-10)+token), 7},
}

func TestScan(t *testing.T) {
	for _, tc := range histories {
		leaks, err := Scan(strings.NewReader(tc.history))
		if err != nil || len(leaks) != min(tc.line, 1) || len(leaks) == 1 && (leaks[0].Line != tc.line || leaks[0].Commit != "abc") {
			t.Errorf("%s: %+v, %v", tc.name, leaks, err)
		}
	}
}

func TestACommitsMessageIsScanned(t *testing.T) {
	if leaks, err := Scan(strings.NewReader("commit abc\n Use " + token + "\n")); err != nil || len(leaks) != 1 || leaks[0].Path != "" {
		t.Errorf("%+v, %v", leaks, err)
	}
}

func FuzzScan(f *testing.F) {
	for _, tc := range histories[:len(histories)-1] {
		f.Add(tc.history)
	}
	f.Fuzz(func(t *testing.T, history string) {
		if leaks, err := Scan(strings.NewReader(history + "\n" + patch("a.go", "+"+token))); err != nil || len(leaks) == 0 {
			t.Errorf("what came before hid a token: %v", err)
		}
	})
}

func TestMask(t *testing.T) {
	if got := Mask("diff a\n-old " + token + "\n+new\n"); got != "diff a\n-old [secret]\n+new\n" {
		t.Errorf("got %q", got)
	}
}
