package journey_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// The model says what the required check must be from the repository's content alone. It knows nothing of proofmill's state.

type changeKind int

const (
	provedChange changeKind = iota
	wordyChange
	untestedChange
	breakingChange
)

// changeFiles turn any of the kinds into another.
var changeFiles = map[changeKind]standin.Files{
	provedChange:   provedFix,
	wordyChange:    wordy,
	untestedChange: {"src/greeting": untestedFix["src/greeting"], "tests/world.sh": standin.Deleted},
	breakingChange: {"src/greeting": breaking["src/greeting"], "tests/world.sh": standin.Deleted},
}

type rulesKind int

const (
	checksNone rulesKind = iota
	checksEvery
	protectsGreeting
)

var rulesFiles = map[rulesKind]standin.Files{
	checksNone:       {".proofmill/config.yml": harness.Project()[".proofmill/config.yml"]},
	checksEvery:      checksAll,
	protectsGreeting: strictly("protected: [src/greeting]\n"),
}

type modelBase struct {
	tip          string
	rules        rulesKind
	wantsOneLine bool
}

type modelPull struct {
	number int
	// branch is empty for a fork's pull request, to which pushToFork pushes.
	branch     string
	pushToFork func(standin.Files) string
	head, base string
	open       bool
	// ofRun is set if a run opened the pull request.
	ofRun bool
}

// signOff is all that a person's sign-off is good for.
type signOff struct {
	number     int
	head, base string
	rules      rulesKind
}

type repoModel struct {
	bases    map[string]*modelBase
	kinds    map[string]changeKind
	pulls    []*modelPull
	signOffs map[signOff]bool
	// asked has the forks' commits that a writer asked to have checked.
	asked map[string]bool
}

// bySeverity has the conclusions from best to worst.
var bySeverity = []forge.Conclusion{forge.Success, forge.Pending, forge.ActionRequired, forge.Failure}

func (m *repoModel) signOffFor(pull *modelPull) signOff {
	return signOff{number: pull.number, head: pull.head, base: pull.base, rules: m.bases[pull.base].rules}
}

func (m *repoModel) isWaived(pull *modelPull) bool {
	return !pull.ofRun && m.bases[pull.base].rules == checksNone
}

func (m *repoModel) isRefusedAlone(pull *modelPull) bool {
	return m.kinds[pull.head] == breakingChange || (pull.ofRun && m.bases[pull.base].rules == protectsGreeting)
}

// verdict is what the gates must say of a pull request's merge.
func (m *repoModel) verdict(pull *modelPull) forge.Conclusion {
	base, kind := m.bases[pull.base], m.kinds[pull.head]
	switch {
	case m.isRefusedAlone(pull), kind == wordyChange && base.wantsOneLine:
		return forge.Failure
	case kind == untestedChange, base.rules == protectsGreeting:
		return forge.ActionRequired
	}
	return forge.Success
}

// allowed lists the conclusions that one pull request may come to. A sign-off or a request that went astray may need repeating.
func (m *repoModel) allowed(pull *modelPull) (conclusions []forge.Conclusion) {
	if m.isWaived(pull) {
		return []forge.Conclusion{forge.Success}
	}
	if pull.branch == "" {
		if conclusions = append(conclusions, forge.Pending); !m.asked[pull.head] {
			return conclusions
		}
	}
	verdict := m.verdict(pull)
	if verdict == forge.ActionRequired && m.signOffs[m.signOffFor(pull)] {
		conclusions = append(conclusions, forge.Success)
	}
	return append(conclusions, verdict)
}

func (m *repoModel) openByHead() map[string][]*modelPull {
	byHead := map[string][]*modelPull{}
	for _, pull := range m.pulls {
		if pull.open {
			byHead[pull.head] = append(byHead[pull.head], pull)
		}
	}
	return byHead
}

// disagreements describes each open pull request's head whose required check is not as it must be.
func (m *repoModel) disagreements(checkOn func(head string) forge.CheckRun) (found []string) {
	byHead := m.openByHead()
	for _, head := range slices.Sorted(maps.Keys(byHead)) {
		check := checkOn(head)
		if !m.explains(check, byHead[head]) {
			var wanted []string
			for _, pull := range byHead[head] {
				wanted = append(wanted, fmt.Sprintf("#%d %v on %s at %.12s", pull.number, m.allowed(pull), pull.base, m.bases[pull.base].tip))
			}
			found = append(found, fmt.Sprintf("%.12s has %s %q, and wants %s", head, check.Conclusion, check.Title, strings.Join(wanted, "; ")))
		}
	}
	return found
}

// explains reports whether the check is one pull request's, for its base's tip, and no other's must be worse.
func (m *repoModel) explains(check forge.CheckRun, pulls []*modelPull) bool {
	mustBeWorse := func(pull *modelPull) bool {
		return slices.Index(bySeverity, slices.MinFunc(m.allowed(pull), compareSeverity)) > slices.Index(bySeverity, check.Conclusion)
	}
	isHolder := func(pull *modelPull) bool {
		return slices.Contains(m.allowed(pull), check.Conclusion) && strings.Contains(check.Title, m.titleWords(pull, check.Conclusion))
	}
	return !slices.ContainsFunc(pulls, mustBeWorse) && slices.ContainsFunc(pulls, isHolder)
}

func compareSeverity(a, b forge.Conclusion) int {
	return slices.Index(bySeverity, a) - slices.Index(bySeverity, b)
}

func (m *repoModel) titleWords(pull *modelPull, conclusion forge.Conclusion) string {
	switch {
	case m.isWaived(pull):
		return "Nothing was judged"
	case conclusion == forge.Pending:
		return "/proofmill check"
	case m.isRefusedAlone(pull): // no move of the base can mend it, so it is not retested
		return fmt.Sprintf("(%s at ", pull.base)
	}
	return fmt.Sprintf("(%s at %.12s)", pull.base, m.bases[pull.base].tip)
}
