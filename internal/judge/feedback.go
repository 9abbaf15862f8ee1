package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/lang/suite"
	"proofmill/internal/text/usertext"
)

const (
	maxFeedback = 24 << 10
	// maxQuoted is how many of a gate's failures an agent is shown.
	maxQuoted = 15
)

// explain fills in what the builder and the tester are told of a refusal.
//
// Nothing that ran beside a held-out test reaches the builder: code under test
// could have printed it. The change is judged again without those files, and
// the builder hears only of that.
func (t *trial) explain(ctx context.Context, gates []definition) {
	if len(t.HeldOut) == 0 {
		t.verdict.Feedback = failures(t.verdict, nil)
		return
	}
	visible := newTrial(ctx, t.wb, t.visibleSubject(ctx))
	visible.before = t.before
	// The history is gone from the visible commit, so what was read in git stands.
	for _, gate := range gates {
		if result, judged := t.results[gate.name]; judged && gate.stage == reading {
			visible.results[gate.name] = t.withoutHeldOut(result)
		}
	}
	visible.run(ctx, gates)
	verdict, err := visible.finish()
	if t.note(err); verdict.Refused() {
		t.verdict.Feedback = failures(verdict, nil)
		return
	}
	t.blameHeldOut()
	t.verdict.HeldOutFailure = failures(t.verdict, t.builderLines(ctx))
	t.verdict.Feedback = "Every test that you can see passes, but a test that was held out from you fails" + t.failedCriteria() +
		". Read the brief and the criteria again, and make the behaviour right in general, not only for the cases that you can see."
}

func (t *trial) withoutHeldOut(r Result) Result {
	r.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return slices.Contains(t.HeldOut, f.Path) })
	if r.Status == Failed && r.count(Failure) == 0 {
		r.Status = Passed
	}
	return r
}

// blameHeldOut fails that gate where the runner could not say which test it was.
func (t *trial) blameHeldOut() {
	for i, r := range t.verdict.Results {
		if r.Name == heldOutGate && r.Status != Failed && t.results[testsGate].Status == Failed {
			r.add(Failure, place{}, "The suite passes without the held-out files, and fails with them.")
			t.verdict.Results[i] = r.conclude("", heldOutFails).label(definition{name: r.Name, advisory: r.Advisory})
		}
	}
}

func (t *trial) failedCriteria() string {
	var failed []string
	for _, proof := range t.verdict.Criteria {
		if slices.ContainsFunc(proof.Tests, func(test ProofTest) bool { return !strings.HasPrefix(test.After, didPass) }) {
			failed = append(failed, fmt.Sprintf("%s (%s)", proof.ID, proof.Text))
		}
	}
	if len(failed) == 0 && len(t.Plan.Criteria) == 1 {
		failed = []string{t.Plan.Criteria[0].ID}
	}
	if len(failed) == 0 {
		return ""
	}
	return " for " + strings.Join(failed, " and ")
}

// visibleSubject is the subject as the builder knows it.
func (t *trial) visibleSubject(ctx context.Context) Subject {
	s := t.Subject
	tree := t.edit(ctx, t.Head, entriesOf(t.base, t.HeldOut))
	head, err := t.wb.Repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{t.Base}, Message: "Trial"})
	t.note(err)
	s.Head, s.HeldOut, s.Proofs, s.Plan.Criteria, s.TesterFiles = head, nil, nil, nil, map[string]string{}
	for file, blob := range t.TesterFiles {
		if !slices.Contains(t.HeldOut, file) {
			s.TesterFiles[file] = blob
		}
	}
	for _, criterion := range t.Plan.Criteria {
		names := t.namesOf(criterion)
		shown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !t.isVisible(ctx, name) })
		if len(shown) > 0 || len(names) == 0 {
			s.Plan.Criteria = append(s.Plan.Criteria, criterion)
			s.Proofs = append(s.Proofs, envelope.CriterionTests{ID: criterion.ID, Tests: shown})
		}
	}
	return s
}

// isVisible errs towards hiding a name.
func (t *trial) isVisible(ctx context.Context, name string) bool {
	shown := func(file string) bool { return file != "" && !slices.Contains(t.HeldOut, file) }
	if t.after != nil {
		if found := suite.Filter(t.resolve(t.after, name), func(test suite.Test) bool { return test.File != "" }); len(found) > 0 {
			return slices.ContainsFunc(found, func(test suite.Test) bool { return shown(test.File) })
		}
	}
	homes := t.homes(ctx, name)
	if len(homes) == 0 {
		return len(t.baseline(ctx).find(name)) > 0
	}
	return !slices.ContainsFunc(homes, func(file string) bool { return !shown(file) })
}

// builderLines are the lines of source that the change added, which a traceback may quote.
func (t *trial) builderLines(ctx context.Context) map[string]bool {
	lines := map[string]bool{}
	for _, change := range t.changed(func(file string) bool { return t.paths.IsSource(file) && isCode(file) }) {
		old := t.text(ctx, change.Old)
		for line := range strings.Lines(t.text(ctx, change.New)) {
			if line = strings.TrimSpace(line); len(line) > 3 && !strings.Contains(old, line) {
				lines[line] = true
			}
		}
	}
	return lines
}

// failures writes out what stands against a change, less any line that quotes one of withheld.
func failures(v Verdict, withheld map[string]bool) string {
	var text strings.Builder
	for _, r := range v.Results {
		if r.Status != Failed || r.Advisory {
			continue
		}
		fmt.Fprintf(&text, "Gate %s failed. %s\n", r.Name, r.Summary)
		count := r.count(Failure)
		for _, f := range r.Findings[:min(count, maxQuoted)] {
			text.WriteString("- " + f.where() + withhold(f.Message, withheld) + "\n")
		}
		if count > maxQuoted {
			fmt.Fprintf(&text, "- and %d more\n", count-maxQuoted)
		}
		text.WriteString("\n")
	}
	return usertext.Clip(strings.TrimSpace(text.String()), maxFeedback)
}

func (f Finding) where() string {
	switch {
	case f.Line > 0:
		return fmt.Sprintf("%s:%d: ", f.Path, f.Line)
	case f.Path != "":
		return f.Path + ": "
	}
	return ""
}

func withhold(message string, withheld map[string]bool) string {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		// Runners put marks and line numbers before the code that they quote.
		if withheld[strings.TrimSpace(line)] || withheld[strings.TrimSpace(strings.TrimLeft(line, " \t>E|0123456789"))] {
			lines[i] = "[a line of the builder's code]"
		}
	}
	return strings.Join(lines, "\n  ")
}
