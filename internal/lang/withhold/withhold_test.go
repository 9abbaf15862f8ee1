package withhold_test

import (
	"slices"
	"strings"
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/withhold"
)

// In a sample, the lines that start with "-" are those that must go.
var samples = []struct {
	file, text string
	asked      []string
	names      string
}{
	{"a_test.go", `package a

import (
	_ "embed"
-	"errors"
-	yaml "example.com/yaml.v3"
-	"math/rand/v2"
	"testing"
)

func TestSeen(t *testing.T) { t.Log("errors.New") }
-
-// TestHidden tries 7.
-func TestHidden(t *testing.T) {
-	t.Run("seven", func(t *testing.T) { t.Log(errors.New(""), rand.N(7), yaml.X) })
-}
`, []string{"TestHidden/seven", "TestMissing"}, "TestHidden"},
	{"test_a.py", `import pytest
-
-
-@pytest.mark.parametrize("n", [7])
-def test_hidden(n):
-    assert n


class TestKept:
-    def test_first(self):  # seven
-        assert 7
-
    def test_seen(self):
        assert 1
-
-
-@pytest.mark.slow
-class TestEmptied:
-    def test_edge(self):
-        assert 0
`, []string{"test_hidden[7]", "TestKept::test_first", "test_a.py::TestEmptied::test_edge"}, "test_edge test_first test_hidden"},
	{"a.test.js", `describe('sum', () => {
  it('seen', () => {});
-
-  it('hidden', () => {
-    expect(7).toBe(7);
-  });
-
-  describe('edges', () => {
-    it('zero', () => {})
-  })
});
describe('tight', () => { it('shares a line', () => {}); });
`, []string{"sum > hidden", "zero", "shares a line"}, "hidden zero"},
	{"src/test/java/ATest.java", `class ATest {
    @Test
    void seen() {}
-
-    @Test
-    @Tag("x")
-    void hidden() {
-    }
}
`, []string{"hidden"}, "hidden"},
	{"tests/a.rs", `#[test]
fn seen() {}
-
-#[test]
-#[should_panic]
-fn hidden() {}
`, []string{"hidden"}, "hidden"},
}

func versions(sample string) (whole, left string) {
	for line := range strings.Lines(sample) {
		line, goes := strings.CutPrefix(line, "-")
		if whole += line; !goes {
			left += line
		}
	}
	return whole, left
}

func TestOnlyTheNamedTestsAndWhatTheyAloneNeedAreCut(t *testing.T) {
	for _, sample := range samples {
		whole, want := versions(sample.text)
		file := withhold.File{Language: all.Languages.Of(sample.file), Path: sample.file, Text: whole}
		names := file.Choose(sample.asked, "")
		if got := file.Without(names); got != want || !slices.Equal(names, strings.Fields(sample.names)) {
			t.Errorf("%s without %q:\n%s", sample.file, names, got)
		}
		if names := file.Choose(sample.asked, whole); names != nil {
			t.Errorf("%s: %q were there before, so they cannot be withheld", sample.file, names)
		}
	}
}

func FuzzWithholdingOnlyTakesLinesOut(f *testing.F) {
	for i, sample := range samples {
		whole, _ := versions(sample.text)
		f.Add(uint(i), whole, sample.asked[0])
	}
	f.Fuzz(func(t *testing.T, kind uint, text, test string) {
		path := samples[kind%uint(len(samples))].file
		file := withhold.File{Language: all.Languages.Of(path), Path: path, Text: text + "\n"}
		if left := file.Without(file.Choose([]string{test}, "")); !lang.OnlyAdds(left, file.Text) {
			t.Errorf("left:\n%s", left)
		}
	})
}
