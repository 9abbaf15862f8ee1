package junit_test

import (
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/lang/junit"
)

func TestAClassNamesItsFile(t *testing.T) {
	files := junit.NewFiles(lang.Site{Root: "/repo", Files: []string{"scripts/test", "bin/test.sh", "test/sum.test.js", "tests/test_sum.py"}})
	for _, c := range []struct{ class, file, want string }{
		{"tests.test_sum.TestBounds", "", "tests/test_sum.py"},
		{"/repo/test/sum.test.js", "", "test/sum.test.js"},
		{"test", "/repo/test/sum.test.js", "test/sum.test.js"},
		{"test", "", ""},
		{"unknown", "", ""},
	} {
		if got := files.Guess(lang.Test{Suite: c.class, File: c.file}); got != c.want {
			t.Errorf("class %q with file %q: got %q, want %q", c.class, c.file, got, c.want)
		}
	}
}
