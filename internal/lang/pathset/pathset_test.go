package pathset

import (
	"math/rand/v2"
	"testing"
)

func TestLookingForWordsFirstChangesNoAnswer(t *testing.T) {
	parts := []string{"/", "/", ".", "_", "-", "test", "s", "e2e", "vendor", "README", "Doc", "md", "a", "é"}
	random := rand.New(rand.NewPCG(1, 2))
	sets := []Names{
		Named(`(?:^|/)(?:tests?|e2e|__(?:tests|mocks)__)/`), Named(`(?i:\.md$)`, `(?i:(?:^|/)readme$)`), Named(`(?:^|/)(?:vendor|\.[^/]+)/`),
		Named(`^a?(?:test)*$`, `s/`), Named(`(?:md|)a|(?i:doc)`),
	}
	matched := make([]bool, len(sets))
	for range 20000 {
		file := ""
		for range 1 + random.IntN(5) {
			file += parts[random.IntN(len(parts))]
		}
		for i, names := range sets {
			matched[i] = matched[i] || names.Has(file)
			if names.Has(file) != names.pattern.MatchString(file) {
				t.Fatalf("%s and %q", names.pattern, file)
			}
		}
	}
	for i, names := range sets {
		if !matched[i] {
			t.Errorf("no path was in %s", names.pattern)
		}
	}
}
