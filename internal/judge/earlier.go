package judge

import (
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/lang"
)

// Earlier is an accepted commit that the judged one follows, on the same base and under the same rules.
type Earlier struct {
	Verdict Verdict
	// Tests names each criterion's tests as they were then.
	Tests map[string][]string
	// Changes lead from that commit to the judged one.
	Changes []git.Change
}

// KeepsTests reports whether the earlier commit's tests are all still there, line for line, with the same packages.
func (p *Pass) KeepsTests() bool {
	return p.Earlier != nil && !slices.ContainsFunc(p.Earlier.Changes, func(c git.Change) bool {
		if !p.Paths.IsTest(c.Path) {
			return p.Paths.IsManifest(c.Path) || p.Paths.MayInline(c.Path)
		}
		edit := p.EditOf(c)
		return !edit.Added && !lang.OnlyAdds(edit.Before, edit.After)
	})
}
