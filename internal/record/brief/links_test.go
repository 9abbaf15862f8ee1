package brief_test

import (
	"slices"
	"testing"

	"proofmill/internal/record/brief"
)

func TestOnlyTheRepositorysOwnIssuesAreReferences(t *testing.T) {
	b := brief.Brief{
		Title:  "#3 again",
		Body:   "Like #4 (and Acme/Shop#5), not other/shop#6, `#7`, &#8; or x#9.\r\nhttps://forge.example/acme/shop/issues/10 https://forge.example/acme/mall/issues/11",
		Thread: []brief.Remark{{Text: "See #4, #12."}},
	}
	if got, want := b.References("acme/shop"), []int{3, 4, 5, 10, 12}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzReferences(f *testing.F) {
	f.Add("See #4 and a/b#0.", "a/b")
	f.Fuzz(func(t *testing.T, body, repository string) {
		if numbers := (brief.Brief{Body: body}).References(repository); slices.Contains(numbers, 0) {
			t.Errorf("got %v", numbers)
		}
	})
}
